"""The command line. Each command is the function of its own name in the module of that name."""

import gc
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cyclopts import App, CycloptsError, Parameter

from nearkin.cli.interrupt import exit_soon_after_ctrl_c
from nearkin.schemas.errors import JobError, RunError

# A command's module is imported only when it is called, so `--help` takes its line from here.
COMMANDS = {
    "init": "Propose a job from a table.",
    "run": "Run a job and publish its result.",
    "check": "Validate a job and its tables, and stop.",
    "show": "Show one row's neighbours, or one user's recommendations.",
    "explain": "Explain any pair, listed or not, attribute by attribute.",
    "query": "Find the neighbours of a row that is in no table.",
    "recommend": "Recommend items for a basket or a new user, from a ratings result.",
    "predict": "Predict ratings, or estimate a column from each row's neighbours.",
    "evaluate": "Score a job on rows that it has not seen.",
    "tune": "Learn a job's weights from a label, known matches or ratings.",
    "report": "Write a result's report: one HTML file that works offline.",
    "export": "Write a result's table as CSV, Parquet, XLSX or JSON Lines.",
    "schema": "Print the job file's JSON Schema, for editors.",
    "serve": "Run a job on a schedule, until stopped.",
}


def _version() -> str:
    from importlib.metadata import version

    return version("nearkin")


def _app() -> App:
    app = App(
        name="nearkin",
        help="Finds each row's nearest neighbours, and says why. With --verbose, any command prints its SQL.",
        version=_version,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        exit_on_error=False,
    )
    for place, (name, line) in enumerate(COMMANDS.items()):
        app.command(f"nearkin.cli.{name}:{name}", help=line, sort_key=place)
    return app


@contextmanager
def _verbosity(words: list[str]) -> Iterator[list[str]]:
    """Gives the words without `--verbose`, and logs all SQL to standard error if it was among them."""
    log, handler = logging.getLogger("nearkin.sql"), logging.StreamHandler()
    level = log.level
    if "--verbose" in words[: words.index("--") if "--" in words else None]:
        words.remove("--verbose")
        log.addHandler(handler)
        log.setLevel(logging.DEBUG)
    try:
        yield words
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 done, 2 a fault in the command, the job or its data, 1 anything else.

    As in a shell, Ctrl-C gives 130 and a closed pipe 141.
    """
    try:
        with _verbosity(list(sys.argv[1:] if words is None else words)) as rest:
            _app()(rest)
    except CycloptsError:
        return 2
    except JobError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
        return 141
    except (KeyboardInterrupt, RuntimeError) as error:
        # That is how DuckDB reports Ctrl-C.
        if isinstance(error, RuntimeError) and "Query interrupted" not in str(error):
            raise
        return 130
    except (RunError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def program() -> int:
    """`main` as a whole process, much of which is imports."""
    if sys.argv[1:2] != ["serve"]:  # It needs longer, to pause its schedule.
        exit_soon_after_ctrl_c()
    # Imports make many objects and no garbage, and at the end there is no need to collect any.
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()
