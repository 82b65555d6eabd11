"""The errors that users can mend. This module imports nothing."""


class Fault(str):
    """A fault's message, which may quote the user's data, and an `outline` of counts, column names and row numbers."""

    outline: str

    def __new__(cls, message: str, outline: str = "") -> "Fault":
        fault = super().__new__(cls, message)
        fault.outline = outline
        return fault


class JobError(Exception):
    """Faults in a job or its data. Each says where, what and how to mend it."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    @classmethod
    def without_data(cls, message: str) -> "JobError":
        """For a message that quotes no data, and so is its own outline."""
        return cls(Fault(message, message))

    def __str__(self) -> str:
        return "\n\n".join(self.faults)


class RunError(Exception):
    """Something outside the job stopped the work, such as a client that holds the result."""


class Faults:
    """Gathers the faults of several checks, so that one message lists them all.

    Each `with faults:` block keeps the JobError that it raises. `raise_any` then raises them as one.
    """

    def __init__(self) -> None:
        self.found: list[str] = []

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, JobError):
            self.found += error.faults
        return isinstance(error, JobError)

    def raise_any(self) -> None:
        if self.found:
            raise JobError(*dict.fromkeys(self.found))
