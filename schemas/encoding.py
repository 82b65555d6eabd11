"""Finds the encoding of a table or a job file, and recognises text that a wrong one has garbled."""

import codecs
import re
from contextlib import suppress
from itertools import islice

# Unicode, and the code pages in which Windows saves text.
_CANDIDATES = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256"
_CANDIDATES += " cp932 cp949 gb18030"
# No word has a capital or a sign inside it (Wroc³aw), two alphabets (caffи), or accents throughout (Ìîñêâà).
_NO_WORD = (
    r"(?V1)[a-z][[\p{Lu}\p{No}\p{Sk}\p{Lm}\p{Ps}]--[´\p{ASCII}]][a-z]"
    r"|[a-z]{2}[\p{Cyrillic}\p{Greek}\p{Hebrew}\p{Arabic}]|[\p{Latin}--\p{ASCII}]{5}"
)


def detect_encoding(content: bytes) -> str:
    """Python's name for the encoding that chardet finds, such as `utf-8` or `cp1251`."""
    if content.isascii() and b"\0" not in content:
        return "utf-8"
    import chardet

    found = chardet.detect(_words(content), include_encodings=_CANDIDATES.split())["encoding"]
    return codecs.lookup(found or "utf-8").name.removesuffix("-sig")


def _words(content: bytes) -> bytes:
    """chardet knows prose, so it is shown the words of the first lines and of those that are not ASCII, each once."""
    if b"\0" in content:  # UTF-16 and UTF-32 can't be split as bytes.
        return content
    lines = (line for number, line in enumerate(content.splitlines()) if number < 10 or not line.isascii())
    words = re.findall(rb'[A-Za-z\x80-\xff][^,;"\s]*', b" ".join(islice(lines, 500)))
    return b" ".join(dict.fromkeys(words)) + b" "


def is_garbled(text: str, encoding: str) -> bool:
    """True for text that this code page has made of UTF-8, or of another code page."""
    import regex

    with suppress(UnicodeError):
        meant = text.encode(encoding).decode()
        # A few capitals, or a few letters of another script, can be valid UTF-8 by chance.
        return meant != text and bool(re.search(r"[a-z0-9]|[^ -~]{4}|[\u3000-\ud7ff]{2}", meant))
    return bool(regex.search(_NO_WORD, text))
