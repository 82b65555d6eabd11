"""Writes a proposal as a commented job file."""

import json
import os
import re
from pathlib import Path
from typing import Any

from nearkin.schemas.job.inputs import is_url
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.propose import Proposal, propose
from nearkin.tasks.propose.types import Guess

_NEIGHBOURS = """\
k: 10              # neighbours for each row
metric: euclidean  # or manhattan, supremum

# Add `weight: 2` to make an attribute count double, or `required: true` to list only rows that match in it.
attributes:"""
_RATINGS = """\
neighbours_of: items  # or users
k: 50                 # neighbours for each
recommend: 10         # items for each user

# If these are no ratings, `nearkin init --neighbours` compares the rows by their columns."""
_NUMBERED = "no column of ids is filled in and free of repeats, so the rows are numbered"
_NOTES = {"repeats": "some users rated an item more than once; or mean, sum"}


def write_job(paths: list[str], reading: dict[str, str], out: Path, *, force: bool, ratings: bool) -> str:
    """Proposes a job for a table or two, which are read with the keys `reading`, and saves it. Returns its text."""
    with drafted(out, force=force, keep=paths) as draft:
        tables = {side: {"path": path, **reading} for side, path in zip(("source", "target"), paths, strict=False)}
        proposal = propose(tables, ratings=ratings)
        for table in proposal.keys.values():
            if isinstance(table, dict) and not is_url(table["path"]):
                table["path"] = _from(out.parent.resolve(), Path(table["path"]).expanduser())
        if out.with_suffix(".duckdb").resolve() in [Path(path).resolve() for path in paths]:
            proposal.keys["out"] = f"{out.stem}-result.duckdb"
        text = _text(proposal)
        draft.write_text(text, encoding="utf-8")
    return text


def _from(folder: Path, path: Path) -> str:
    """Relative to the job's folder, unless the two have only the root in common."""
    path = path.parent.resolve() / path.name
    return Path(os.path.relpath(path, folder)).as_posix() if path.parts[:2] == folder.parts[:2] else str(path)


def _text(proposal: Proposal) -> str:
    lines = ["# Proposed by `nearkin init`. Every line is a guess that you can change."]
    for key, value in proposal.keys.items():
        numbered = isinstance(value, dict) and value.get("id", "") is None
        lines.append(_line(key, value, _NUMBERED if numbered else _NOTES.get(key)))
    if "ratings" in proposal.keys:
        return "\n".join([*lines, _RATINGS, ""])
    lines += [_NEIGHBOURS, *(f"  {_attribute(guess)}" for guess in proposal.guesses if guess.used)]
    if left_out := [f"  # {_attribute(guess)}" for guess in proposal.guesses if not guess.used]:
        lines += ["", "  # Left out:", *left_out]
    return "\n".join([*lines, ""])


def _attribute(guess: Guess) -> str:
    return _line(guess.name, guess.keys, guess.note) if guess.keys else f"{_yaml(guess.name)}: {guess.note}"


def _line(key: str, value: object, note: str | None) -> str:
    return f"{_yaml(key)}: {_yaml(value)}" + (f"  # {note}" if note else "")


def _yaml(value: Any) -> str:
    """On one line, so that it can be commented out, and with quotes round any text that YAML could take for more."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, str) and re.fullmatch(r"[\w/.]([\w ./()-]*[\w)])?", value) and value.lower() != "null":
        return value
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(value, ensure_ascii=False))
