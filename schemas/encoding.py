"""Finds the encoding of a table or a job file, and recognises text that a wrong one has garbled."""

import codecs
import re
from contextlib import suppress

# Unicode, and the code pages in which Windows saves text.
_CANDIDATES = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256"
_CANDIDATES += " cp932 cp949 gb18030"
_TELLING_LINES = 500
# What a wrong code page makes of a word, and no language writes.
_MISREAD = (
    r"(?<!\w)Ł\d|ń[aeiou]|ŕ\b|[˝˛ˇ˘˙]",  # £5, España, città and m², as Central European
    r"[a-z][³¹¿][a-z]|£ó|[³¿À-ÿ]{5}",  # Wrocław, Łódź and Москва, as Western
    r"[a-z]{2}[\u0370-\u06ff]",  # caffè, as Greek, Cyrillic, Hebrew or Arabic
    r"[a-z][ŠŚŤŽŹŒŸ‚ƒ‡ˆ‰˜][a-z]",  # Genève from a Mac or from DOS
)


def detect_encoding(content: bytes) -> str:
    """Python's name for the encoding, such as `utf-8` or `cp1251`."""
    if b"\0" not in content:
        if content.isascii():
            return "utf-8"
        # chardet knows languages and not tables, so it is shown the words of the lines that can tell, each once.
        lines = [line for line in content.splitlines() if not line.isascii()][:_TELLING_LINES]
        words = dict.fromkeys(re.split(rb'[,;"\s]+', b" ".join(lines)))
        content = b"".join(word + b" " for word in words if re.search(rb"[A-Za-z\x80-\xff]", word))
    import chardet

    found = chardet.detect(content, include_encodings=_CANDIDATES.split())["encoding"]
    return codecs.lookup(found or "utf-8").name.removesuffix("-sig")


def is_garbled(text: str, encoding: str) -> bool:
    """True for text that this code page has made of UTF-8, or of another code page."""
    with suppress(UnicodeError):
        meant = text.encode(encoding).decode()
        # A few capitals, or a few letters of another script, can be valid UTF-8 by chance.
        return meant != text and bool(re.search(r"[a-z\d]|[^ -~]{4}", meant, re.ASCII))
    return bool(re.search("|".join(_MISREAD), text))
