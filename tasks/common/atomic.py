"""Writes a user's file whole or not at all."""

import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from nearkin.schemas.errors import JobError, RunError
from nearkin.tasks.common.paths import first_bytes, holds_database, matching


def make_room(out: Path) -> None:
    """Makes the file's folder, and checks that it can be written in."""
    out.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(out.parent, os.W_OK):
        raise RunError(f"You may not write in {out.parent.resolve()}. Choose another folder with --out.")


def copy_access(old: Path, new: Path) -> None:
    """Gives a file the mode, group and owner of the one that it replaces, as far as this user may."""
    was = old.stat()
    with suppress(PermissionError):
        os.chown(new, -1, was.st_gid)
        os.chown(new, was.st_uid, -1)
    mode = stat.S_IMODE(was.st_mode)
    # Another group than before gets no more than everyone has.
    new.chmod(mode if new.stat().st_gid == was.st_gid else mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3)


@contextmanager
def drafted(out: Path, *, force: bool, keep: Iterable[str | Path] = ()) -> Iterator[Path]:
    """A path to write to, which then becomes `out`.

    Only `force` replaces a file, and never a database or one of `keep`, which may be patterns.
    """
    if out.is_dir():
        raise JobError(f"{out} is a folder. Name a file with --out.")
    if out.exists():
        if any(out.samefile(file) for kept in keep for file in matching(str(kept))):
            raise JobError(f"{out} is one of the files that are read. Choose another --out.")
        if holds_database(first_bytes(out)):
            raise JobError(f"{out} is a database. Choose another --out.")
        if not force:
            raise JobError(f"{out} exists. Choose another --out, or replace it with --force.")
    make_room(out)
    with tempfile.TemporaryDirectory(prefix=".nearkin-", dir=out.parent) as folder:
        draft = Path(folder, "draft" + out.suffix)
        try:
            yield draft
        except (OSError, duckdb.IOException) as error:
            raise RunError(f"{out} could not be written, and is as it was. {error}") from None
        if out.exists():
            copy_access(out, draft)
        draft.replace(out)
