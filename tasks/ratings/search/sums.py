"""A pair's sums, and the distance that `sql/ratings/measures.sql` will give them.

The steps are the macros' own, in the same order. So the search breaks ties as the SQL does, and a shortlist is
never longer than k, however many pairs tie.
"""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.common.rounding import BILLION, HALF

FORMULAS = ("manhattan", "euclidean", "mean_absolute", "mean_squared", "pearson", "cosine", "jaccard")
MANHATTAN, EUCLIDEAN, MEAN_ABSOLUTE, MEAN_SQUARED, PEARSON, COSINE, JACCARD = range(len(FORMULAS))
# How many sums a pair has: (n, xy), (n, absolute, squared) or (n, xy, x, y, xx, yy) and the first x and y.
PRODUCTS, DIFFERENCES, MOMENTS = 2, 3, 8


class Rule(NamedTuple):
    formula: int
    width: int
    min_overlap: int
    shrinkage: float


@inlined
def add(sums: np.ndarray, target: int, width: int, x: float, y: float) -> None:
    """Counts one shared rating, in the sums' own number type."""
    pair, number = sums[np.int64(target) * width :], sums.dtype.type
    x, y = number(x), number(y)
    if width == MOMENTS:
        # A shift changes no correlation. One by the first shared ratings keeps the sums' digits far from 0.
        if pair[0] == 0:
            pair[6], pair[7] = x, y
        x, y = number(x - pair[6]), number(y - pair[7])
    pair[0] += 1
    if width == DIFFERENCES:
        pair[1] += abs(x - y)
        pair[2] += (x - y) * (x - y)
    else:
        pair[1] += x * y
    if width == MOMENTS:
        pair[2] += x
        pair[3] += y
        pair[4] += x * x
        pair[5] += y * y


@inlined
def _variation(n: float, x: float, xx: float) -> float:
    return n * xx - x * x if n * xx - x * x > 1e-15 * n * n * xx else np.nan


@inlined
def _similarity(pair: np.ndarray, xx: float, yy: float, formula: int) -> float:
    n, xy = np.float64(pair[0]), np.float64(pair[1])
    if formula == PEARSON:
        x, y = np.float64(pair[2]), np.float64(pair[3])
        return (n * xy - x * y) / np.sqrt(_variation(n, x, pair[4]) * _variation(n, y, pair[5]))
    if xx == 0 or yy == 0:
        return np.nan
    return xy / np.sqrt(xx * yy) if formula == COSINE else xy / (xx + yy - xy)


@inlined
def distance(sums: np.ndarray, target: int, xx: float, yy: float, rule: Rule) -> float:
    """NaN where the pair has none."""
    pair = sums[np.int64(target) * rule.width :]
    n = np.float64(pair[0])
    if rule.formula == MANHATTAN:
        exact = np.float64(pair[1])
    elif rule.formula == EUCLIDEAN:
        exact = np.sqrt(np.float64(pair[2]))
    elif rule.formula == MEAN_ABSOLUTE:
        exact = pair[1] / n
    elif rule.formula == MEAN_SQUARED:
        exact = pair[2] / n
    else:
        exact = 1 - _similarity(pair, xx, yy, rule.formula) * (n / (n + rule.shrinkage))
    return np.floor(exact * BILLION + HALF) / BILLION
