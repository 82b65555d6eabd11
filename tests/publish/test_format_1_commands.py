"""Every command opens the results of release 0.1.0, and gives the answers that it gave.

The archive has three jobs with their tables, the results that 0.1.0 wrote, and what its commands printed.
Never write it again: add another.
"""

import base64
import csv
import json
import re
import tarfile
import zlib
from pathlib import Path

import pytest
from support.shop import rows

import nearkin
from nearkin.cli import main

ARCHIVE = Path(__file__).parent / "format_1_jobs.tar.xz"
with tarfile.open(ARCHIVE) as opened:
    ANSWERS = json.load(opened.extractfile("answers.json"))


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def assert_holds(now, then):
    """An answer may have gained fields, and its reasons may be worded anew."""
    if isinstance(then, dict):
        for key in then.keys() - {"reason", "why"}:
            assert_holds(now[key], then[key])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(then)


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: " ".join(case["words"][:3]))
def test_a_command_gives_the_answer_that_it_gave(case, capsys):
    assert main(case["words"]) == 0
    if "out.csv" in case["words"]:
        answer = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    else:
        answer = json.loads(capsys.readouterr().out)
    assert_holds(answer, case["answer"])


@pytest.mark.parametrize(("name", "row"), [("things", "hannah"), ("sheet", "Krusty"), ("blend", "Mina")])
def test_a_result_is_reported_on_and_run_over(name, row):
    result = f"{name}.duckdb"
    assert main(["report", result, "--out", "report.html"]) == 0
    blocks = re.findall(r"eJ[\w+/]{20,}=*", Path("report.html").read_text())
    assert any(row.encode() in zlib.decompress(base64.b64decode(block)) for block in blocks)
    assert main(["run", f"{name}.yaml", "--direct"]) == 0
    assert rows(result, "select run, format_version, checks from runs") == [(1, 1, None), (2, 2, "[]")]
    nearkin.run(f"{name}.yaml", out="fresh.duckdb")
    assert rows(result, "from neighbours") == rows("fresh.duckdb", "from neighbours")
