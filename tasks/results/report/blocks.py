"""Keeps a report's rows as compressed blocks of JSON. The page unpacks only the blocks that it shows."""

import base64
import json
import zlib
from collections.abc import Iterator

BLOCK_ROWS = 256
"""Rows in a block of values or of lists."""


def block_ranges(rows: int) -> Iterator[tuple[int, int, int]]:
    """Each block's number, first row and the row after its last."""
    for number, start in enumerate(range(0, rows, BLOCK_ROWS)):
        yield number, start, min(start + BLOCK_ROWS, rows)


def packed(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()
