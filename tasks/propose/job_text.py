"""Writes a proposal as a commented job file."""

import io
import os
import re
from pathlib import Path
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from nearkin.schemas.job.inputs import is_url
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.common.options import Options
from nearkin.tasks.propose import propose
from nearkin.tasks.propose.guess import Allowed, Guess, Proposal

_FIRST_KEYS = ["source", "target", "ratings", "items", "users"]
_HOW_TO_CHANGE = "Double a `weight` to double a say, or add `required: true` to list only rows that match in it."


class _SpelledNull(RoundTripRepresenter):
    """Writes `id: null`, where ruamel would leave the value empty."""


_SpelledNull.add_representer(type(None), SafeRepresenter.represent_none)


def write_job(tables: dict[str, dict[str, Any]], out: Path, allowed: Allowed, *, force: bool) -> str:
    """Proposes a job from the keys of `source`, and perhaps `target`, and saves it. Returns its text."""
    paths = [table["path"] for table in tables.values()]
    proposal = propose(tables, Options(), allowed)
    for key, table in proposal.keys.items():
        if not isinstance(table, dict):
            continue
        if not is_url(table["path"]):
            table["path"] = _from(out.parent.resolve(), Path(table["path"]).expanduser())
        elif (public := without_password(table["path"])) != table["path"]:
            table["path"], proposal.notes[key] = public, "the password comes from PGPASSWORD or ~/.pgpass"
    if out.with_suffix(".duckdb").resolve() in [Path(path).resolve() for path in paths]:
        proposal.keys["out"] = f"{out.stem}-result.duckdb"
    text = _text(proposal)
    with drafted(out, force=force, keep=paths) as draft:
        draft.write_text(text, encoding="utf-8")
    return text


def without_password(url: str) -> str:
    """For a PostgreSQL URL, which keeps its user and its other options."""
    if not url.startswith(("postgresql://", "postgres://")):
        return url
    url = re.sub(r"(?<=://)([^:/@]*):(?!\d+/)[^?]*@", r"\1@", url)
    return re.sub(r"(?<=[?&])password=[^&]*&|[?&]password=[^&]*$", "", url)


def _from(folder: Path, path: Path) -> str:
    """Relative to the job's folder, unless the two have only the root in common."""
    path = path.parent.resolve() / path.name
    return Path(os.path.relpath(path, folder)).as_posix() if path.parts[:2] == folder.parts[:2] else str(path)


def _text(proposal: Proposal) -> str:
    lines = ["# Proposed by `nearkin init`. Every line is a guess that you can change."]
    for key in dict.fromkeys([*(key for key in _FIRST_KEYS if key in proposal.keys), *proposal.keys]):
        lines.append(_entry(key, proposal.keys[key], proposal.notes.get(key)))
    if proposal.guesses:
        lines += ["", f"# {proposal.notes['attributes']}", f"# {_HOW_TO_CHANGE}", "attributes:"]
        lines += [indent(_attribute(guess), "  ") for guess in proposal.guesses if guess.used]
    if left_out := [indent(_attribute(guess), "  # ") for guess in proposal.guesses if not guess.used]:
        lines += ["", "  # Left out:", *left_out]
    if proposal.remarks:
        lines += ["", *(f"# {remark}" for remark in proposal.remarks)]
    return "\n".join([*lines, ""])


def _attribute(guess: Guess) -> str:
    name = guess.name if guess.name.isprintable() else quoted(guess.name)
    return _entry(guess.name, guess.keys, guess.note) if guess.keys else f"{name}: {guess.note}"


def _entry(key: str, value: object, note: str | None) -> str:
    """One key with its value and its reason, on one line, so that it is easily commented out."""
    if isinstance(value, dict):
        value = CommentedMap({name: list(own) if isinstance(own, list) else own for name, own in value.items()})
        value.fa.set_flow_style()
    yaml, text = YAML(), io.StringIO()
    yaml.Representer, yaml.width = _SpelledNull, 10**6
    yaml.dump({key: value}, text)
    return text.getvalue().rstrip("\n") + (f"  # {note}" if note else "")
