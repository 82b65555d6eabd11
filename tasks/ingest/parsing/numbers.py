"""Numbers as people write them."""

import re
from contextlib import suppress
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.tasks.ingest.cells import each_distinct

_SPACES = " \u00a0\u202f\u2009"
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("￥"): ord("¥")}
_CURRENCY = r"[A-Z]{0,2}[$¢£¥₠-₿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč"
# Excel's accounting formats write −5 as $(5), and 0 as $- or - €.
_ACCOUNTING = (rf"^({_CURRENCY}) *\(", r"(\1"), (rf"^({_CURRENCY}) *-$|^- *({_CURRENCY})$", r"\1\g<2>0")
# A bare m may be metres or millions.
_MEASURES = "g|mg|kg|lb|oz|mm|cm|km|ml|KB|MB|GB|TB|Hz|kHz|MHz|GHz|W|kW|Wh|kWh|mAh|min|hours|°C|°F"
_SPELLINGS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "PLN": "zł", "CZK": "Kč"}
_SPELLINGS |= {"kr.": "kr", "lbs": "lb", "kgs": "kg", "mins": "min", "minutes": "min"}
_SPELLINGS |= {"hour": "hours", "hrs": "hours", "hr": "hours"}
_SPELLINGS |= {measure.lower(): measure for measure in _MEASURES.split("|")}
MEASURE = f"(?i:{_MEASURES}|lbs|kgs|mins|minutes|hour|hrs?)"
# The units of amounts of time, which are read as seconds. 3:45 may be minutes and seconds, so it mixes with no other.
SECONDS, CLOCK = "seconds", "h:mm"
# Beside 12% or 1:30, a bare 12 could be in any unit.
SIGNED = ("%", SECONDS, CLOCK)
# As in DuckDB, a month has 30 days.
_DAYS, _SECONDS = {"years": 360, "months": 30, "weeks": 7, "days": 1}, {"hours": 3600, "minutes": 60, "seconds": 1}
_DURATIONS = [
    re.compile(form)
    for form in (
        # Python's, pandas' and PostgreSQL's. The sign before a time belongs to that time alone.
        r"(?:(?P<years>-?\d+) years? ?)?(?:(?P<months>[-+]?\d+) mons? ?)?"
        r"(?:(?P<days>[-+]?\d+) days?,? ?)?"
        r"(?:(?P<sign>[-+])?(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?))?",
        r"(?P<minus>-)?P(?=.*\d)(?:(?P<weeks>\d+)W)?(?:(?P<days>\d+)D)?"
        r"(?:T(?:(?P<hours>\d+)H)?(?:(?P<minutes>\d+)M)?(?:(?P<seconds>\d+(?:\.\d+)?)S)?)?",
        r"(?P<hours>\d+):(?P<minutes>[0-5]\d)",
    )
]


@cache
def _pattern(decimal: str | None) -> re.Pattern[str]:
    grouping = {".": ",", ",": ".", None: ""}[decimal] + _SPACES + "'’"
    fraction = rf"(?:[{decimal}](?P<fraction>\d*))?" if decimal else "(?P<fraction>)"
    return re.compile(
        rf"(?P<open>\()?(?P<sign>[-−–+])?(?:(?P<before>{_CURRENCY})\s*)?(?P<late_sign>[-−–])?"
        # Groups of two before the last three are India's: 12,34,567.
        rf"(?P<whole>[1-9]\d{{0,2}}(?P<mark>[{grouping}])(?:(?:\d{{3}}(?P=mark))*|(?:\d\d(?P=mark))*)\d{{3}}|\d*)"
        rf"{fraction}(?P<power>[eE][-+]?\d+)?(?:\s*(?P<after>%|{_CURRENCY}|{MEASURE}))?(?(open)\)|(?P<last_sign>-)?)"
    )


