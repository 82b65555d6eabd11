"""Times calls and commands. Each benchmark module has a function `rows(folder)` that yields Rows."""

import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

DATA = Path(os.environ.get("NEARKIN_DATA", Path(__file__).parents[2] / "shared" / "data"))
NEARKIN = Path(sys.executable).with_name("nearkin")

# A child's peak counts the parent that forked it, so a small process in between does the measuring.
_METER = """
import psutil, resource, subprocess, sys, threading, time

def watch():
    while time.perf_counter() - start < float(sys.argv[1]) and child.memory_info().rss < float(sys.argv[2]):
        time.sleep(0.05)
    child.kill()

start, child = time.perf_counter(), psutil.Popen(sys.argv[3:], stdout=subprocess.DEVNULL)
threading.Thread(target=watch, daemon=True).start()
print(child.wait(), time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class OverCapError(RuntimeError):
    """A command was stopped for taking too much time or memory."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: int | None = None
    """The most memory that a command held, in bytes."""
    sample: int | None = None
    """How many sources were timed, where the time is scaled up from a sample."""

    def __str__(self) -> str:
        time = f"{figure(self.seconds * 1000)} ms" if self.seconds < 0.1 else f"{figure(self.seconds)} s"
        peak = f", {figure(self.peak / 1e9)} GB" if self.peak else ""
        return time + peak + (f" (from {self.sample:,})" if self.sample else "")


@dataclass(frozen=True)
class Row:
    """One comparison, measured side by side."""

    work: str
    ours: Cost
    peer: str = ""
    theirs: Cost | None = None
    _: KW_ONLY
    note: str = ""

    def cells(self) -> dict[str, str]:
        ratio = self.theirs.seconds / self.ours.seconds if self.theirs else None
        return {
            "work": self.work,
            "nearkin": str(self.ours),
            "peer": self.peer,
            "peer's time": str(self.theirs or ""),
            "speed-up": f"{figure(ratio)}×" if ratio else "",
            "note": self.note,
        }


def figure(number: float) -> str:
    return f"{number:,.{0 if number >= 20 else 1 if number >= 2 else 2}f}"


def call(function: Callable[[], object], repeats: int = 3, patience: float = 5) -> Cost:
    """The best of several calls. No further call starts after `patience` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return Cost(min(times))


def command(
    *words: object, repeats: int = 3, patience: float = 8, caps: tuple[float, float] = (math.inf, math.inf)
) -> Cost:
    """A whole process, from start to exit. It is stopped at either of its `caps`: seconds, and bytes."""
    costs: list[Cost] = []

    def run() -> None:
        done = subprocess.run([sys.executable, "-c", _METER, *map(str, [*caps, *words])], capture_output=True)
        code, seconds, kilobytes = done.stdout.split() or (1, 0, 0)
        if int(code):
            raise (OverCapError if int(code) == -signal.SIGKILL else RuntimeError)(done.stderr.decode())
        costs.append(Cost(float(seconds), int(kilobytes) * 1024))

    call(run, repeats, patience)
    return min(costs, key=lambda cost: cost.seconds)


def first_run(job: Path, *words: object, repeats: int = 3, patience: float = 12) -> Cost:
    """`nearkin run` with no earlier result, which it could keep or would have to compare with."""
    costs: list[Cost] = []

    def run() -> None:
        job.with_suffix(".duckdb").unlink(missing_ok=True)
        costs.append(command(NEARKIN, "run", job, *words, repeats=1))

    call(run, repeats, patience)
    return min(costs, key=lambda cost: cost.seconds)
