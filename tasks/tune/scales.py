"""Chooses the `scale` on which a column of numbers tells its ordinary rows apart."""

import numpy as np

SKEWED = 0.5
"""From this skew on, the upper tail is three times as long as the lower."""
LEAST_SPAN = 1 / 3
"""The share of the range that the values must fill without their outer hundredths."""
LEAST_VALUES = 8
"""Fewer different values than this show no tail."""
MOST_VALUES = 50_000
"""Of a longer column, a sample is looked at, with its two extremes."""


def choose_scale(values: np.ndarray, *, may_take_logs: bool) -> str:
    """`log` for amounts with a long upper tail, `rank` where outliers would still flatten the rest, else `range`."""
    if len(values) > MOST_VALUES:
        values = np.append(values[:: len(values) // MOST_VALUES], [values.min(), values.max()])
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < LEAST_VALUES:
        return "range"
    # A value that most rows have, such as 0 for a house with no pool, says nothing of how the others spread.
    varied = values[values != distinct[counts.argmax()]] if counts.max() > len(values) / 2 else values
    scale = "range"
    if may_take_logs and distinct[0] >= 0 and _skew(varied) > SKEWED:
        logs = np.log1p(varied)
        if abs(_skew(logs)) < _skew(varied) - 0.1:
            scale, varied = "log", logs
    low, _, high = _quantiles(varied)
    return "rank" if high - low < LEAST_SPAN * np.ptp(varied) else scale


def _quantiles(values: np.ndarray) -> np.ndarray:
    """The 1st, 50th and 99th percentiles. Even in a small table, the outer two are not the extremes."""
    tail = min(max(0.01, 1 / (len(values) - 1)), 0.25)
    return np.quantile(values, [tail, 0.5, 1 - tail])


def _skew(values: np.ndarray) -> float:
    """Quantile skewness: from -1 to 1, and 0 where the two tails are equally long."""
    low, middle, high = _quantiles(values)
    return float((high + low - 2 * middle) / (high - low)) if high > low else 0.0
