"""The fit's smooth score has the gradient that it claims, and adds distances up as the engines do."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from support.random_jobs import RandomJob

from nearkin.schemas.job import parse_job
from nearkin.tasks.common.options import Options
from nearkin.tasks.tune.candidates import Candidates, candidates
from nearkin.tasks.tune.evidence import Evidence
from nearkin.tasks.tune.objective import Objective
from nearkin.tasks.tune.study import Study
from nearkin.tasks.tune.truth import Labels


@pytest.mark.parametrize("keys", [{}, {"metric": "manhattan", "normalise": False}, {"metric": "supremum"}])
@pytest.mark.parametrize("error", [None, 0.1])
def test_gradients(keys, error, monkeypatch):
    monkeypatch.setattr("nearkin.tasks.tune.objective.TOLERANCE", 1e-13)
    random = np.random.default_rng(0)
    distances = random.choice([*random.random(50), 0, 1], (4, 600))
    distances[1, ::7] = np.nan
    outcomes = random.normal(size=600) if error else random.random(600) < 0.3
    pairs = Candidates(np.arange(600) // 60, distances, outcomes, random.choice([1.0, 3.0], 600))
    job = parse_job({"source": "rows.csv", "attributes": {"a": "numeric"}, **keys})
    objective, at = Objective(job, pairs, np.ones(4, bool), [1, 10], error), random.normal(0, 0.5, 8)
    measured = approx_fprime(at, lambda logs: objective(logs[:4], logs[4:])[0], 1e-7)
    assert np.concatenate(objective(at[:4], at[4:])[1:]) == pytest.approx(measured, abs=1e-4, rel=1e-4)
    assert abs(measured).max() > 1e-2


@pytest.mark.parametrize("seed", range(11))
def test_candidates_add_up_to_the_reference(seed, monkeypatch):
    monkeypatch.setattr("nearkin.tasks.tune.candidates.NEAREST", 2000)
    drawn = RandomJob(seed)
    drawn.keys |= {"k": 2000, "metric": [1, 2, 3][seed % 3], "max_distance": 1e9}
    study = Study(parse_job(drawn.arguments()), Evidence(), Options(engine="sql"))
    job, trial = study.job, study.whole
    pairs = candidates(job, trial, Labels(*map(np.zeros, trial.shape)), np.random.default_rng(0))

    specs = [spec for spec in job.attributes.values() if spec.weight]
    objective = Objective(job, pairs, np.array([not spec.required for spec in specs]), [])
    weights, leniency = np.log([[spec.weight, spec.leniency] for spec in specs]).T
    objective.bend(leniency)
    scale = 1 if job.normalise else np.exp(weights.max())
    found = np.sort(scale * objective.totals(weights)[2]) ** (1 / job.power)
    assert found == pytest.approx(sorted(row[3] for row in drawn.reference().neighbours()), abs=1e-7)
