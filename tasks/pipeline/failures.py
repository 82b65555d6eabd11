"""Sorts failures into those that may pass and those that will not."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from nearkin.schemas.errors import RunError

_LASTING = (errno.EACCES, errno.EPERM, errno.EDQUOT, errno.EFBIG, errno.ENOSPC, errno.ENOTDIR, errno.EROFS)


class StorageError(OSError):
    """DuckDB could not write one of the run's own files, as on a full disk."""


def is_transient(error: object) -> bool:
    """True for a failure to read or write that may be gone a moment later."""
    lasting = isinstance(error, StorageError | PermissionError)
    return isinstance(error, OSError) and not lasting and error.errno not in _LASTING


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turns DuckDB's reports of Ctrl-C, and of a lack of memory or disk, into errors that need no traceback."""
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise RunError(f"The run needs more than --memory allows, or more disk. {str(error).splitlines()[0]}") from None
    except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise StorageError(str(error)) from None
    except RuntimeError as error:
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
