"""Both engines against the brute-force reference, on random jobs. NEARKIN_SEEDS=500 or =500:900 tries others."""

import os
import random

import pytest
from support.random_jobs import RandomJob
from support.reference import listed

import nearkin

SEEDS = range(*map(int, os.environ.get("NEARKIN_SEEDS", "66").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_both_engines_give_the_reference(seed, request):
    if seed % 2:
        request.getfixturevalue("always_ahead")
    job = RandomJob(seed)
    rng = random.Random(seed)
    expected, arguments = job.reference().neighbours(), job.arguments()

    for engine in ("sql", "index"):
        how = {"engine": engine, "threads": rng.choice([1, 2]), "partition_rows": rng.choice([None, None, 4])}
        assert listed(nearkin.neighbours(**arguments, **how)) == expected, (how, job.keys["attributes"])
