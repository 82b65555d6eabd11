"""Turns bytes into text."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input

HEAD_BYTES = 2**20
# The first that fits is taken. A table has too few words to tell other code pages from the last.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_REMEDY = "Save it as UTF-8, or add its encoding beside its path in the job, such as `encoding: cp1252`."


def find_encoding(start: bytes, spec: Input, label: str) -> str:
    """The encoding of a file that begins with these bytes."""
    from charset_normalizer import from_bytes

    name = spec.encoding
    if not name:
        # The last character may be cut in two.
        start = start[: start.rfind(b"\n") + 1 or None] if len(start) == HEAD_BYTES and b"\0" not in start else start
        found = from_bytes(start, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        # Valid Unicode is no accident, however odd it looks, but nearly any bytes are valid in a code page.
        sensible = [match for match in found if match.encoding != "cp1252" or match.chaos < 0.7]
        name = min(
            (name for match in sensible for name in match.could_be_from_charset), key=_ENCODINGS.index, default=""
        )
    if not name:
        raise JobError(f"{label} is not text in UTF-8, UTF-16 or Windows' Western encoding. {_REMEDY}")
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


@contextmanager
def decoding(label: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            near = f" near {error.object[max(error.start - 20, 0) : error.end + 10].decode(encoding, 'replace')!r}"
        raise JobError(f"{label} is not valid {encoding.removesuffix('-sig')}{near}. {_REMEDY}") from None
