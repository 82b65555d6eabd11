from functools import cache

import pyarrow as pa
import pytest

import nearkin
from nearkin.cli import main

# Text that a spreadsheet, a terminal, a page or a query would act on if it were not kept as text.
AWKWARD = [
    "=1+1",
    "[bold]x[/nothing] :smile:",
    "\x1b[2Jcleared",
    "</script><script>window.broken = 1</script>",
    '<a href="#top">link</a><img src=x onerror="window.broken = 1">',
    'it\'s "quoted"; -- {{ 7 * 7 }} %{x} $1',
]


@pytest.fixture(scope="session")
def example(examples, tmp_path_factory):
    """From an example's name to its result."""
    folder = tmp_path_factory.mktemp("examples")
    return cache(lambda name: nearkin.run(examples / name / "job.yaml", out=folder / f"{name}.duckdb"))


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """A result whose ids, labels, values and attribute names are all awkward text."""
    table = pa.table({"id": AWKWARD, "name": AWKWARD[::-1], AWKWARD[4]: AWKWARD, AWKWARD[5]: AWKWARD})
    attributes = {name: {"type": "categorical"} for name in AWKWARD[4:]}
    job = {"source": {"data": table, "label": "name"}, "attributes": attributes}
    return nearkin.run(job, out=tmp_path_factory.mktemp("awkward") / "it's.duckdb")


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs a command. Gives what it printed or, where `status` is not 0, its message."""
    monkeypatch.setenv("COLUMNS", "300")

    def cli(*words, status=0):
        capfd.readouterr()
        assert main([str(word) for word in words]) == status
        out, err = capfd.readouterr()
        return err if status else out

    return cli
