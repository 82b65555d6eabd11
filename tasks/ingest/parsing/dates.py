"""Dates and times as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import pyarrow as pa

MOMENT = pa.timestamp("us")

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?P<offset>[-+]\d\d(?::?\d\d)?)?)?"
)
_FORMS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{form}{_TIME}")
    for form in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        # 1.2.10 is a version, so points need the year in full or two digits throughout.
        rf"(?P<day>\d\d(?=\.\d\d\.)|\d\d?(?=\.\d\d?\.\d{{4}}))\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
        rf"{_DAY}\.?[- /]?(?P<month>[a-z]+)\.?,?[- /]?{_YEAR}",
        rf"(?P<month>[a-z]+)\.? {_DAY},? {_YEAR}",
    )
]


def parse_date(text: str, order: str | None) -> datetime | None:
    """The moment, in UTC if the text has an offset.

    `order` says whether 03/04/2026 is `dmy` or `mdy`. `either` reads such a date only where one order is impossible,
    and None only where both give the same day.
    """
    text = text.lower()
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not found:
        return None
    parts = found.groupdict()
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        if order == "either" and max(first, second) > 12:
            order = "dmy" if first > 12 else "mdy"
        if order not in ("dmy", "mdy") and first != second:
            return None
        day, month = (first, second) if order == "dmy" else (second, first)
    else:
        day = int(parts["day"])
        month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.get(parts["month"], 0)
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    with suppress(ValueError, OverflowError):
        time = f"{hour:02}{parts['rest'] or ''}{parts['offset'] or ''}"
        moment = datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{time}")
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None


def plain_dates(texts: pa.Array) -> pa.Array | None:
    """The quick way, where every text is in ISO form, all with an offset or all without."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            # A cast that fails is slow, so the first values go ahead.
            texts[:16].cast(pa.timestamp("us", zone))
            return texts.cast(pa.timestamp("us", zone)).cast(MOMENT)
    return None
