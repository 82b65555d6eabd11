"""Named sets of tables as Parquet files, in a folder or at an fsspec URL."""

import io
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs
from xxhash import xxh3_128

from nearkin.tasks.common.work import Tables

_DUCKDB_ROW_GROUP = 122_880
_ROW_GROUP_BYTES = 2**27


def write_parquet(table: pa.Table, file: Any) -> None:
    # These files are read once and soon. Plain ones, which mark no nulls where there are none, are twice as quick.
    fields = [field.with_nullable(table[place].null_count > 0 or not table) for place, field in enumerate(table.schema)]
    table = pa.Table.from_arrays(table.columns, schema=pa.schema(fields))
    rows = min(_DUCKDB_ROW_GROUP, _ROW_GROUP_BYTES >> (table.nbytes // (len(table) or 1)).bit_length() or 1)
    pq.write_table(table, file, rows, compression="none", use_dictionary=False, write_statistics=False)


class DigestingFile(io.BufferedIOBase):
    """Keeps the digest of what is written to it, and passes the bytes on to `file` if there is one."""

    def __init__(self, file: Any = None) -> None:
        self._file, self._state = file, xxh3_128()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._state.update(data)
        return len(data) if self._file is None else self._file.write(data)

    def hexdigest(self) -> str:
        return self._state.hexdigest()


class Store:
    def __init__(self, location: str) -> None:
        self.location = location
        self.remote = "://" in location

    @cached_property
    def _place(self) -> tuple[fs.FileSystem, str]:
        if not self.remote:
            return fs.LocalFileSystem(), self.location
        import fsspec

        system, root = fsspec.url_to_fs(self.location, use_listings_cache=False)
        return fs.PyFileSystem(fs.FSSpecHandler(system)), root

    @property
    def _system(self) -> fs.FileSystem:
        return self._place[0]

    def path(self, name: str, table: str) -> str:
        return f"{self._place[1]}/{name}/{table}.parquet"

    def _list(self, name: str) -> str:
        return f"{self._place[1]}/{name}/tables.json"

    @contextmanager
    def _writing(self, path: str) -> Iterator[Any]:
        """A worker that was taken for dead may still be writing the same file, so each writes its own and moves it."""
        draft = f"{path}.{os.urandom(4).hex()}"
        with self._system.open_output_stream(draft) as file:
            yield file
        self._system.move(draft, path)

    def put(self, name: str, tables: Tables) -> None:
        self._system.create_dir(f"{self._place[1]}/{name}")
        digests = {}
        for title, table in tables.items():
            with self._writing(self.path(name, title)) as file:
                write_parquet(table, digesting := DigestingFile(file))
            digests[title] = digesting.hexdigest()
        with self._writing(self._list(name)) as file:
            file.write(json.dumps(digests).encode())

    def tables(self, name: str) -> dict[str, str]:
        """The set's tables, with the digest of each one's file."""
        with self._system.open_input_stream(self._list(name)) as file:
            return json.loads(file.read())

    def has(self, name: str) -> bool:
        """True if the set is there with every byte as it was written, which after a power cut it may not be."""
        try:
            return all(self._digest(self.path(name, title)) == digest for title, digest in self.tables(name).items())
        except (FileNotFoundError, ValueError):
            return False

    def _digest(self, path: str) -> str:
        with self._system.open_input_stream(path) as file:
            shutil.copyfileobj(file, digesting := DigestingFile(), 2**20)
        return digesting.hexdigest()

    def read(self, name: str, table: str) -> pa.Table:
        with pq.ParquetFile(self.path(name, table), filesystem=self._system) as file:
            return file.read(use_threads=False).combine_chunks()

    def get(self, name: str) -> Tables:
        return {table: self.read(name, table) for table in self.tables(name)}

    def move(self, name: str, to: "Store") -> None:
        to.drop(name)
        to._system.create_dir(f"{to._place[1]}/{name}")
        if not self.remote:
            # Between two disks this fails, and the files are copied.
            with suppress(OSError):
                self._system.move(f"{self.location}/{name}", f"{to.location}/{name}")
                return
        fs.copy_files(
            f"{self._place[1]}/{name}",
            f"{to._place[1]}/{name}",
            source_filesystem=self._system,
            destination_filesystem=to._system,
            use_threads=False,
        )
        self.drop(name)

    def drop(self, name: str = "") -> None:
        """Removes one set, or the whole store."""
        with suppress(FileNotFoundError):
            self._system.delete_dir(f"{self._place[1]}/{name}")
