"""Small operations on Arrow columns."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.tasks.common.arrays import whole

_PADDING = " \t\r\n\0\u00a0\u2009\u202f\u200b\u3000\ufeff"
# The bytes that a padded value can begin and end with.
_BEGINS, _ENDS = (np.isin(np.arange(256), [pad.encode()[end] for pad in _PADDING]) for end in (0, -1))
_INFINITE = [(r"^<value out of range: (-?)\d+>", r"\1infinity")]


def is_list(of: pa.DataType) -> bool:
    return isinstance(of, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and not pa.types.is_map(of)


def is_number(of: pa.DataType) -> bool:
    return bool(pa.types.is_integer(of) or pa.types.is_floating(of) or pa.types.is_decimal(of))


def is_date(of: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(of) or pa.types.is_date(of))


def plain(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One array, with no dictionary, and with text as `string` whichever of Arrow's text types it had."""
    values = whole(values)
    if pa.types.is_dictionary(values.type):
        return plain(values.dictionary).take(values.indices)
    if values.type in (pa.large_string(), pa.string_view(), pa.null()):
        return values.cast(pa.string())
    if values.type == pa.float16():
        return each_distinct(values.cast(pa.float32()), lambda half: float(str(np.float16(half))), pa.float32())
    return values


def blanked(values: pa.Array, where: pa.Array) -> pa.Array:
    """The values, with null where `where` is true."""
    if not where.true_count:
        return values
    return pc.if_else(where.fill_null(False), pa.nulls(1, values.type)[0], values)


def offsets(texts: pa.Array) -> np.ndarray:
    """Where each text begins in the array's bytes, and where the last ends."""
    if not len(texts):
        return np.zeros(1, np.int32)
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, texts.offset * 4)


def trimmed(texts: pa.Array) -> pa.Array:
    """Without spaces at either end, and null where nothing is left."""
    if _may_be_padded(texts):
        texts = pc.utf8_trim(texts, _PADDING)
    empty = np.diff(offsets(texts)) == 0
    return blanked(texts, pa.array(empty)) if empty.any() else texts


def _may_be_padded(texts: pa.Array) -> bool:
    """Looking at the bytes is far quicker than trimming, which few columns need."""
    bounds, content = offsets(texts), np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    # As signed bytes, both spaces and all that is not ASCII are small.
    if content[bounds[0] : bounds[-1]].view(np.int8).min(initial=127) > ord(" "):
        return False
    first, last = content.take(bounds[:-1], mode="clip"), content.take(bounds[1:] - 1, mode="clip")
    return bool(_BEGINS.take(first).any() or _ENDS.take(last).any())


def may_begin_with(texts: pa.Array, letters: bytes) -> bool:
    """False if no text begins with one of these ASCII letters. It is far quicker than a regular expression."""
    first = np.frombuffer(texts.buffers()[2] or b" ", np.uint8).take(offsets(texts)[:-1], mode="clip")
    return any((first == letter).any() for letter in letters)


def each_distinct(values: pa.Array, convert: Callable[[Any], object], to: pa.DataType) -> pa.Array:
    """Calls `convert` once for each distinct value that is not null."""
    coded = values.dictionary_encode()
    return pa.array([convert(value) for value in coded.dictionary.to_pylist()], to).take(coded.indices)


def rewritten(texts: pa.Array, *rules: tuple[str, str]) -> pa.Array:
    """The texts after each regular expression in turn has been replaced."""
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def spelled(values: pa.Array) -> pa.Array:
    """Values of any type as text: 7.0 is 7, and midnight goes unsaid. A list or a record has no text."""
    of = values.type
    if of == pa.string():
        return values
    if pa.types.is_nested(of):
        return pa.nulls(len(values), pa.string())
    if pa.types.is_floating(of):
        integral = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
        digits = blanked(values, pc.invert(integral)).cast(pa.int64(), safe=False).cast(pa.string())
        return blanked(pc.coalesce(digits, values.cast(pa.string())), pc.is_nan(values))
    if is_date(of):
        return rewritten(values.cast(pa.string()), (r"( 00:00:00(\.0+)?|\.0+)$", ""), *_INFINITE)
    if pa.types.is_decimal(of):
        texts = values.cast(pa.string())
        if pc.match_substring(texts, "E").true_count:  # Arrow writes a zero with ten places as 0E-10.
            texts = each_distinct(texts, lambda text: format(Decimal(text), "f"), pa.string())
        return rewritten(texts, (r"\.0+$|(\.\d*[1-9])0+$", r"\1"))
    if pa.types.is_time(of):
        return rewritten(values.cast(pa.string()), (r"\.0+$", ""), ("^<value out of range: 864.*", "24:00:00"))
    if not isinstance(of, pa.BaseExtensionType) and not pa.types.is_duration(of):
        with suppress(pa.ArrowException):
            return values.cast(pa.string())
    cells = values.to_pylist()
    return pa.array([c.hex() if isinstance(c, bytes) else None if c is None else str(c) for c in cells], pa.string())
