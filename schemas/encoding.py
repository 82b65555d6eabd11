"""Finds the encoding of a table or a job file."""

import codecs
import re
from contextlib import suppress

# Unicode, and the code pages in which Windows saves text.
_CANDIDATES = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256"
_CANDIDATES += " cp932 cp949 gb18030"


def detect_encoding(content: bytes) -> str:
    """Python's name for the encoding, such as `utf-8` or `cp1251`."""
    # Lines of ASCII are the same in every code page, and many of them would drown the few that tell.
    if b"\0" not in content:
        if content.isascii():
            return "utf-8"
        content = b"".join(line for line in content.splitlines(keepends=True) if not line.isascii())
    import chardet

    found = chardet.detect(content, include_encodings=_CANDIDATES.split())["encoding"]
    return codecs.lookup(found or "utf-8").name.removesuffix("-sig")


def is_garbled(text: str, encoding: str) -> bool:
    """True for UTF-8 that was read in a code page, and for a pound sign that was read in the Central European one."""
    with suppress(UnicodeError):
        meant = text.encode(encoding).decode()
        # A few capitals, or a few letters of another script, can be valid UTF-8 by chance.
        return meant != text and bool(re.search(r"[a-z\d]|[^ -~]{4}", meant, re.ASCII))
    return bool(re.search(r"(?<!\w)Ł\d", text))
