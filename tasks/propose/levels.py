"""Recognises ordinal columns: the levels of a common scale, or bands of numbers such as 18-24."""

import re

from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.profile import Column

_SCALES = [
    scale.split(", ")
    for scale in (
        "po, fa, ta, gd, ex",
        "p, f, g, vg, e",
        "p, f, g, vg, ex",
        "poor, fair, avg, gd, vg, exc",
        "very poor, poor, fair, good, very good, excellent",
        "very poor, poor, average, good, very good, excellent, outstanding",
        "poor, fair, typical, good, excellent",
        "very poor, poor, fair, below average, average, above average, good, very good, excellent, very excellent",
        "terrible, very bad, bad, poor, fair, ok, okay, average, satisfactory, good, very good, great, excellent",
        "poor, acceptable, fair, good, very good, excellent, like new, new",
        "very low, low, medium, high, very high, critical",
        "very low, low, moderate, high, very high, extreme",
        "low, med, high, vhigh",
        "low, normal, high, urgent",
        "xxs, xs, s, m, l, xl, xxl, xxxl",
        "xs, s, m, l, xl, 2xl, 3xl, 4xl",
        "tiny, extra small, small, medium, large, extra large",
        "small, med, medium, big",
        "mild, medium, hot, extra hot",
        "mild, moderate, severe",
        "very easy, easy, medium, moderate, hard, difficult, very hard",
        "bronze, silver, gold, platinum",
        "never, rarely, sometimes, often, usually, always",
        "never, yearly, monthly, weekly, daily",
        "intern, entry, junior, mid, senior, lead, principal",
        "novice, beginner, intermediate, advanced, expert",
        "strongly disagree, disagree, neutral, neither agree nor disagree, agree, strongly agree",
        "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    )
]
_ABSENT = r"none|no .+"
"""Below the lowest level, as "No basement" is below a poor one."""
_UNKNOWN = {"na", "n/a", "nan", "null", "unknown", "?", ""}
_BAND = r"(?:(<=?|≤|under|less than)|>=?|≥|over|more than)? ?[$£€]?(\d+)(?:\+|(?: | to |–)[$£€]?(\d+))?( [a-z]+)?"


def guess_ordinal(column: Column, values: list[str]) -> Guess | None:
    """`values` are all that the column holds or, with two tables, that the two columns do."""
    spellings: dict[str, list[str]] = {}
    for value in values:
        spellings.setdefault(re.sub(r"[\s_-]+", " ", value.lower()).strip(), []).append(value)
    blanks = [value for word in sorted(_UNKNOWN & set(spellings)) for value in spellings.pop(word)]
    absent = [word for word in spellings if re.fullmatch(_ABSENT, word)]
    words = set(spellings) - set(absent)
    order = _on_a_scale(words, 3 - len(absent)) or _bands(words)
    # Levels are compared whatever their case, but "very_good" beside "very good" would be two of them.
    if not order or len(absent) > 1 or any(len({own.lower() for own in some}) > 1 for some in spellings.values()):
        return None
    spell = (
        str.upper if all(map(str.isupper, values)) else str.lower if all(map(str.islower, values)) else str.capitalize
    )
    levels = [spellings.get(word, [spell(word)])[0] for word in absent + order]
    return Guess.of(
        column, "ordinal", "levels in an order", levels=levels, **{"missing_value": blanks} if blanks else {}
    )


def _on_a_scale(words: set[str], least: int) -> list[str]:
    """The stretch of the scale that has the words with the fewest gaps."""
    stretches = []
    for scale in _SCALES:
        # Two words prove a scale only where they could mean nothing else.
        if words <= set(scale) and len(words) >= (2 if scale is _SCALES[0] else max(least, 2)):
            places = sorted(map(scale.index, words))
            stretches.append(scale[places[0] : places[-1] + 1])
    return min(stretches, key=len, default=[])


def _bands(words: set[str]) -> list[str]:
    bands = [band for word in words if (band := re.fullmatch(_BAND, word))]
    bands.sort(key=lambda band: (int(band[2]), not band[1], bool(band[3]), band[0]))
    ends = [int(number) for band in bands for number in (band[2], band[3]) if number]
    in_order = ends == sorted(ends) and any(not band[0][0].isdigit() or band[3] or "+" in band[0] for band in bands)
    one_unit = len({(band[4] or "").rstrip("s") for band in bands} - {""}) <= 1
    return [band[0] for band in bands] if len(bands) == len(words) > 2 and in_order and one_unit else []
