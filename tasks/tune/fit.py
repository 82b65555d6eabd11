"""Fits weights, and leniency where it helps, to training rows.

Each round finds the candidate pairs under the present settings, and takes a bounded L-BFGS-B step on their score.
The step is bounded because other pairs are the nearest under other settings.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.tune.candidates import NEAREST, RANDOM, candidates
from nearkin.tasks.tune.objective import Objective
from nearkin.tasks.tune.trial import Trial
from nearkin.tasks.tune.truth import Amounts, Matches, Truth, is_gain

FIT_SOURCES = 5_000
FIT_DISTANCES = 10**7
ROUNDS = 8
LEAST_GAIN = 0.001
ERROR_SCALE = 0.1
"""An error that is 1% smaller counts as a gain of 0.001."""
STEP = 2.0
"""The logarithm of the factor by which one round may stretch or shrink an attribute."""
MOST_STRETCH = math.log(1e6)
"""Of one attribute beside another. With more, the lesser would be lost in a distance's 9 decimals."""
MOST_LENIENCY = math.log(1000)
WEIGHT_PULL, LENIENCY_PULL = 0.02, 0.1
"""Towards the job's own settings, in sources' worth of score. A few rows can then justify only a small change."""


class Fit:
    """Three quarters of the sources are fitted. The others say whether leniency helps."""

    def __init__(self, job: NeighboursJob, trial: Trial, truth: Truth, seed: int, tell: Callable[[str], None]) -> None:
        self.job, self.tell, self.random = job, tell, np.random.default_rng(abs(seed))
        self.names = [name for name, spec in job.attributes.items() if spec.weight]
        judged = truth.judged
        fitted = min(len(judged) * 3 // 4, FIT_SOURCES, FIT_DISTANCES // (NEAREST + RANDOM) // len(self.names))
        fit, check = judged[:fitted], judged[fitted:][:FIT_SOURCES]
        self.used = len(fit) + len(check)
        self.trial, self.truth = trial.of_sources(fit), truth.of_sources(fit)
        self.check, self.check_truth = trial.of_sources(check), truth.of_sources(check)
        self.power = 1 if job.metric == "supremum" else min(job.power, 2)
        """Weights are this power of the attributes' stretch."""
        cut = min(job.k, NEAREST / 4)
        self.cuts = [1, cut, 4 * cut] if isinstance(truth, Matches) else [cut]
        self.error: float | None = None
        """For a label of amounts, the error under the settings that were scored last."""

    def best(self) -> NeighboursJob:
        # Both start afresh: weights alone may write off an attribute that leniency would make good use of.
        weighted, bent = self._climb(bend=False), self._climb(bend=True)
        (_, without), (_, with_leniency) = (self.check.score(job, self.check_truth) for job in (weighted, bent))
        return bent if is_gain(without, with_leniency, self.truth.sign) else weighted

    def _score(self, job: NeighboursJob) -> float:
        """Higher is better. An error counts by its logarithm, so that a gain is a share of it."""
        score = self.trial.score(job, self.truth)[1].mean()
        if not isinstance(self.truth, Amounts):
            return score
        self.error = max(score, 1e-300)
        return -ERROR_SCALE * math.log(self.error)

    def _climb(self, bend: bool) -> NeighboursJob:
        best = job = self.job
        highest, setbacks = self._score(job), 0
        for turn in range(1, ROUNDS + 1):
            self.tell(f"fit weights{' and leniency' * bend}, round {turn}")
            job, last = self._round(job, bend), job
            score = self._score(job)
            setbacks = 0 if score > highest + LEAST_GAIN else setbacks + 1
            if score > highest:
                best, highest = job, score
            if setbacks == 2 or job.attributes == last.attributes:
                break
        return best

    def _logs(self, job: NeighboursJob) -> np.ndarray:
        """The weights, from the largest down to the least that can still count, and then the leniencies."""
        weights, leniency = np.log([[job.attributes[n].weight, job.attributes[n].leniency] for n in self.names]).T
        return np.append(self._within_reach(weights), leniency)

    def _within_reach(self, log_weights: np.ndarray) -> np.ndarray:
        return np.maximum(log_weights, log_weights.max() - self.power * MOST_STRETCH)

    def _round(self, job: NeighboursJob, bend: bool) -> NeighboursJob:
        pairs = candidates(job, self.trial, self.truth, self.random)
        free = np.array([not job.attributes[name].required for name in self.names]) & (pairs.distances % 1 > 0).any(1)
        if not pairs.outcomes.any() or (bend and not free.any()):
            return job
        size, start, own = len(self.names), self._logs(job), self._logs(self.job)
        objective = Objective(job, pairs, free & (bend | (start[size:] != 0)), self.cuts, self.error)
        pull = np.repeat([WEIGHT_PULL / self.power**2, LENIENCY_PULL], size) / self.trial.shape[0]

        def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
            score, *gradients = objective(logs[:size], logs[size:])
            change = logs - own
            change[:size] -= change[:size].mean()
            # Scaled so that the optimiser's first step, which is the gradient itself, goes somewhere.
            return 100 * (pull @ change**2 - score), 100 * (2 * pull * change - np.concatenate(gradients))

        steps = np.append(np.full(size, self.power * STEP), STEP * free * bend)
        limits = np.repeat([np.inf, MOST_LENIENCY], size)
        bounds = np.column_stack([np.maximum(start - steps, -limits), np.minimum(start + steps, limits)])
        options = {"maxiter": 15, "maxfun": 20, "ftol": 1e-5}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        return self._job_at(self._within_reach(found[:size]), found[size:])

    def _job_at(self, log_weights: np.ndarray, log_leniency: np.ndarray) -> NeighboursJob:
        """As it would be written: to 3 digits, with the middle weight at 1, the default."""
        specs = dict(self.job.attributes)
        weights = np.exp(log_weights - np.sort(log_weights)[len(log_weights) // 2])
        for name, weight, leniency in zip(self.names, weights, np.exp(log_leniency), strict=True):
            slight = 0.8 < leniency / specs[name].leniency < 1.25
            update = {"weight": float(f"{weight:.3g}")} | ({} if slight else {"leniency": float(f"{leniency:.3g}")})
            specs[name] = specs[name].model_copy(update=update)
        return self.job.model_copy(update={"attributes": specs})
