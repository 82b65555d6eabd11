"""Sets weights from the tables alone, so that each attribute has a like say.

    weight = (say / typical difference)^r / √redundancy

The typical difference is the attribute's mean distance over the random pairs of rows that differ in it. Redundancy is
the sum of the squared correlations of its distances with every attribute's: 1 if it stands alone, and n for each of
n columns that say the same thing.
"""

from collections.abc import Collection

import numpy as np

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.tune.trial import Changes, Trial, changed

BALANCED = "The weights give each attribute a like say, and less to columns that repeat each other."
PAIRS = 10_000
SAYS = {"categorical": 1, "boolean": 1, "text": 3, "meaning": 3, "vector": 3}
"""What a typical difference costs. Even near rows share only part of a text, so a text needs more to count alike."""
SAY_OF_AMOUNTS = 1.5
"""For the other types. Near rows differ in an amount by a fraction of the typical, but in a category by all of it."""
SAYS_OF_TAGS = 2, 5
"""The least and the most. The fewer pairs share a tag, the more it means, as with authors."""
LEAD = 3
"""A taxonomy's say, over the root of the sum of the others' squares."""
LEAST_DIFFERENCE = 0.001


def balanced_weights(job: NeighboursJob, trial: Trial, taxonomy: Collection[str] = ()) -> Changes:
    """New weights, where they are not 0. `taxonomy` names categories that lead as a hierarchy does."""
    types = {name: spec.type for name, spec in job.attributes.items() if spec.weight}
    if len(types) == 1:
        return {name: {"weight": 1} for name in types}
    distances = random_distances(job, trial)
    # The greatest term, which is all that supremum looks at, is the same however often it is repeated.
    power, shares = (1, 1.0) if job.metric == "supremum" else (min(job.power, 2), _redundancy(distances) ** -0.5)
    says = np.array(list(map(_say, types.values(), distances))) * shares ** (1 / power)
    leads = np.array([type == "hierarchy" or name in taxonomy for name, type in types.items()])
    if not leads.all():
        says[leads] = LEAD * np.linalg.norm(says[~leads]) / max(leads.sum(), 1) ** 0.5
    weights = (says / typical_differences(distances)) ** power
    weights[abs(weights - 1) < 0.1] = 1  # which a job need not spell out
    return {name: {"weight": two_digits(weight)} for name, weight in zip(types, weights, strict=True)}


def _say(type: str, distances: np.ndarray) -> float:
    if type != "tags":
        return SAYS.get(type, SAY_OF_AMOUNTS)
    sharing = ((distances < 1).sum() + 1) / (np.isfinite(distances).sum() + 1)
    return float(np.clip(-np.log(sharing), *SAYS_OF_TAGS))


def random_distances(job: NeighboursJob, trial: Trial) -> np.ndarray:
    """For each attribute that has a weight, its distance in pairs drawn at random. NaN where either value is blank."""
    count, width = trial.shape
    pairs = (
        np.arange(count * width)
        if count * width <= PAIRS
        else np.random.default_rng(0).integers(count * width, size=PAIRS)
    )
    sources, targets = np.divmod(pairs, width)
    kept = ~trial.barred(sources, targets)
    skipping = changed(job, {name: {"missing": "skip"} for name in job.attributes})
    return trial.apart(skipping, sources[kept], targets[kept])


def typical_differences(distances: np.ndarray) -> np.ndarray:
    """Each attribute's mean distance where that is above 0, and 1 if it never is."""
    differing = (distances > 0).sum(axis=1)
    means = np.nansum(distances, axis=1) / np.maximum(differing, 1)
    return np.where(differing, np.maximum(means, LEAST_DIFFERENCE), 1)


def _redundancy(distances: np.ndarray) -> np.ndarray:
    means = np.nansum(distances, axis=1) / np.maximum(np.isfinite(distances).sum(axis=1), 1)
    centred = np.nan_to_num(distances - means[:, None])
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    return np.maximum(((unit @ unit.T) ** 2).sum(axis=1), 1)


def two_digits(number: float) -> float:
    return float(f"{number:.2g}")
