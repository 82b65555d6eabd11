"""Lists, vectors and points, as databases, languages and array libraries print them."""

import ast
import re
import struct
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import from_json

from nearkin.tasks.ingest.cells import blanked, each_distinct, rewritten, trimmed

_LISTS = pa.list_(pa.string())
# What stands round a list's own brackets, as in array([1, 2], dtype=float32) and ARRAY[1, 2].
_WRAPPER = (
    r"(?is)^(?:[\w.]*(?:array|tensor|vector|set|list|index|keys)\(\s*([\[{].*[\]}])(?:,\s*\w+=.*)?\)"
    r"|array(\[.*?\])(?:::.*)?|<\w+Array>\s*(\[.*\])\s*Length: .*)$"
)
# R's c(a, b) and Spark's WrappedArray(a, b), and the empty set(), list() and character(0).
_CALL = (
    r"(?s)^(?:(?:c|\w*(?:Array|Seq|Buffer|List|Set|Vector)|list|(?:frozen)?set)\((.*)\)|(?:character|numeric)\(0\))$"
)
# "[HD] film [2019]" and "(none listed)" are no lists, so inner brackets need quoted items, and round ones a comma.
_LIST = (
    r"""(?s)^(\[[^\[\]]*\]|\{[^{}]*\}|"""
    r"""\[\s*(np\.str_\(|[ub])?['"{].*\]|\{['"].*\}|\{([^{}"]|"([^"\\]|\\.)*")*\}|\((u?['"].*['"],?|[^()]*,[^()]*)?\))$"""
)
_ITEM = re.compile(
    r"""\s*(?:(?:[ub]|np\.str_\()?(?P<quoted>"(?:[^"\\]|\\.|"")*"|'(?:[^'\\]|\\.|'')*')\)?(?=[\s,]|$)"""
    r"|(?P<bare>[^,]+))\s*,?",
    re.DOTALL,
)
# A list with dots in place of items, or one that is never closed.
CUT_SHORT = (
    r"""[,;|\[]\s*(\.\.\.|…)\s*([,;\]})]|$|\d+ more)|^[\w.(]*\[(.*['"\d])\s+(\.\.\.|…)\s+['"\d]"""
    r"""|^(\[|\{|c\()(['"][^\]})]*|[^\]})]*(\.\.\.|…))$"""
)
NESTED = r"""(?s)^\[\s*\[(\s*['"].*|[^\[\]]*(\]\s*,?\s*\[[^\[\]]*)+)\]\s*\]$|^\{\{.*\},\{.*\}\}$"""
"""A list of lists, but no [[wiki link]]."""
_NOTHING = {"NULL", "null", "None", "nan", "NA"}
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|[ntr])|\\(.)", re.DOTALL)


def _unwrapped(texts: pa.Array) -> pa.Array:
    if not pc.match_substring_regex(texts, r"^[\w.]+[(\[]|^<\w+Array>").true_count:
        return texts
    return rewritten(texts, (_WRAPPER, r"\1\2\3"), (_CALL, r"[\1]"))


def split_lists(texts: pa.Array, separator: str) -> pa.Array:
    r"""Each text's items: those of a printed list, or else its parts. `\,` is a separator inside an item."""
    parts = pc.split_pattern(texts, separator)
    if pc.match_substring(texts, escaped := "\\" + separator).true_count:
        between = re.compile(rf"(?<!\\){re.escape(separator)}")
        parts = each_distinct(texts, lambda text: [p.replace(escaped, separator) for p in between.split(text)], _LISTS)
    lists = printed_lists(texts, separator)
    return parts if lists.null_count == len(lists) else pc.coalesce(lists, parts)


def printed_lists(texts: pa.Array, separator: str = ",") -> pa.Array:
    """The items of each text such as `['a', 'b']`, `{a,"b c"}` or `c("a")`, and null for any other text."""
    texts = _unwrapped(texts)
    lists = blanked(texts, pc.invert(pc.match_substring_regex(texts, _LIST)))
    return each_distinct(lists, lambda text: _items(text, separator), _LISTS)


