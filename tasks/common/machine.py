"""The cores and memory that this process may use. A container's limits count, not its host's."""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for the process's control group and each one above it that sets a limit."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            try:
                words = " ".join((_GROUPS / controllers / folder / file).read_text() for file in files).split()
            except OSError:
                continue
            if words and all(word.isdigit() for word in words):
                yield [int(word) for word in words]


@cache
def cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([visible, *(math.ceil(quota / period) for quota, period in quotas)])


@cache
def default_memory() -> int:
    """Three quarters of the memory, which leaves room for Prefect's server and the system."""
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limits = [*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([installed, *(limit for [limit] in limits)]) * 3 // 4
