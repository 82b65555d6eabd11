"""A differentiable approximation of the lists' score, with its gradient, for SciPy to maximise.

A pair's place in a list of n is a sigmoid of the logarithm of its distance, shifted for each source until the places
add up to n. Scaling all distances changes nothing, so weights may lie many orders of magnitude apart.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.tune.candidates import NEAREST, Candidates

SUPREMUM_POWER = 24
"""The largest term has no useful gradient, and a high power comes close to it."""
RESOLUTION = 1e-9
"""Of a distance."""
SOFTNESS = 0.1
"""The sigmoid's width, as a share of the gap between the 5th and the 40th nearest."""
WIDEST_GAP = 2.0
"""In the logarithm of distance. Exact copies would otherwise decide the width."""
TOLERANCE = 1e-4
"""Of a list's length."""
ROUNDING = 0.05
"""Of an error's corner at 0, in typical errors."""

Slopes = tuple[float, np.ndarray, np.ndarray | float]
"""A score, and its slopes by each pair's place and by the logarithm of its distance."""


class Objective:
    """Its arguments are logarithms: of each attribute's weight, and of the leniency of those that `bends` marks."""

    def __init__(
        self,
        job: NeighboursJob,
        pairs: Candidates,
        bends: np.ndarray,
        cuts: Sequence[float],
        error: float | None = None,
    ) -> None:
        """`error` is given for a label of amounts: the size of an error that counts as 1."""
        self.error = error
        self.normalise, self.bends = job.normalise, bends
        self.power = SUPREMUM_POWER if job.metric == "supremum" else job.power
        self.weight_power = SUPREMUM_POWER if job.metric == "supremum" else 1
        self.counted = (~np.isnan(pairs.distances)).astype(float)
        self.terms = np.nan_to_num(pairs.distances)
        # Leniency leaves 0 and 1 as they are.
        self.between = {row: np.flatnonzero(self.terms[row] % 1) for row in np.flatnonzero(bends).tolist()}
        self.plain = {row: self.terms[row, places] for row, places in self.between.items()}
        self.terms **= self.power

        self.starts = np.flatnonzero(np.diff(pairs.sources, prepend=-1))
        self.sizes = np.diff(self.starts, append=len(pairs.sources))
        self.filled = np.arange(self.sizes.max(initial=0)) < self.sizes[:, None]
        self.stands_for, self.outcomes = pairs.stands_for, pairs.outcomes
        self.lengths = [np.minimum(cut, self._sums(self.stands_for) / 2) for cut in cuts]
        self.most_good = np.maximum(self._sums(self.outcomes * self.stands_for), 1)

    def _sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts)

    def _each(self, values: np.ndarray) -> np.ndarray:
        return values.repeat(self.sizes)

    def bend(self, log_leniency: np.ndarray) -> dict[int, np.ndarray]:
        """Updates the terms, and returns their slopes."""
        slopes = {}
        for row, d in self.plain.items():
            bulge = d * (1 - d) * np.exp(-log_leniency[row])
            bent = np.minimum(1, d * d + bulge)
            lower = bent ** (self.power - 1)
            self.terms[row, self.between[row]] = lower * bent
            slopes[row] = -self.power * lower * bulge * (bent < 1)
        return slopes

    def totals(self, log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weights, each pair's divisor, and its distance to the power r."""
        weights = np.exp(self.weight_power * (log_weights - log_weights.max()))
        divisors = weights @ self.counted if self.normalise else np.ones(len(self.outcomes))
        return weights, divisors, weights @ self.terms / divisors + RESOLUTION**self.power

    def _ordered(self, logs: np.ndarray) -> np.ndarray:
        """The pairs, with each source's from near to far."""
        padded = np.full(self.filled.shape, np.inf)
        padded[self.filled] = logs
        return (padded.argsort(axis=1) + self.starts[:, None])[self.filled]

    def _width(self, logs: np.ndarray, ordered: np.ndarray) -> tuple[float, np.ndarray]:
        """The sigmoid's width and its gradient. It follows the growth of distance with rank.

        A fixed width would reward settings that only stretch the distances, and change no list.
        """
        last = np.minimum(self.sizes, NEAREST // 2) - 1
        near, far = ordered[self.starts + last // 8], ordered[self.starts + last]
        gaps = logs[far] - logs[near]
        gradient = np.zeros(len(logs))
        gradient[far] = (gaps < WIDEST_GAP) * SOFTNESS / len(gaps)
        gradient[near] -= gradient[far]
        return SOFTNESS * np.minimum(gaps, WIDEST_GAP).mean() + 1e-4, gradient

    def _places(self, positions: np.ndarray, edges: np.ndarray, length: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's share of a place, and its slope. Newton's method moves `edges` until the lists are full."""
        for step in range(40):
            inside = expit(self._each(edges) - positions)
            places = inside * self.stands_for
            slopes = places * (1 - inside)
            filled = self._sums(places) + 1e-300
            missing = np.log(length / filled)
            if np.mean(abs(missing)) < TOLERANCE:
                break
            reach = 8 * 0.9**step
            edges += np.clip(missing * filled / (self._sums(slopes) + 1e-300), -reach, reach)
        return places * self._each(length / filled), slopes

    def _recall(self, places: np.ndarray, length: np.ndarray) -> Slopes:
        """The mean share of the good pairs that could be listed and are."""
        by_place = self.outcomes * self._each(1 / (np.minimum(length, self.most_good) * len(self.starts)))
        return places @ by_place, by_place, 0.0

    def _accuracy(self, places: np.ndarray, logs: np.ndarray, unit: float) -> Slopes:
        """Minus the mean absolute error of the lists' means, in which a pair counts its place over its distance."""
        nearness = np.exp(-logs)
        nearness /= self._each(self._sums(places * nearness) + 1e-300)
        errors = self._sums(places * nearness * self.outcomes) / unit
        sizes = np.hypot(errors, ROUNDING)
        by_place = self._each(-errors / sizes / len(sizes)) * nearness * (self.outcomes / unit - self._each(errors))
        return -sizes.mean(), by_place, -by_place * places

    def __call__(self, log_weights: np.ndarray, log_leniency: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The mean score over the lengths of list, and its two gradients."""
        bending = self.bend(log_leniency)
        weights, divisors, totals = self.totals(log_weights)
        logs = np.log(totals) / self.power
        ordered = self._ordered(logs)
        width, widening = self._width(logs, ordered)
        positions = logs / width
        score, by_position, by_log = 0.0, np.zeros(len(totals)), np.zeros(len(totals))
        for length in self.lengths:
            edges = positions[ordered[self.starts + np.minimum(length.astype(int), self.sizes - 1)]]
            places, slopes = self._places(positions, edges, length)
            own, by_place, directly = (
                self._accuracy(places, logs, self.error) if self.error else self._recall(places, length)
            )
            score, by_log = score + float(own), by_log + directly
            # A pair that moves out makes room for the others at the edge of the list.
            at_edge = self._sums(slopes * by_place) / (self._sums(slopes) + 1e-300)
            by_position += slopes * (self._each(at_edge) - by_place)

        by_log += (by_position - (by_position @ positions) * widening) / width
        by_sum = by_log / (len(self.lengths) * self.power * totals * divisors)
        by_weight = self.terms @ by_sum
        if self.normalise:
            by_weight -= self.counted @ (by_sum * (totals - RESOLUTION**self.power))
        by_leniency = np.zeros(len(weights))
        for row, slopes in bending.items():
            by_leniency[row] = weights[row] * (slopes @ by_sum[self.between[row]])
        return score / len(self.lengths), self.weight_power * weights * by_weight, by_leniency
