"""Writes a result's tables as Parquet. `RESULT.tables` is a link to one run's folder, so all change at once."""

import glob
import shutil
from pathlib import Path

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.tasks.common.atomic import copy_access
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.contents import published
from nearkin.tasks.publish.destination import Destination, beside, flush


def _link(to: Destination) -> Path:
    return beside(to.path, "tables")


def _folder(to: Destination, run_id: str) -> Path:
    return beside(to.path, f"tables-{run_id}")


def _is_ours(to: Destination) -> bool:
    return _link(to).is_symlink() and _link(to).readlink().name.startswith(_folder(to, "").name)


def refuse_foreign(to: Destination) -> None:
    if _link(to).exists() and not _is_ours(to):
        raise JobError(f"{_link(to)} is in the way of the Parquet files, and nearkin did not write it. Move it away.")


def is_published(to: Destination, run_id: str) -> bool:
    return _link(to).is_dir() and _link(to).resolve() == _folder(to, run_id)


def write(db: Connection, to: Destination) -> None:
    """Writes nearkin's own tables and views of the attached draft into the scratch folder."""
    (to.scratch / "tables").mkdir()
    names = {name for kind, schema, name in published(db, "result") if schema == "main" and kind in ("table", "view")}
    # That view would be many times the size of all the rest.
    for name in names - {"contributions"}:
        file = to.scratch / "tables" / f"{name}.parquet"
        db.execute(f"copy result.main.{sql.name(name)} to {sql.literal(file)} (format parquet)")
        flush(file)


def swap(to: Destination, run_id: str) -> None:
    if to.path.exists():  # whoever may not read the result may not enter
        copy_access(to.path, to.scratch / "tables")
        mode = (to.scratch / "tables").stat().st_mode
        (to.scratch / "tables").chmod(0o700 | mode & 0o044 | (mode & 0o044) >> 2)
    folder = (to.scratch / "tables").rename(_folder(to, run_id))
    (to.scratch / "link").symlink_to(folder.name)
    (to.scratch / "link").replace(_link(to))


def sweep(to: Destination, *, wanted: bool) -> None:
    """Removes the folders of other runs than the one that the link names. Files no longer `wanted` would go stale."""
    if not wanted and _is_ours(to):
        _link(to).unlink()
    pattern = glob.escape(_folder(to, "").name) + "[0-9a-f]" * 32
    for folder in set(to.path.parent.glob(pattern)) - {_link(to).resolve()}:
        shutil.rmtree(folder)
