"""Opens a file, wherever it is."""

import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import is_url, without_secrets
from nearkin.tasks.common.paths import first_bytes, holds_database, open_descriptor

_COMPRESSION = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
# How long a web server may stay silent. A download as a whole may take any time.
SILENCE_SECONDS = 300
# The logs that DuckDB and SQLite keep beside a database.
_LOGS = (".wal", "-wal", "-journal")


@dataclass(frozen=True)
class File:
    location: str
    """A path or a URL. A URL may hold credentials, so messages use `label`."""
    label: str
    partitions: dict[str, str | None] = field(default_factory=dict, compare=False)
    """The values that the names of its folders give to all its rows."""

    @property
    def remote(self) -> bool:
        return is_url(self.location)

    @property
    def is_database(self) -> bool:
        """True for a DuckDB or SQLite file. Ask before `open`, which would drop this process's locks on one."""
        return holds_database(self.start())

    def start(self) -> bytes:
        """The first 16 bytes, which tell the file's type."""
        if not self.remote:
            with reaching(self.location):
                if not _codec(start := first_bytes(Path(self.location))):
                    return start
        with self.open() as stream:
            return stream.read(16)

    @contextmanager
    def open(self, *, raw: bool = False) -> Iterator[IO[bytes]]:
        """The file's bytes, decompressed unless `raw`."""
        with reaching(self.location), ExitStack() as stack:
            if self.remote:
                system, path = remote(self.location)
                # Not every web server can send a part of a file, so it is asked for the whole as a stream.
                options = {"block_size": 0} if self.location.startswith("http") else {}
                system.invalidate_cache(path)
                stream = io.BufferedReader(stack.enter_context(system.open(path, **options)), 2**20)
            else:
                stream = stack.enter_context(Path(self.location).open("rb"))
            codec = _codec(stream.peek(8))
            if raw or not codec:
                yield stream
                return
            try:
                yield io.BufferedReader(pa.CompressedInputStream(stream, codec))
            except OSError as error:
                # The decompressor's own errors are plain ones with no number.
                if type(error) is not OSError or error.errno:
                    raise
                fault = f"{self.label}: the compressed file is damaged or cut short. Copy it again."
                raise JobError.without_data(fault) from None

    @contextmanager
    def local(self) -> Iterator[Path]:
        """A path for readers that jump about in a file.

        It is that of a copy if the file is remote or compressed, or a database that the calling program has open.
        """
        path = Path(self.location)
        with reaching(self.location):
            is_plain = not self.remote and not _codec(first_bytes(path))
            as_it_is = is_plain and not (self.is_database and open_descriptor(path) is not None)
        yield path if as_it_is else self._copy

    @cached_property
    def _copy(self) -> Path:
        copy = Path(tempfile.mkdtemp(prefix="nearkin-"), "input")
        weakref.finalize(self, shutil.rmtree, copy.parent, ignore_errors=True)
        if self.remote or not holds_database(first_bytes(Path(self.location))):
            with self.open() as stream, copy.open("wb") as target:
                shutil.copyfileobj(stream, target)
        elif not any(_snapshot(self.location, copy) for _ in range(5)):
            raise OSError(f"{self.label} keeps changing while it is read, as this program is writing to it.")
        return copy


def _codec(start: bytes) -> str | None:
    return next((name for magic, name in _COMPRESSION.items() if start.startswith(magic)), None)


def _snapshot(location: str, copy: Path) -> bool:
    """Copies a database and its log through the descriptors that the process has. False if they changed meanwhile."""
    pairs = [(Path(location + suffix), Path(f"{copy}{suffix}")) for suffix in ("", *_LOGS)]

    def versions() -> list[tuple[int, ...] | None]:
        stats = (path.stat() if path.exists() else None for path, _ in pairs)
        return [stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats]

    with suppress(FileNotFoundError):
        before = versions()
        for (path, target), version in zip(pairs, before, strict=True):
            target.unlink(missing_ok=True)
            if version and (descriptor := open_descriptor(path) if target == copy else None) is not None:
                with target.open("wb") as file:
                    while block := os.pread(descriptor, 2**22, file.tell()):
                        file.write(block)
                if open_descriptor(path) != descriptor:
                    return False
            elif version:
                shutil.copyfile(path, target)
        return versions() == before
    return False


def remote(url: str) -> tuple[Any, str]:
    """The URL's fsspec file system, and its path there."""
    import fsspec

    options = {}
    for protocol in {part.partition("://")[0] for part in url.split("::")} & {"http", "https"}:
        import aiohttp

        timeout = aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=SILENCE_SECONDS)
        own = fsspec.config.conf.get(protocol, {}).get("client_kwargs", {})
        options[protocol] = {"client_kwargs": {"timeout": timeout} | own}
    system, path = fsspec.url_to_fs(url, **options)
    return system, path


@contextmanager
def reaching(location: str) -> Iterator[None]:
    """What the user can mend becomes a JobError. Any other failure to reach a URL may pass, and is an OSError."""
    shown = without_secrets(location)
    try:
        yield
    except (JobError, UnicodeError, pa.ArrowException):
        raise
    except Exception as error:
        # fsspec's HTTP client says "not found" whatever went wrong, and gives the truth as the cause.
        cause = (error.__cause__ or error) if location.startswith("http") else error
        # Each store's client has classes of its own, and none of them need be installed.
        name, status = type(cause).__name__, getattr(cause, "status", 0)
        if isinstance(cause, FileNotFoundError) or status == 404:
            fault = "there is no such file. Correct the path in the job."
        elif "Credential" in name or name == "ProfileNotFound":
            fault = "found no credentials for it. Set them as its store expects, such as with AWS_ACCESS_KEY_ID."
        elif isinstance(cause, PermissionError) or status in (401, 403):
            fault = "permission to read it was refused. Check your rights and credentials."
        elif not is_url(location):
            raise
        elif isinstance(cause, ImportError) or not _is_known(location):
            fault = f"{cause}. For s3:// and https:// install nearkin[s3]."
        else:
            # The text of a client's error can quote the request, with its credentials.
            raise OSError(f"{shown} could not be read ({name}).") from None
        raise JobError.without_data(f"{shown}: {fault}") from None


def _is_known(url: str) -> bool:
    import fsspec

    return url.partition(":")[0] in {*fsspec.available_protocols(), *fsspec.registry}
