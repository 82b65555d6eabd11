"""Writes learnt settings into the text of a job file, which keeps its comments, order and spelling."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from ruamel.yaml import YAMLError

from nearkin.schemas.job import yaml_editing
from nearkin.schemas.job.inputs import SQLITE_URL, is_url
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.yaml_file import JobFile


class JobText:
    def __init__(self, file: Path) -> None:
        read = JobFile(file)
        self.file, self.keys, self.text = file, read.keys, read.text

    def tuned(self, before: NeighboursJob, after: NeighboursJob, folder: Path) -> str:
        """The job `after`, for a file in `folder`. It may differ in its metric, and in its attributes' plain keys."""
        job = self._without(before.attributes.keys() - after.attributes.keys())
        attributes = job["attributes"]
        if folder.resolve() != self.file.parent.resolve():
            self._move(job, os.path.relpath(self.file.parent.resolve(), folder.resolve()))
        for name, spec in after.attributes.items():
            for key, value in _changes(before.attributes[name], spec):
                yaml_editing.put(attributes, name, key, value, shorthand="type")
        if after.metric != before.metric:
            job.insert(list(job).index("metric" if "metric" in job else "attributes"), "metric", _spelled(after.metric))
        first_list = re.search(r"^( *)\S.*:.*\n\1( *)- ", self.text, re.MULTILINE)
        return yaml_editing.dump(job, attributes, len(first_list[2]) if first_list else 0)

    def _without(self, names: Collection[str]) -> Any:
        """Deleting an attribute takes the comments around it along, so it becomes a comment itself if it can."""
        lines = self.text.split("\n")
        job = yaml_editing.load(self.text)
        for name in names:
            if place := yaml_editing.place_of(job["attributes"], name):
                with suppress(YAMLError):  # others use an anchor in it
                    fewer = _commented_out(lines, *place)
                    job, lines = yaml_editing.load("\n".join(fewer)), fewer
        for name in set(names) & set(job["attributes"]):
            del job["attributes"][name]
        return job

    def _move(self, job: Any, way_back: str) -> None:
        """Puts the way back to the first job's folder before each relative path."""
        owners = [(job, self.keys, key) for key in ("source", "target", "exclude", "out")]
        for name, attribute in job["attributes"].items():
            owners += [(attribute, self.keys["attributes"][name], key) for key in ("tree", "model")]
        owners += [(job["deliver"][n], written, "to") for n, written in enumerate(self.keys.get("deliver") or ())]
        for owner, written, key in owners:
            if isinstance(written, dict) and isinstance(written.get(key), dict):
                owner, written, key = owner[key], written[key], "path"
            path = written.get(key) if isinstance(written, dict) else None
            # A model's name looks like a path, but no folder has it.
            if path and (key != "model" or (self.file.parent / path).is_dir()):
                scheme = SQLITE_URL * path.startswith(SQLITE_URL)
                if not (is_url(path := path.removeprefix(scheme)) or path.startswith("~/")):
                    owner[key] = scheme + os.path.normpath(Path(way_back, path))


def _commented_out(lines: list[str], first: int, column: int) -> list[str]:
    """With the key at this place, and all that is indented below it, turned into a comment."""
    lines = lines.copy()
    for place, line in enumerate(lines[first:], first):
        if place > first and line[: column + 1].partition("#")[0].strip():
            break
        if line.partition("#")[0].strip():
            lines[place] = f"{line[:column]}# {line[column:]}"
    return lines


def _changes(before: BaseModel, after: BaseModel) -> Iterator[tuple[str, str]]:
    return ((key, _spelled(value)) for key, value in after if value != getattr(before, key, None))


def _spelled(value: str | float | None) -> str:
    """A number gets no exponent, which not every reader of YAML takes for one."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return value if isinstance(value, str) else np.format_float_positional(value, trim="-")
