"""The choice of engine, the size of batches, and Ctrl-C."""

import queue
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import nearkin
from nearkin.tasks.common.database import Connection
from nearkin.tasks.neighbours import engine, ranker
from nearkin.tasks.neighbours.index import batches


def column(values):
    return pa.table({"id": np.arange(len(values)).astype(str), "v": values})


def joined(rows, words, joint):
    return column([joint.join(map(str, row)) for row in np.random.default_rng(0).integers(5000, size=(rows, words))])


@pytest.fixture
def shortlisted(monkeypatch):
    """The tables of pairs that the index hands to SQL."""
    tables, paired = [], ranker.paired
    monkeypatch.setattr(ranker, "paired", lambda *given: tables.append(paired(*given)) or tables[-1])
    return tables


@pytest.mark.parametrize(
    ("rows", "kind", "indexed"),
    [
        (joined(200, 1, ""), "spelling", False),
        (joined(200, 120, ""), "spelling", True),
        (joined(700, 1, "|"), "tags", False),
        (joined(1500, 300, "|"), "tags", True),
    ],
)
def test_auto_heeds_what_a_pair_costs(monkeypatch, shortlisted, rows, kind, indexed):
    monkeypatch.setattr(engine, "_loading_seconds", lambda: engine.LOAD_SECONDS)
    nearkin.neighbours(rows, attributes={"v": {"type": kind}}, k=1, threads=2)
    assert bool(shortlisted) == indexed


def test_a_few_giant_targets_make_batches_shorter(shortlisted):
    source = joined(600, 3, "|")
    target = column(["|".join(map(str, range(5000)))] * 3 + source["v"].to_pylist())
    attributes = {
        "v": {"type": "tags", "measure": "coverage", "map": {"a": "b"}}
    }  # mapped tags are copied for each pair
    nearkin.neighbours(source, target, attributes=attributes, engine="index", memory="200MB", threads=2)
    assert sum(table.nbytes for table in shortlisted) > 30e6
    assert max(table.nbytes for table in shortlisted) < 200e6 / 16


@contextmanager
def ctrl_c_in(monkeypatch, owner, name, when):
    """Presses Ctrl-C soon after a call begins, and gives what came of that call."""
    original, outcomes, press = getattr(owner, name), [], [threading.main_thread().ident, signal.SIGINT]

    def watched(*arguments):
        if not when(*arguments):
            return original(*arguments)
        threading.Timer(0.05, signal.pthread_kill, press).start()
        try:
            return original(*arguments)
        except duckdb.Error as error:
            outcomes.append(error)
            raise

    monkeypatch.setattr(owner, name, watched)
    with pytest.raises(KeyboardInterrupt):
        yield outcomes


def test_ctrl_c_interrupts_a_query(monkeypatch):
    with ctrl_c_in(monkeypatch, Connection, "table", lambda _, query, *rest: "cross join" in query) as outcomes:
        nearkin.neighbours(joined(1000, 20, ""), attributes={"v": {"type": "spelling"}}, engine="sql", threads=1)
    assert [type(outcome) for outcome in outcomes] == [duckdb.InterruptException]


def test_ctrl_c_ends_a_batch_of_the_search(monkeypatch):
    listed, walk = queue.Queue(), batches.walk

    def after_ctrl_c(targets, sources, scratch, metric, loose, batch, start, counts, *rest):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        deadline = time.monotonic() + 60
        while not sources.stop[0] and time.monotonic() < deadline:
            time.sleep(0.01)
        done = walk(targets, sources, scratch, metric, loose, batch, start, counts, *rest)
        listed.put(counts[:done].sum())
        return done

    monkeypatch.setattr(batches, "walk", after_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        nearkin.neighbours(column(np.arange(900)), attributes={"v": {"type": "numeric"}}, engine="index", threads=1)
    # A thread that Ctrl-C catches while it starts is not waited for.
    assert listed.get(timeout=60) == 0
    assert listed.empty()


def test_threads_may_share_a_ranker(monkeypatch):
    calls, rank = [], ranker.NeighboursRanker.rank
    monkeypatch.setattr(ranker.NeighboursRanker, "rank", lambda *given: calls.append(given) or rank(*given))
    nearkin.neighbours(column(np.arange(4000) % 40), attributes={"v": {"type": "numeric"}}, engine="index", k=1)
    [(shared, partition)] = calls
    with ThreadPoolExecutor(4) as pool:
        lengths = pool.map(lambda k: len(shared.nearest(partition[k : k + 1], k, again=True)), range(1, 200, 9))
    assert list(lengths) == list(range(1, 200, 9))
