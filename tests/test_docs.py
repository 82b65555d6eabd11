"""Runs what the README and docs/ show, each page in its own copy of data/.

- A `console` block holds `$ ` commands, each followed by its output.
- A `sql` block runs in a plain DuckDB client on the page's latest result, and a `python` block as a script.
  A `text` block straight after either is its output.
- A block with `title="name"` is saved as that file, and one with `no-run` is left alone.

In output, a line of `...` stands for any lines, and times may differ.
NEARKIN_UPDATE_DOCS=1 rewrites output that is out of date.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from nearkin.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
UV_RUN = re.compile(r"^uv run (--no-dev )?")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def matches(shown, actual):
    def lines(text):
        return [line.rstrip() for line in re.sub(r" *\b\d[\d.]* ?m?s\b", " TIME", text).strip("\n").splitlines()]

    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + "\n" for line in lines(shown))
    return bool(re.fullmatch(pattern, "".join(line + "\n" for line in lines(actual))))


class Reader:
    """Follows one page from the top."""

    def __init__(self, capfd, runs_a_flow):
        self.capfd, self.runs_a_flow, self.names = capfd, runs_a_flow, {}

    def outputs(self, page):
        """For each piece of output that the page shows: where it stands, and what is printed now."""
        for block in BLOCK.finditer(page):
            language, options, code, _ = block.groups()
            if title := re.search(r'title="(.+)"', options):
                Path(title[1]).write_text(code, encoding="utf-8")
            elif "no-run" in options:
                continue
            elif language == "console":
                for command in COMMAND.finditer(page, *block.span(3)):
                    status, printed = self.console(UV_RUN.sub("", command[1].replace("\\\n", "")))
                    assert status == 0 or (status == 2 and command[2].strip()), f"{command[1]}\n{printed}"
                    if command[2].strip():
                        yield command.span(2), printed
            elif language in ("sql", "python"):
                printed = getattr(self, language)(code)
                if block[4]:
                    yield block.span(4), printed

    def console(self, line):
        program, *words = shlex.split(line, comments=True)
        starts_flow = words[:1] == ["run"] and "--direct" not in words
        if program != "nearkin" or {"|", ">", "&&"} & set(words) or (starts_flow and self.runs_a_flow):
            self.runs_a_flow &= not starts_flow
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            status = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}).returncode
        else:
            status = main([*words, "--direct"] if starts_flow else words)
        out, err = self.capfd.readouterr()
        return status, out + err if status else out

    def sql(self, code):
        result = max(Path().rglob("*.duckdb"), key=lambda path: path.stat().st_mtime_ns)
        with duckdb.connect(result) as db:
            rows = db.sql(code)
            assert rows is None or len(rows), f"no rows from\n{code}"
            return str(rows)

    def python(self, code):
        exec(code, self.names)
        return self.capfd.readouterr().out


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_page_shows_what_happens(path, tmp_path, monkeypatch, capfd, request):
    shutil.copytree(ROOT / "data", tmp_path / "data", ignore=shutil.ignore_patterns("*.duckdb*"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / ".prefect"))
    page = path.read_text(encoding="utf-8")
    if path.name == "shop.md":
        request.getfixturevalue("postgres_defaults")

    outputs = Reader(capfd, runs_a_flow=path.name == "README.md").outputs(page)
    stale = [(start, end, now) for (start, end), now in outputs if not matches(page[start:end], now)]

    message = "\n".join(f"The page shows:\n{page[start:end]}But it prints:\n{now}" for start, end, now in stale)
    if stale and os.environ.get("NEARKIN_UPDATE_DOCS"):
        for start, end, now in reversed(stale):
            page = page[:start] + "".join(f"{line.rstrip()}\n" for line in now.strip("\n").splitlines()) + page[end:]
        path.write_text(page, encoding="utf-8")
    if stale:
        pytest.fail(message, pytrace=False)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_page_links_to_files_that_exist(path):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", BLOCK.sub("", path.read_text(encoding="utf-8")))
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_only_dots_and_times_may_differ():
    assert matches("a\n...\nd in 0.2 s\n", "a  \nb\nc\nd in 11.5 s\n")
    assert not matches("a\nd\n", "a\nb\nd\n")
    assert not matches("a 0.25\n", "a 0.26\n")