def parse_number(text: str, decimal: str | None) -> tuple[float, str] | None:
    """The number and its unit, such as $, % or kg. With no `decimal`, the text may hold neither point nor comma."""
    text = text if text.isascii() else text.translate(_NARROW)
    for rule in _ACCOUNTING if "(" in text or "-" in text else ():
        text = re.sub(*rule, text)
    found = _pattern(decimal).fullmatch(text)
    if not found or not (found["whole"] or found["fraction"]) or (found["before"] and found["after"]):
        return _duration(text) if re.search(":|P| day| mon| year", text) else None
    signs = [sign for sign in found.group("open", "sign", "late_sign", "last_sign") if sign]
    if len(signs) > 1:
        return None
    whole = found["whole"].replace(found["mark"], "") if found["mark"] else found["whole"]
    size = float(f"{whole or 0}.{found['fraction'] or 0}{found['power'] or ''}")
    unit = found["before"] or found["after"] or ""
    return -size if signs and signs != ["+"] else size, _SPELLINGS.get(unit) or _SPELLINGS.get(unit.lower(), unit)


def _duration(text: str) -> tuple[float, str] | None:
    """Such as 1:30:00, 2 days, 1 mon 3 days 01:30:00, PT1H30M or 1:30."""
    found = next(filter(None, (form.fullmatch(text) for form in _DURATIONS)), None)
    if not found:
        return None
    parts = found.groupdict()
    days, time = (sum(float(parts.get(name) or 0) * size for name, size in own.items()) for own in (_DAYS, _SECONDS))
    seconds = days * 86_400 + (-time if parts.get("sign") == "-" else time)
    return -seconds if parts.get("minus") else seconds, SECONDS if "seconds" in parts else CLOCK


def number_in(text: str, decimal: str | None, unit: str | None) -> float | None:
    """The number, if its sign fits a column in `unit`: $5 and €5 don't compare, nor do 12% and 0.12."""
    parsed = parse_number(text, decimal)
    if parsed is None:
        return None
    number, its_unit = parsed
    if unit is None:
        # 500 g says nothing of a column whose unit is not known.
        return None if re.fullmatch(MEASURE, its_unit) else number
    fits = its_unit == unit or (not its_unit and (unit not in SIGNED or number == 0))
    return number if fits else None


def signed_degrees(texts: pa.Array, hemispheres: str) -> pa.Array:
    """Rewrites 10.5° W, W 10.5 and 10°30'W as -10.5. `hemispheres` is NS or EW."""
    side, part = f"([{hemispheres}]?)", r"(\d+(?:\.\d+)?)"
    form = re.compile(rf"""{side} ?([\d.,]+) ?(?:[°º] ?(?:{part}['′’] ?(?:{part}(?:["″”]|''))?)?)? ?{side}""", re.I)

    def signed(text: str) -> str:
        before, degrees, minutes, seconds, after = found.groups() if (found := form.fullmatch(text)) else [""] * 5
        if not found or (minutes and not degrees.isdigit()):
            return text
        size = f"{int(degrees) + float(minutes) / 60 + float(seconds or 0) / 3600:.7f}" if minutes else degrees
        return "-" * ((before or after).upper() == hemispheres[1]) + size

    is_plain = not pc.match_substring_regex(texts, f"(?i)[{hemispheres}°º]").true_count
    return texts if is_plain else each_distinct(texts, signed, pa.string())


def plain_numbers(texts: pa.Array, decimal: str | None) -> pa.Array | None:
    """The quick way, where every text is a bare number."""
    if decimal != "." and pc.any(pc.match_substring(texts, ".")).as_py():
        return None
    with suppress(pa.ArrowInvalid):
        return (pc.replace_substring(texts, ",", ".") if decimal == "," else texts).cast(pa.float64())
    return None


def whole_numbers(texts: pa.Array) -> pa.Array | None:
    """The texts as integers, where each is spelled as its integer is: 007 and +44 are not."""
    with suppress(pa.ArrowInvalid):
        numbers = texts.cast(pa.int64())
        if numbers.cast(pa.string()).equals(texts):
            return numbers
    return None
