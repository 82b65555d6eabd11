"""Reads a job."""

import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Meaning, with_both_sides
from nearkin.schemas.job.delivery import Delivery
from nearkin.schemas.job.inputs import Input, is_url
from nearkin.schemas.job.messages import describe
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.schemas.job.yaml_file import JobFile, Place

Job = NeighboursJob | RatingsJob


def load_job(path: Path) -> Job:
    file = JobFile(path)
    try:
        job = parse_job(file.keys, path.parent, path.name, file.lines)
    except JobError as error:
        raise JobError(*file.faults, *error.faults) from None
    if file.faults:
        raise JobError(*file.faults)
    return job


def parse_job(
    keys: dict[str, Any], folder: Path = Path(), name: str = "the job", lines: dict[Place, int] | None = None
) -> Job:
    """Checks a job's keys, and makes its paths absolute from `folder`."""
    model = RatingsJob if "ratings" in keys else NeighboursJob
    keys = _written_out(keys, one_table=keys.get("target") is None)
    try:
        job: Job = _anchored(model.model_validate(keys), folder)
    except ValidationError as error:
        raise JobError(*describe(error, model, keys, name, lines or {})) from None
    if job.out:
        job = job.model_copy(update={"out": _absolute(job.out, folder)})
    if isinstance(job, NeighboursJob) and job.source.data is not None:
        # The job's JSON leaves the tables out, and with them the sign of whether they were one.
        job = job.model_copy(update={"exclude_self": job.drops_self})
    return job


def _written_out(keys: dict[str, Any], *, one_table: bool) -> dict[str, Any]:
    """Writes out the shorthand `price: numeric`, and in one table the columns that only one side names."""
    keys = dict(keys)
    if isinstance(keys.get("attributes"), dict):
        typed = {name: {"type": v} if isinstance(v, str) else v for name, v in keys["attributes"].items()}
        keys["attributes"] = {name: with_both_sides(v) for name, v in typed.items()} if one_table else typed
    sides = [key for key in ("items", "users") if isinstance(keys.get(key), dict)]
    return keys | {key: _written_out(keys[key], one_table=key == "items") for key in sides}


def _absolute(path: str, folder: Path) -> str:
    if "\0" in path or not path.strip():
        raise JobError(f"{path!r} is not a path. Correct it in the job.")
    home = Path(path).expanduser() if path.startswith("~/") else path
    return path if is_url(path) else str((folder / home).resolve())


def _anchored(node: Any, folder: Path) -> Any:
    if isinstance(node, dict):
        return {key: _anchored(value, folder) for key, value in node.items()}
    if isinstance(node, list):
        return [_anchored(value, folder) for value in node]
    if not isinstance(node, BaseModel):
        return node
    update = {key: _anchored(value, folder) for key, value in node if key in node.model_fields_set - {"data"}}
    if isinstance(node, Input) and node.path is not None:
        update["path"] = _absolute(node.path, folder)
    if isinstance(node, Delivery):
        update["to"] = _absolute(node.to, folder)
    if isinstance(node, Meaning) and Path(model := _absolute(node.model, folder)).is_dir():
        update["model"] = model
    anchored = node.model_copy(update=update)
    if isinstance(node, Input) and node.path and not is_url(node.path):
        named = os.path.abspath(folder / os.path.expanduser(node.path))  # noqa: PTH100, PTH111
        anchored._link = None if named == update["path"] else named
    return anchored
