"""A result's place on disk: its lock, its work folder, and the swap."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from nearkin.schemas.errors import JobError
from nearkin.schemas.job import Job
from nearkin.schemas.job.inputs import Input, is_url
from nearkin.tasks.common.atomic import copy_access, make_room
from nearkin.tasks.ingest.files import File, find_files


def beside(path: Path, ending: str) -> Path:
    return path.with_name(f"{path.name}.{ending}")


def flush(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def local_files(spec: Input) -> list[File]:
    """An input's files on this machine. If they cannot be found, ingest reports that with the job's other faults."""
    try:
        return find_files(spec) if spec.path and not is_url(spec.path) else []
    except JobError:
        return []


@dataclass(frozen=True)
class Destination:
    path: Path

    @property
    def folder(self) -> Path:
        return beside(self.path, "unfinished")

    @property
    def parts(self) -> Path:
        """Ranked partitions. They outlast a run that fails."""
        return self.folder / "parts"

    @property
    def scratch(self) -> Path:
        """All else that a run writes."""
        return self.folder / "scratch"

    @property
    def draft(self) -> Path:
        return self.scratch / "draft.duckdb"

    def refuse_clashes(self, job: Job) -> None:
        """Refuses a result that would replace one of the job's inputs, or a database that it delivers to."""
        if any(Path(delivery.to) == self.path for delivery in job.deliver):
            raise JobError(f"{self.path} is both the result and a database in `deliver`. Choose another --out.")
        for key, spec in job.inputs().items() if self.path.exists() else []:
            if any(self.path.samefile(file.location) for file in local_files(spec)):
                raise JobError(f"{self.path} is an input of the job ({key}), not its result. Choose another --out.")

    @contextmanager
    def claimed(self, tell: Callable[[str], None]) -> Iterator[None]:
        """Makes other runs on this result wait, and clears up after this one and any that was killed."""
        make_room(self.path)
        lock = FileLock(beside(self.path, "lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            tell(f"Waiting for another run on {self.path.name} to end.")
            lock.acquire()
        try:
            self._restore_log()
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            self.scratch.mkdir()
            yield
            shutil.rmtree(self.folder, ignore_errors=True)
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            with suppress(OSError):
                self.folder.rmdir()
            Path(lock.lock_file).unlink(missing_ok=True)
            lock.release()

    def swap(self) -> None:
        log = beside(self.path, "wal")
        if self.path.exists():
            copy_access(self.path, self.draft)
        flush(self.draft)
        # The log of a client that died would be replayed on the new file. What it holds is in the draft.
        if log.exists():
            log.replace(self._log_aside())
        try:
            self.draft.replace(self.path)
        finally:
            self._restore_log()
        flush(self.path.parent)

    def _log_aside(self) -> Path:
        """Where the result's log waits during the swap, under a name that fits only the file that it belongs to."""
        stat = self.path.stat() if self.path.exists() else None
        return self.folder / (f"{stat.st_ino}-{stat.st_mtime_ns}.wal" if stat else "orphan.wal")

    def _restore_log(self) -> None:
        """Puts the log back if a swap was cut short."""
        if self.path.exists() and self._log_aside().exists() and not beside(self.path, "wal").exists():
            self._log_aside().replace(beside(self.path, "wal"))