def _items(text: str, separator: str) -> list[str]:
    inside = text[1:-1].strip()
    # Python would join NumPy's ['a' 'b'] into one item, so it reads only lists of records.
    for parse in (from_json, ast.literal_eval) if inside.startswith("{") else (from_json,):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return [str(item) for item in parse(f"[{inside}]") if item is not None]
    inside = re.sub(r"np\.(?:u?int|float)\d+\(([^)]*)\)", r"\1", inside)
    if re.fullmatch(r"[-\d.\s]+", inside):
        return inside.split()
    items = []
    for quoted, bare in _ITEM.findall(inside):
        if quoted:
            items.append(_ESCAPE.sub(_unescaped, quoted[1:-1].replace(quoted[0] * 2, quoted[0])))
        elif bare.strip() not in _NOTHING:
            items += bare.strip().split(separator)
    return items


def _unescaped(escape: re.Match[str]) -> str:
    return escape[2] or escape[0].encode().decode("unicode_escape").encode(errors="replace").decode()


def vector_parts(texts: pa.Array) -> pa.Array:
    """The numbers of each text such as `[1, 2]`, `{1,2}` or `array([1. 2.])`, still as text.

    Null where a bracket is left open, as in a cell that was cut short, or where nothing stands between two commas.
    """
    texts = _unwrapped(texts)
    if pc.match_substring_regex(texts, r"^.np\.").true_count:
        texts = rewritten(texts, (r"np\.\w+\(([^)]*)\)", r"\1"))
    opened, closed = pc.ascii_ltrim(texts, "[({ "), pc.ascii_rtrim(texts, "])} ")
    sizes = pc.binary_length(texts)
    unmatched = pc.xor(pc.less(pc.binary_length(opened), sizes), pc.less(pc.binary_length(closed), sizes))
    # 0,5 0,25 has decimal commas, and is not four numbers. (1, 2] is a range.
    uneven = pc.match_substring_regex(texts, r",\s*,|\d,\d+\s+-?\d|^\([^\[]*\]$|^\[[^(]*\)$")
    inside = trimmed(blanked(pc.ascii_rtrim(opened, "])} ,"), pc.or_(unmatched, uneven)))
    return pc.ascii_split_whitespace(pc.replace_substring(inside, ",", " "))


_NUMBER = r"""['"]?([-+]?[\d.]+(?:e[-+]?\d+)?)['"]?"""
_LATITUDE, _LONGITUDE = (
    rf"""\b{name}['"]?\s*[:=]\s*{_NUMBER}""" for name in ("lat(?:itude)?", "l(?:on|ng|ongitude|ong)")
)
_POINT_FORMS = (
    (r"""(['"]-?\d+),(\d+['"])""", r"\1.\2"),
    (rf"(?i)^(?:srid=4326;|<)?point ?z?m? ?\(\s*{_NUMBER}\s+{_NUMBER}[-\d.\s]*\)>?$", r"\2 \1"),
    (rf"""(?is)^\{{.*coordinates['"]:\s*[\[(]\s*{_NUMBER},\s*{_NUMBER}[-\d.,\s]*[\])].*$""", r"\2 \1"),
    (rf"(?is)^.*{_LATITUDE}.*{_LONGITUDE}.*$", r"\1 \2"),
    (rf"(?is)^.*{_LONGITUDE}.*{_LATITUDE}.*$", r"\2 \1"),
    (r"^(\(?)([\d.]+)°? ?(?:N|(S))[,; ]+([\d.]+)°? ?(?:E|(W))(\)?)$", r"\1\3\2 \5\4\6"),
    (r"\b[SW](\d)", r"-\1"),
    (r"^(\(?-?\d+),(\d+)(?:; *|,? +)(-?\d+),(\d+\)?)$", r"\1.\2 \3.\4"),
    (r"^geo:|[;°]", " "),
)
# A point in little-endian well-known binary, bare or with PostGIS's number for WGS 84.
_BINARY_POINT = r"(?i)^01(01000000|01000020e6100000)[0-9a-f]{32}$"


def plain_points(texts: pa.Array) -> pa.Array:
    """Rewrites each point as its latitude and longitude. WKT, WKB and GeoJSON have them the other way round."""
    binary = blanked(texts, pc.invert(pc.match_substring_regex(texts, _BINARY_POINT)))
    if binary.null_count < len(binary):
        decoded = each_distinct(
            binary, lambda text: "{1} {0}".format(*struct.unpack("<dd", bytes.fromhex(text[-32:]))), pa.string()
        )
        texts = pc.coalesce(decoded, texts)
    if pc.match_substring_regex(texts, r"[^-+\d.,()\[\] ]|,.*,").true_count:
        return rewritten(texts, *_POINT_FORMS)
    return texts
