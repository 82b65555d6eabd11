"""Finds and opens the files that a table's path names."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input, is_url, without_secrets
from nearkin.schemas.wording import nearest
from nearkin.tasks.common.paths import first_bytes, holds_database, matching

_COMPRESSION = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}


@dataclass(frozen=True)
class File:
    location: str
    """A path or a URL. A URL may hold credentials, so messages use `label`."""
    label: str

    @property
    def remote(self) -> bool:
        return is_url(self.location)

    @property
    def is_database(self) -> bool:
        """True for a DuckDB or SQLite file. Ask before `open`, which would drop this process's locks on one."""
        with _reaching(self.location):
            return holds_database(self.start(16) if self.remote else first_bytes(Path(self.location)))

    @contextmanager
    def open(self, *, raw: bool = False) -> Iterator[IO[bytes]]:
        """The file's bytes, decompressed unless `raw`."""
        with _reaching(self.location), ExitStack() as stack:
            if self.remote:
                import fsspec

                system, path = fsspec.url_to_fs(self.location)
                # Not every web server can send a part of a file, so it is asked for the whole as a stream.
                options = {"block_size": 0} if self.location.startswith("http") else {}
                system.invalidate_cache(path)
                stream = io.BufferedReader(stack.enter_context(system.open(path, **options)), 2**20)
            else:
                stream = stack.enter_context(Path(self.location).open("rb"))
            start = stream.peek(8)
            codec = next((name for magic, name in _COMPRESSION.items() if start.startswith(magic)), None)
            if raw or not codec:
                yield stream
                return
            try:
                yield io.BufferedReader(pa.CompressedInputStream(stream, codec))
            except OSError as error:
                if not re.search("truncated|inflate|decompress", str(error), re.IGNORECASE):
                    raise
                raise JobError(f"{self.label}: the compressed file is damaged or cut short. Copy it again.") from None

    @contextmanager
    def local(self) -> Iterator[Path]:
        """For readers that jump about in a file: its path, or that of a copy if it is remote or compressed."""
        with self.open() as stream, ExitStack() as stack:
            path = Path(self.location)
            if self.remote or not stream.seekable():
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
                with path.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            yield path

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)


@contextmanager
def _reaching(location: str) -> Iterator[None]:
    """What the user can mend is a JobError. Any other failure to reach a URL may pass, and is an OSError."""
    shown = without_secrets(location)
    try:
        yield
    except (JobError, UnicodeError, pa.ArrowException):
        raise
    except Exception as error:
        # fsspec's HTTP client says "not found" whatever went wrong, and gives the truth as the cause.
        cause = (error.__cause__ or error) if location.startswith("http") else error
        name, status = type(cause).__name__, getattr(cause, "status", 0)
        if isinstance(cause, FileNotFoundError) or status == 404:
            raise JobError(f"{shown}: there is no such file. Correct the path in the job.") from None
        if isinstance(cause, PermissionError) or "Credentials" in name or status in (401, 403):
            raise JobError(f"{shown}: permission to read it was refused. Check your rights and credentials.") from None
        if not is_url(location):
            raise
        if isinstance(cause, ImportError) or "Protocol not known" in str(cause):
            raise JobError(f"{shown}: {cause}. For s3:// and https:// install nearkin[s3].") from None
        # The text of a client's error can quote the request, with its credentials.
        raise OSError(f"{shown} could not be read ({name}).") from None


def find_files(spec: Input) -> list[File]:
    """The files of a table, in order of name. Only `*` and `?` make a path a pattern."""
    path = str(spec.path)
    if is_url(path):
        locations = _remote_matches(path) if "*" in path.partition("?")[0] else [path]
    elif Path(path).is_dir():
        raise JobError(f"{path} is a folder. Name a file, or several with a pattern such as {Path(path, '*.csv')}.")
    elif Path(path).exists():
        locations = [path]
    else:
        # Excel keeps a ~$ file beside each workbook that is open.
        locations = sorted(match for match in matching(path) if Path(match).is_file() and "~$" not in Path(match).name)
    if not locations:
        beside = [] if is_url(path) else [other.name for other in Path(path).parent.glob("*")]
        remedy = nearest(Path(path).name, beside) or "Correct the path in the job, which is relative to the job file."
        raise JobError(f"{without_secrets(path)}: there is no such file. {remedy}")
    shown = [without_secrets(location) for location in locations]
    names = [PurePosixPath(location).name for location in shown]
    return list(map(File, locations, names if len(set(names)) == len(names) else shown))


def _remote_matches(pattern: str) -> list[str]:
    import fsspec

    with _reaching(pattern):
        system, path = fsspec.url_to_fs(pattern)
        # A scheduled run must see the files that came since the last one.
        system.invalidate_cache()
        matches = [name for name, entry in system.glob(path, detail=True).items() if entry["type"] == "file"]
    # The matches lack the scheme, host and login, which stand before the path in the pattern.
    prefix = pattern.removesuffix(path) if pattern.endswith(path) else None
    return sorted(system.unstrip_protocol(name) if prefix is None else prefix + name for name in matches)
