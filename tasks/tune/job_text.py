"""Writes learnt settings into the text of a job file, which keeps its comments, order and spelling."""

import io
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.mergevalue import MergeValue
from ruamel.yaml.resolver import VersionedResolver

from nearkin.schemas.job.inputs import is_url
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.yaml_file import JobFile


class _Verbatim(VersionedResolver):
    """Leaves every scalar as text, so that `007`, `No` and `null` are written as they were read."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {"<": [("tag:yaml.org,2002:merge", re.compile("<<$"))]}


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _Verbatim, True, 10**6
    return yaml


class JobText:
    def __init__(self, file: Path) -> None:
        self.file, self.keys = file, JobFile(file).keys
        content = file.read_bytes()
        self.text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        self.text = self.text.replace("\r\n", "\n")

    def tuned(self, before: NeighboursJob, after: NeighboursJob, folder: Path) -> str:
        """The job `after`, for a file in `folder`."""
        job = self._without(before.attributes.keys() - after.attributes.keys())
        attributes = job["attributes"]
        if folder.resolve() != self.file.parent.resolve():
            self._move(job, os.path.relpath(self.file.parent.resolve(), folder.resolve()), list(after.attributes))
        for name, spec in after.attributes.items():
            for key in ("weight", "leniency"):
                if getattr(spec, key) != getattr(before.attributes[name], key):
                    attributes[name] = _own(attributes[name])
                    _put(attributes[name], key, _spelled(getattr(spec, key)))
                    _keep_apart(attributes, name)

        first_list = re.search(r"^( *)\S.*:.*\n\1( *)- ", self.text, re.MULTILINE)
        dash = len(first_list[2]) if first_list else 0
        yaml = _yaml()
        yaml.indent(mapping=2 if attributes.fa.flow_style() else attributes.lc.col, sequence=dash + 2, offset=dash)
        text = io.StringIO()
        yaml.dump(job, text)
        return text.getvalue()

    def _without(self, names: Collection[str]) -> CommentedMap:
        """Deleting an attribute takes the comments around it along, so it becomes a comment itself if it can."""
        lines = self.text.split("\n")
        job = _yaml().load(self.text)
        for name in names:
            if not job["attributes"].fa.flow_style() and name in job["attributes"].lc.data:
                with suppress(YAMLError):  # others use an anchor in it
                    fewer = _commented_out(lines, *job["attributes"].lc.key(name))
                    job, lines = _yaml().load("\n".join(fewer)), fewer
        for name in set(names) & set(job["attributes"]):
            del job["attributes"][name]
        return job

    def _move(self, job: CommentedMap, way_back: str, attributes: Sequence[str]) -> None:
        """Puts the way back to the first job's folder before each relative path."""
        owners = [(job, self.keys, key) for key in ("source", "target", "exclude", "out")]
        owners += [(job["attributes"][name], self.keys["attributes"][name], "tree") for name in attributes]
        for owner, written, key in owners:
            if isinstance(written, dict) and isinstance(written.get(key), dict):
                owner, written, key = owner[key], written[key], "path"
            path = written.get(key) if isinstance(written, dict) else None
            if path and not (is_url(path) or path.startswith("~/")):
                owner[key] = os.path.normpath(Path(way_back, path))


def _commented_out(lines: list[str], first: int, column: int) -> list[str]:
    """With the key at this place, and all that is indented below it, turned into a comment."""
    lines = lines.copy()
    for place, line in enumerate(lines[first:], first):
        if place > first and line[: column + 1].partition("#")[0].strip():
            break
        if line.partition("#")[0].strip():
            lines[place] = f"{line[:column]}# {line[column:]}"
    return lines


def _own(attribute: Any) -> CommentedMap:
    """The attribute as keys that can be changed without changing another's."""
    if isinstance(attribute, CommentedMap) and not attribute.anchor.value:
        return attribute
    own = CommentedMap()
    if isinstance(attribute, CommentedMap):
        shared = MergeValue()
        shared.append(attribute)
        shared.merge_pos = 0
        own.add_yaml_merge(shared)
    else:
        own["type"] = attribute
    if not isinstance(attribute, CommentedMap) or attribute.fa.flow_style():
        own.fa.set_flow_style()
    return own


def _put(attribute: CommentedMap, key: str, value: str) -> None:
    keys = [own for own, _ in attribute.non_merged_items()]
    if key in keys or attribute.fa.flow_style() or attribute.merge:
        attribute[key] = value
    else:
        # The comments above the next attribute hang on this one's last key, and must stay below the new one.
        bare = [
            place
            for place, own in enumerate(keys, 1)
            if own not in attribute.ca.items and isinstance(attribute[own], str)
        ]
        attribute.insert(max(bare, default=0), key, value)


def _keep_apart(attributes: CommentedMap, name: str) -> None:
    """A comment that a longer line pushes along would be left with one space before it."""
    for comment in [*attributes.ca.items.get(name, [])[2:3], *(attributes[name].ca.comment or [])[:1]]:
        if comment and comment.value.startswith("#") and attributes[name].fa.flow_style():
            comment.value = " " + comment.value


def _spelled(number: float) -> str:
    """With no exponent, which not every reader of YAML takes for a number."""
    return np.format_float_positional(number, trim="-")
