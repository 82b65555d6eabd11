"""Keeps the user's data from a Prefect server that nearkin did not start.

Prefect sends the server the text of every error that leaves a task or a flow. So an error that may quote a cell is
replaced by one that holds only counts, column names and row numbers, and carries the whole one as `withheld`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from nearkin.schemas.errors import JobError, RunError

_REMEDY = "`nearkin run JOB` shows the values in a terminal, and `send_samples: true` in the job shows them here."


def whole(error: BaseException) -> BaseException:
    """The error as it was before its values were withheld."""
    return getattr(error, "withheld", error)


@contextmanager
def values_withheld(*, unless: bool) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if unless or whole(error) is not error:
            raise
        # The errors that led to it are left out too, as they may quote data whatever its own text.
        raise _outline(error).with_traceback(error.__traceback__) from None


def _outline(error: Exception) -> Exception:
    if isinstance(error, RunError | OSError):  # These speak of files, processes and servers.
        return error
    if isinstance(error, JobError):
        outlines = [getattr(fault, "outline", "") for fault in error.faults]
        if outlines == list(error.faults):
            return error
        shown, hidden = list(filter(None, outlines)), outlines.count("")
        if hidden:
            shown.append(f"{hidden:,} fault{'s' * (hidden != 1)} in the job or its data cannot be told without values.")
        outline: Exception = JobError(*shown, _REMEDY)
    else:
        outline = RunError(f"The run stopped on a {type(error).__name__}, whose text may quote data. {_REMEDY}")
    outline.withheld = error  # type: ignore[attr-defined]
    return outline
