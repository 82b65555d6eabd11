"""Expands local path patterns, and recognises a database file without disturbing its locks."""

import glob
import os
from contextlib import suppress
from pathlib import Path


def is_database(start: bytes) -> bool:
    """True for the first bytes of a DuckDB file."""
    return start[8:12] == b"DUCK"


def holds_database(start: bytes) -> bool:
    """True for the first bytes of a DuckDB or SQLite file."""
    return is_database(start) or start.startswith(b"SQLite format 3")


def open_descriptor(path: Path) -> int | None:
    """A descriptor under which this process already has the file open."""
    wanted = path.stat()
    for entry in Path("/dev/fd").glob("*"):
        with suppress(OSError):
            if os.path.samestat(os.fstat(int(entry.name)), wanted):
                return int(entry.name)
    return None


def first_bytes(path: Path) -> bytes:
    """The 16 bytes that tell a file's type.

    Closing any descriptor of a file drops all of the process's locks on it, such as those of a DuckDB connection that
    the calling program holds. So a file that is already open is read through the descriptor that it has.
    """
    if (descriptor := open_descriptor(path)) is not None:
        with suppress(OSError):  # It is open for writing only, or has just been closed.
            return os.pread(descriptor, 16, 0)
    with path.open("rb") as file:
        return file.read(16)


def matching(pattern: str, root: Path | None = None) -> list[str]:
    """The local paths that the pattern names, from `root` if it is relative."""
    return glob.glob(literal_brackets(pattern), root_dir=root, recursive=True)  # noqa: PTH207


def literal_brackets(pattern: str) -> str:
    """The pattern for a glob function, in which only `*` and `?` are special."""
    return pattern.replace("[", "[[]")
