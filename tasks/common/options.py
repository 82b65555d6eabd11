"""How a run does its work. None of this changes its result."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from nearkin.schemas.errors import JobError
from nearkin.tasks.common import machine

Engine = Literal["auto", "sql", "index"]
MAX_THREADS = 1024
LEAST_MEMORY = 100 * 10**6


@dataclass(frozen=True)
class Options:
    engine: Engine = "auto"
    threads: int = field(default_factory=machine.cores)
    memory: int = field(default_factory=machine.default_memory)
    """Bytes for the whole process."""
    partition_rows: int | None = None
    """Source rows in a partition. Default: as many as suit the job and the memory."""
    wait: float = 30
    """Seconds to wait for a client that holds the result for writing."""


def given(**values: Any) -> Options:
    """Options as a user gives them: None for a default, and `memory` in bytes or as text such as "2GB"."""
    values = {name: value for name, value in values.items() if value is not None}
    if isinstance(values.get("memory"), str):
        values["memory"] = machine.parse_size(values["memory"])
    options = Options(**values)
    rules = {
        "engine must be auto, sql or index.": options.engine in get_args(Engine),
        f"threads must be from 1 to {MAX_THREADS:,}.": 1 <= options.threads <= MAX_THREADS,
        "memory must be a size of 100MB or more, such as 2GB.": options.memory >= LEAST_MEMORY,
        "partition_rows must be 1 or more.": options.partition_rows is None or options.partition_rows >= 1,
        "wait must be 0 seconds or more.": options.wait >= 0,
    }
    if faults := [rule for rule, met in rules.items() if not met]:
        raise JobError(*faults)
    return options
