"""`picks` against plain maximal marginal relevance on the brute-force reference."""

import os
import random

import pyarrow as pa
import pytest
from support.random_jobs import RandomJob
from support.reference import Reference, listed
from support.reference_types import fold

from nearkin.schemas.job import parse_job
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline.steps import rank_in_memory

SEEDS = range(*map(int, os.environ.get("NEARKIN_SEEDS", "22").split(":")))


def between_targets(job):
    """A function of two target ids. No target makes demands of another, and blanks are left out."""
    attributes = {}
    for name, options in job.keys["attributes"].items():
        options = {key: value for key, value in options.items() if key not in ("map", "required", "source")}
        if "target" in options:
            options["source"] = options["target"]
        if "match" in options:
            options["match"] = "equal_hard" if options["match"].endswith("hard") else "equal_soft"
        if options.get("measure") in ("coverage", "avoid"):
            options["measure"] = "jaccard"
        attributes[name] = options | {"missing": "skip"}
    reference = Reference(job.target, **job.keys | {"attributes": attributes})
    places = {row["id"]: place for place, row in enumerate(job.target)}
    known = {}

    def between(earlier, later):
        if earlier not in known:
            known[earlier] = [attribute.distances(job.target[places[earlier]]) for attribute in reference.attributes]
        return reference.total([ds[places[later]] for ds in known[earlier]]) or 0

    return between


def plain_mmr(pool, k, diversity, boosts, between, fits):
    picks = []
    while pool and len(picks) < k:
        scored = []
        for _, target, rank, distance in pool:
            cost = round(distance - boosts[target], 9)
            spread = min((between(pick[0], target) for pick in picks), default=None) if diversity else None
            score = (1 - diversity) * cost - diversity * (spread or 0)
            scored.append((round(score, 12) if picks else cost, rank, target, distance, spread, score))
        _, rank, target, distance, spread, score = min(scored)
        picks.append((target, len(picks) + 1, distance, rank, boosts[target], spread, pytest.approx(score, abs=1e-11)))
        pool = [row for row in pool if row[1] != target and fits(row[1], [pick[0] for pick in picks])]
    return picks


@pytest.mark.parametrize("seed", SEEDS)
def test_picks_are_plain_mmr_and_neighbours_stay(seed, monkeypatch):
    job, rng = RandomJob(seed), random.Random(seed)
    k, pool = rng.choice([(1, 4), (3, 3), (5, 20), (8, 30)])
    diversity, strength = rng.choice([(0.3, 0), (0.5, 0.2), (0.9, -0.1), (1, 0.5), (None, 0.3)])
    job.types["margin"] = pa.float64()
    for row in job.target:
        row["margin"] = rng.choice([None, -2, 0, 1, 6])
    margins = [row["margin"] for row in job.target if row["margin"] is not None]
    low, high = min(margins, default=0), max(margins, default=0)
    worst = low if strength > 0 else high
    scaled = {row["id"]: ((worst if row["margin"] is None else row["margin"]) - low) for row in job.target}
    boosts = {id: round(strength * value / (high - low or 1), 9) for id, value in scaled.items()}

    at_most = rng.choice([{}, {"site": 1}, {"site": 2, "margin": 1}])
    values = {row["id"]: {"site": fold(row["site"] or "") or None, "margin": row["margin"]} for row in job.target}

    def fits(target, picked):
        own = {column: value for column, value in values[target].items() if column in at_most and value is not None}
        return all(sum(values[other][column] == own[column] for other in picked) < at_most[column] for column in own)

    job.keys["k"] = pool
    pools, between = job.reference().neighbours(), between_targets(job)
    expected = [
        (source, *pick)
        for source in sorted({row[0] for row in pools})
        for pick in plain_mmr([row for row in pools if row[0] == source], k, diversity or 0, boosts, between, fits)
    ]

    monkeypatch.setattr("nearkin.tasks.neighbours.picks.picker.CANDIDATES_AT_ONCE", rng.choice([1, 70, 10**6]))
    keys = {"k": k, "pool": pool, "diversity": diversity, "boost": {"margin": strength} if strength else {}}
    keys["at_most"] = at_most
    options = Options(engine="sql", partition_rows=rng.choice([None, None, 4]))
    found = rank_in_memory(parse_job(job.arguments() | keys), options)
    picks = [tuple(row.values()) for row in found["picks"].to_pylist()]
    assert sorted(picks, key=lambda row: (row[0], row[2])) == expected
    assert listed(found["neighbours"]) == [row for row in pools if row[2] <= k]
