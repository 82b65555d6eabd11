"""Expands local path patterns, and recognises a DuckDB file."""

import glob


def is_database(start: bytes) -> bool:
    """From a file's first 12 bytes or more."""
    return start[8:12] == b"DUCK"


def matching(pattern: str) -> list[str]:
    """The local paths that it names. A bracket in it is only a bracket."""
    return glob.glob(pattern.replace("[", "[[]"), recursive=True)  # noqa: PTH207
