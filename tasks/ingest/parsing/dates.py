"""Dates and times of day as people and programs write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

MOMENT = pa.timestamp("us")
TIME_OF_DAY = pa.time64("us")
# A year of two digits falls in the hundred years from this one, unless the job says otherwise.
YEARS_FROM = 1940

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
# Hours from UTC. Names that several zones share, such as CST, IST and BST, are left out.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
_ZONES |= {"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10}
_ZONES |= {"sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
)
# A name after an offset only repeats it: +0100 CET, GMT+0100 (Central European Time), +01:00[Europe/Paris].
_ZONE = (
    r"(?: ?(?:z|utc|gmt)? ?(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?: [a-z]+| \(.*\)|\[.*\])?"
    r"| ?(?P<zone>[a-z]+(?:/[-\w]+)*))?"
)
_TIME = rf"(?:(?:[t:]|,? | at ){_CLOCK}{_ZONE})?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_FORMS = [
    _WEEKDAY + form
    for form in (
        rf"(?P<year>\d{{4}})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?{_TIME}",
        rf"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d){_TIME}",
        # 1.2.10 is a version, so points need the year in full or two digits throughout.
        rf"(?P<day>\d\d(?=\.\d\d\.)|\d\d?(?=\. ?\d\d?\. ?\d{{4}}))\. ?(?P<month>\d\d?)\. ?{_YEAR}{_TIME}",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}{_TIME}",
        rf"{_DAY}\.?[- /]?(?P<month>[a-z]+)\.?,?[- /]?{_YEAR}{_TIME}",
        rf"(?P<month>[a-z]+)\.? {_DAY},? {_YEAR}{_TIME}",
        # As C and Java print it: Mon Mar 2 09:15:00 CET 2026.
        rf"(?P<month>[a-z]+) {_DAY}{_TIME} (?P<year>\d{{4}})",
        r"(?P<year>\d{4})[-/年](?P<month>\d\d|\d(?=月))月?",
        r"(?P<month>\d\d?(?=/)|[a-z]+)\.?[- /](?P<year>\d{4})",
    )
]
MONTH = r"^(\d{4}[-/年]\d\d?月?|\w+\.?[- /]\d{4})$"
_SHORT_DATE = r"^(?P<first>\d\d)(?P<mark>[-/.])(?P<second>\d\d?)[-/.](?P<last>\d\d?)(?:$|[ T,])"
# Programs write an offset with seconds before it, or after a T. This may be one too, or else a second time of day.
SPAN = r" (?P<start>\d\d?)[:.h]\d\d-(?P<end>\d\d?)(?:[:.h]\d\d)?$"


@cache
def _compiled_forms() -> list[re.Pattern[str]]:
    return [re.compile(form, re.IGNORECASE) for form in _FORMS]


def parse_date(text: str, order: str | None, years_from: int = YEARS_FROM) -> datetime | None:
    """The moment, in UTC if the text names an offset or a zone. A month stands for its first day.

    `order` says whether 03/04/2026 is `dmy` or `mdy`. `either` reads such a date only where one order is impossible,
    and None only where both give the same day. With `ymd`, a year of two digits comes first.
    """
    text = " ".join(text.split())
    if (order == "ymd" or text[:2] > "31") and re.match(_SHORT_DATE, text):
        text = f"{_in_full(text[:2], years_from)}{text[2:]}"
    found = next(filter(None, (form.fullmatch(text) for form in _compiled_forms())), None)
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
        day = int(parts.get("day", 1))
        month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.get(parts["month"].lower(), 0)
    with suppress(ValueError, OverflowError, KeyError, OSError):
        moment = datetime(_in_full(parts["year"], years_from), month, day)
        if parts.get("hour"):
            moment += _since_midnight(parts)
            if zone := _zone(parts):
                return moment.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
        return moment
    return None


def _in_full(year: str, years_from: int) -> int:
    return years_from + (int(year) - years_from) % 100 if len(year) == 2 else int(year)


def parse_time(text: str) -> int | None:
    """The microseconds since midnight of a time of day, such as 9:30, 9 pm or 24:00."""
    found = re.fullmatch(_CLOCK, " ".join(text.split()), re.IGNORECASE)
    with suppress(ValueError):
        # 9.30 alone is a number.
        if found and (found["half"] or not re.fullmatch(r"[\d.]+", text)):
            return _since_midnight(found.groupdict()) // timedelta(microseconds=1)
    return None


def _since_midnight(parts: dict[str, str]) -> timedelta:
    hour, minute, seconds = int(parts["hour"]), int(parts["minute"] or 0), (parts["seconds"] or "0").replace(",", ".")
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    time = timedelta(hours=hour, minutes=minute, seconds=float(seconds[:9]))
    if minute > 59 or float(seconds) >= 61 or time > timedelta(days=1):
        raise ValueError("there is no such time of day")
    return time


def _zone(parts: dict[str, str]) -> tzinfo | None:
    if parts["sign"]:
        offset = timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        if offset > timedelta(hours=12 if parts["sign"] == "-" else 14):
            raise ValueError("no zone lies so far off")
        return timezone(-offset if parts["sign"] == "-" else offset)
    if name := parts["zone"]:
        return ZoneInfo(name) if "/" in name else timezone(timedelta(hours=_ZONES[name.lower()]))
    return None


class DateDoubts:
    """What a column's dates leave in doubt, though each can be read."""

    def __init__(self) -> None:
        self.years: set[int] = set()
        self.dates: set[tuple[str, ...]] = set()
        """Those of the dates with two-digit years."""
        self.may_be_spans: bool | None = None
        """True if each ends as 09:00-11:30 does, in what could be the end of a few hours as well as an offset."""

    def note(self, texts: pa.Array, values: pa.Array) -> None:
        short = pc.invert(pc.match_substring_regex(texts, r"\d{4}"))
        self.years.update(pc.year(values.filter(short).drop_null()).unique().to_pylist())
        dates = pc.extract_regex(texts.filter(short).unique(), _SHORT_DATE).drop_null()
        self.dates.update(zip(*(part.to_pylist() for part in dates.flatten()), strict=True))
        if self.may_be_spans is not False and values.null_count < len(values):
            self.may_be_spans = all(_may_be_span(text.as_py()) for text in texts.filter(values.is_valid()))

    def year_may_come_first(self) -> bool:
        """True if the dates fit `ymd`, and their first numbers vary too little to be plainly days or months."""
        firsts, seconds, lasts = ([int(date[place]) for date in self.dates] for place in (0, 2, 3))
        if not self.dates or max(seconds) > 12 or not all(0 < last <= 31 for last in lasts):
            return False
        # With hyphens, the year comes first more often.
        doubtful = (max(lasts) - min(lasts)) * (2 if any("-" in date for date in self.dates) else 1)
        return max(firsts) > 31 or max(firsts) - min(firsts) < min(doubtful, 25)

    def may_change_century(self) -> bool:
        """True if they would lie closer together in another hundred years, and programs disagree on some: 40 to 68."""
        years = sorted(self.years)
        widest_gap = max((later - earlier for earlier, later in pairwise(years)), default=0)
        return any(YEARS_FROM <= year <= 1968 for year in years) and widest_gap > years[0] + 100 - years[-1]


def _may_be_span(text: str) -> bool:
    found = re.search(SPAN, text)
    # An offset's hours have two digits, so 9:00-5:00 is a working day.
    return found is not None and (len(found["end"]) == 1 or (int(found["end"]) - int(found["start"])) % 24 <= 12)


def plain_dates(texts: pa.Array) -> pa.Array | None:
    """The quick way, where every text is in ISO form, all with an offset or all without."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            # A cast that fails is slow, so the first values go ahead.
            texts[:16].cast(pa.timestamp("us", zone))
            return texts.cast(pa.timestamp("us", zone)).cast(MOMENT)
    return None
