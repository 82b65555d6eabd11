"""The warnings of reading."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("nearkin.ingest")


@contextmanager
def each_warning_once() -> Iterator[None]:
    """For work that may read a table more than once, as guessing a job does."""
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        is_first = record.getMessage() not in seen
        seen.add(record.getMessage())
        return is_first

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
