"""What `boost`, `diversity`, `at_most` and `capacity` add to a run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nearkin
from benchmarks.catalogue import attributes_of, catalogue, write_job
from benchmarks.measure import Row, call, first_run

SHAPES = {"boost": {"n0": 0.1}, "at_most": {"c6": 2}, "capacity": 10, "diversity": 0.3}


def rows(folder: Path) -> Iterator[Row]:
    source, target = catalogue(100_000, seed=0), catalogue(100_000, seed=1)
    lists = partial(nearkin.neighbours, source, target, attributes=attributes_of(source))
    plain = call(partial(lists, k=50), repeats=2)
    for key, value in SHAPES.items():
        cost = call(partial(lists, k=10, pool=50, **{key: value}), repeats=2)
        note = f"{cost.seconds / plain.seconds:.1f}× the time of the 50 nearest alone"
        yield Row(f"`{key}`: 10 picks from 50, catalogue 100,000², Python call", cost, note=note)

    source, target = catalogue(1_000_000, seed=0), catalogue(1_000_000, seed=1)
    plain = first_run(write_job(folder, source, target, k=1), "--direct", repeats=1)
    cost = first_run(write_job(folder, source, target, k=1, capacity=1), "--direct", repeats=1)
    note = f"{cost.seconds / plain.seconds:.2f}× the time of the same job without it"
    yield Row("`capacity: 1` with `k: 1`, catalogue 1M², `--direct`", cost, note=note)
