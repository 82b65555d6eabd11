"""How a run and its workers on other machines pass data: as Parquet, through a folder that all of them can reach."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job import Job
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline import fingerprints
from nearkin.tasks.pipeline.runner import Ranking
from nearkin.tasks.pipeline.store import Store
from nearkin.tasks.pipeline.warm_up import needs_index, warm_up


@dataclass(frozen=True)
class WorkerConfig:
    """All that a worker is told, besides a partition's step and name."""

    location: str
    """This run's own folder."""
    job: Job = field(repr=False)
    options: Options
    needs_index: bool
    code: str = field(default_factory=fingerprints.of_code)


def check_work_url(url: str) -> None:
    """Refuses a bucket that is out of reach, or is not there: making a folder in it would create it."""
    try:
        import fsspec

        system, path = fsspec.url_to_fs(url, use_listings_cache=False)
        system.ls(path.partition("/")[0] or "/")
    except (ImportError, ValueError) as error:
        raise JobError(f"--work {url}: {error}. For s3:// install nearkin[s3].") from None
    except FileNotFoundError:
        raise JobError(f"--work {url}: there is no such bucket. Correct its name, or create it first.") from None
    except Exception as error:
        # Each file system has errors of its own, whose text can quote a request with its credentials.
        raise JobError(
            f"--work {url} could not be reached ({type(error).__name__}). "
            "Check its address, and the credentials in the environment, such as AWS_ACCESS_KEY_ID."
        ) from None


class Exchange:
    """The run's side of the work folder."""

    def __init__(self, config: WorkerConfig) -> None:
        self.config = config
        self._store = Store(config.location)

    @classmethod
    @contextmanager
    def opened(cls, job: Job, options: Options, folder: Path, shared: str | None) -> Iterator["Exchange"]:
        """Opens it in the run's local `folder`, or under `shared`, where it replaces what a killed run left."""
        home = str(folder / "exchange")
        if shared:
            root = shared.rstrip("/") if "://" in shared else Path(shared).resolve()
            home = f"{root}/nearkin-{fingerprints.of_text(socket.gethostname(), home)}"
        Store(home).drop()
        exchange = cls(WorkerConfig(f"{home}/{os.urandom(8).hex()}", job, options, needs_index(job, options)))
        try:
            exchange._store.put("open", {})
            yield exchange
        finally:
            with suppress(OSError):
                Store(home).drop()

    def share(self, ranking: Ranking) -> None:
        self._store.put(f"shared-{ranking.step}", ranking.shared)

    def send(self, step: str, name: str, partition: pa.Table) -> None:
        self._store.put(f"to-{step}-{name}", {"partition": partition})

    def collect(self, ranking: Ranking, name: str) -> None:
        self._store.move(name, ranking.parts)
        self._store.drop(f"to-{ranking.step}-{name}")


# The rest runs on a worker. A Ranker uses all its threads, so it ranks one partition at a time, and keeps one Ranker.
_turn = threading.Lock()
_rankings: dict[tuple[str, str], Ranking] = {}


def worker_problem(config: WorkerConfig) -> str | None:
    """Says why this worker cannot take part, if it cannot."""
    if fingerprints.of_code() != config.code:
        return "has another version of nearkin. Install the same one on every machine"
    if not Store(config.location).has("open"):
        return "cannot see the work folder. Give --work a shared folder or an fsspec URL"
    return None


def warm_up_worker(config: WorkerConfig) -> None:
    warm_up(config.job, index=config.needs_index)


def rank_partition(config: WorkerConfig, step: str, name: str) -> None:
    store, key = Store(config.location), (config.location, step)
    with _turn:
        if key not in _rankings:
            _rankings.clear()
            _rankings[key] = Ranking(step, config.job, store.get(f"shared-{step}"), config.options, store)
        _rankings[key].rank(name, store.read(f"to-{step}-{name}", "partition"))


def forget(config: WorkerConfig) -> None:
    """Frees the run's Ranker."""
    for key in [key for key in _rankings if key[0] == config.location]:
        _rankings.pop(key, None)
