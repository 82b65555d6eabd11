"""How a run and its workers on other machines pass data: as Parquet, through a folder that all of them can reach."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from nearkin.schemas.job import Job
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables
from nearkin.tasks.pipeline import fingerprints
from nearkin.tasks.pipeline.runner import Ranking
from nearkin.tasks.pipeline.store import Store
from nearkin.tasks.pipeline.warm_up import needs_index, warm_up


@dataclass(frozen=True)
class Order:
    """All that a worker is told, besides the name of a partition."""

    location: str
    """This run's own folder."""
    job: Job = field(repr=False)
    options: Options
    needs_index: bool
    code: str = field(default_factory=fingerprints.of_code)


class Exchange:
    """The run's side."""

    def __init__(self, order: Order) -> None:
        self.order = order
        self._store = Store(order.location)

    @classmethod
    @contextmanager
    def opened(cls, job: Job, options: Options, folder: Path, shared: str | None) -> Iterator["Exchange"]:
        """In the run's local `folder`, or under `shared`, where it replaces what a killed run on the result left."""
        home = str(folder / "exchange")
        if shared:
            root = shared.rstrip("/") if "://" in shared else Path(shared).resolve()
            home = f"{root}/nearkin-{fingerprints.of_text(socket.gethostname(), home)}"
        Store(home).drop()
        exchange = cls(Order(f"{home}/{os.urandom(8).hex()}", job, options, needs_index(job, options)))
        try:
            exchange._store.put("open", {})
            yield exchange
        finally:
            with suppress(OSError):
                Store(home).drop()

    def offer(self, prepared: Tables) -> None:
        self._store.put("prepared", prepared)

    def send(self, name: str, partition: pa.Table) -> None:
        self._store.put(f"to-rank-{name}", {"partition": partition})

    def collect(self, name: str, parts: Store) -> None:
        self._store.move(name, parts)
        self._store.drop(f"to-rank-{name}")


# A Ranker uses all of a worker's threads, so a worker ranks one partition at a time, and keeps one run's Ranker.
_turn = threading.Lock()
_rankings: dict[str, Ranking] = {}


def unfit(order: Order) -> str | None:
    """On a worker: what keeps it from taking part. If nothing does, it gets ready."""
    if fingerprints.of_code() != order.code:
        return "has another version of nearkin. Install the same one on every machine"
    if not Store(order.location).has("open"):
        return "cannot see the work folder. Give --work a shared folder or an fsspec URL"
    warm_up(order.job, index=order.needs_index)
    return None


def fulfil(order: Order, name: str) -> None:
    """On a worker: ranks one partition."""
    store = Store(order.location)
    with _turn:
        if order.location not in _rankings:
            _rankings.clear()
            _rankings[order.location] = Ranking(order.job, store.get("prepared"), order.options, store)
        _rankings[order.location].rank(name, store.get(f"to-rank-{name}")["partition"])


def forget(order: Order) -> None:
    _rankings.pop(order.location, None)
