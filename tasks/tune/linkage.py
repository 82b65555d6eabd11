"""Sets weights for two tables that list the same things, as two shops do, with no known matches.

Pairs that are each other's nearest stand in for matches. An attribute counts by how well it tells them from the
runners-up: the mean of the gap between their distances, over a power of its standard deviation.
"""

import numpy as np

from nearkin.schemas.job.attributes import AttributeOptions, Text
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.tune.balance import random_distances, two_digits, typical_differences
from nearkin.tasks.tune.trial import Changes, Trial, changed

LINKED = "The tables seem to list the same things. Each weight says how well it tells matches from runners-up."
SOURCES, NEAREST, RUNNERS_UP = 800, 8, 3
CLEAR_RATIO, CLEAR_DISTANCE = 0.65, 0.6
"""A match is clear if it is within this distance, and within this share of the last runner-up's."""
LEAST_CLEAR, LEAST_CLEAR_SHARE = 10, 0.025
"""With fewer clear matches, the tables are taken to list different things."""
DOUBTFUL_SHARE = 0.4
"""The share where the columns do not suggest that. Among free texts, many have a close paraphrase by chance."""
MOST_OF_FEW = 0.7
"""Of tables too small for that many, this share of the rows is enough."""
PRIORS_OF_CHARACTERS, PRIOR_OF_WORDS, PRIOR_OF_COLUMNS = (2.4, 1.1), 0.7, 1.1
SHARPNESS = 0.25
"""The share of an amount's typical difference from which two rows count as disagreeing in it."""
MOST_GAIN = 2
"""The most by which the evidence multiplies a prior weight."""
STEADINESS = 1.5
"""The power of the standard deviation: 1 is Cohen's d, and 2 is diagonal linear discriminant analysis."""


def linking_weights(job: NeighboursJob, trial: Trial, *, doubtful: bool) -> Changes | None:
    """New weights, where they are not 0. None unless many rows have a clear match in the other table."""
    specs = {name: spec for name, spec in job.attributes.items() if spec.weight}
    searched = np.array([_is_searched(spec) for spec in specs.values()])
    # A minimum or a maximum is a wish, so the source is no list of the target's things.
    wishes = any(getattr(spec, "match", "").startswith(("min", "max")) for spec in specs.values())
    if not job.target or job.drops_self or wishes or not searched.any() or min(trial.shape) < RUNNERS_UP:
        return None
    priors = _priors(list(specs.values()))
    bends = _bends(job, trial)
    job = changed(job.model_copy(update={"metric": "manhattan", "normalise": True}), bends)
    trial = trial.of_sources(np.random.default_rng(0).permutation(trial.shape[0])[:SOURCES])
    search = changed(job, {name: {"weight": float(w)} for name, w in zip(specs, priors * searched, strict=True)})
    targets, distances = _candidates(job, search, trial)

    # Among enough rows some agree closely in their numbers by chance, so only the texts can prove a match.
    _, matched, (first, rival) = _mutual_matches(priors * searched, targets, distances)
    clear = matched & (first < np.minimum(CLEAR_RATIO * rival, CLEAR_DISTANCE))
    rows, share = min(trial.shape), DOUBTFUL_SHARE if doubtful else LEAST_CLEAR_SHARE
    if clear.sum() < max(min(LEAST_CLEAR, MOST_OF_FEW * rows), share * rows):
        return None

    order, matched, _ = _mutual_matches(priors * np.where(searched, 1, 0.5), targets, distances)
    effects = _effects(np.take_along_axis(distances, order[None], 2)[:, matched])
    weights = priors * np.clip(effects / max(effects[searched].mean(), 1e-9), 0.02, MOST_GAIN)
    return {name: {"weight": two_digits(w), **bends.get(name, {})} for name, w in zip(specs, weights, strict=True)}


def _is_searched(spec: AttributeOptions) -> bool:
    """Whether it is a text that every row should have, and so can find the candidates."""
    return isinstance(spec, Text) and spec.missing != "skip"


def _priors(specs: list[AttributeOptions]) -> np.ndarray:
    """The distances between texts of more columns lie closer together, so those need more weight."""
    priors = np.array([PRIOR_OF_WORDS if _is_searched(spec) else PRIOR_OF_COLUMNS for spec in specs])
    widths = {
        place: sum(len(own) if isinstance(own, list) else 1 for own in (spec.source, spec.target))
        for place, spec in enumerate(specs)
        if isinstance(spec, Text) and _is_searched(spec) and spec.tokens == "characters"
    }
    widest, narrowest = PRIORS_OF_CHARACTERS
    priors[sorted(widths, key=widths.__getitem__)[::-1]] = np.linspace(widest, narrowest, len(widths))
    return priors


def _bends(job: NeighboursJob, trial: Trial) -> Changes:
    """Leniency for amounts, so that a clear difference costs 1, as another word does.

    Without it nearly every pair would seem to agree in price, and rows that have none would fall behind.
    """
    specs = {name: spec for name, spec in job.attributes.items() if spec.weight}
    amounts = {name for name, spec in specs.items() if spec.type in ("numeric", "date", "location", "interval")}
    if not amounts:
        return {}
    straight = {name: {"leniency": 1} if name in amounts else {"weight": 0} for name in specs}
    typical = typical_differences(random_distances(changed(job, straight), trial))
    names = [name for name in specs if name in amounts]
    return {
        name: {"leniency": two_digits(max(SHARPNESS * own, 0.001))} for name, own in zip(names, typical, strict=True)
    }


def _candidates(job: NeighboursJob, search: NeighboursJob, trial: Trial) -> tuple[np.ndarray, np.ndarray]:
    """For the sources that `search` gives a full list: their targets, and each attribute's distance to those."""
    k = min(NEAREST, trial.shape[1])
    lists = trial.rows(search.model_copy(update={"k": k}))["neighbours"].sort_by("source_row")
    sources, targets = to_numpy(lists["source_row"]), to_numpy(lists["target_row"])
    full = np.bincount(sources)[sources] == k
    distances = trial.apart(job, sources[full], targets[full])
    return targets[full].reshape(-1, k), distances.reshape(len(distances), full.sum() // k, k)


def _mutual_matches(weights: np.ndarray, targets: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each source's candidates from near to far, whether the first is a match, and two of their distances.

    A match is the source's nearest target, if no other source is nearer to that. The distances are the match's and the
    last runner-up's, as the first runner-up may be a copy of the match.
    """
    totals = np.tensordot(weights, np.nan_to_num(distances), 1) / np.tensordot(weights, np.isfinite(distances), 1)
    order = totals.argsort(axis=1)
    totals, targets = (np.take_along_axis(values, order, 1) for values in (totals, targets))
    nearest_source = np.full(targets.max(initial=0) + 1, np.inf)
    np.minimum.at(nearest_source, targets, totals)
    return order, totals[:, 0] == nearest_source[targets[:, 0]], totals[:, : 1 + RUNNERS_UP].T[[0, -1]]


def _effects(distances: np.ndarray) -> np.ndarray:
    """From each attribute's distances to the match and the runners-up. Few pairs count for little."""
    gaps = (distances[:, :, 1 : 1 + RUNNERS_UP] - distances[:, :, :1]).reshape(len(distances), -1)
    counts = np.isfinite(gaps).sum(axis=1) + RUNNERS_UP
    means = np.nansum(gaps, axis=1) / counts
    deviations = np.sqrt((np.nansum((gaps - means[:, None]) ** 2, axis=1) + RUNNERS_UP * 0.1) / counts)
    return means / deviations**STEADINESS
