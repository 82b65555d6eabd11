"""Named sets of tables as Parquet files, in a folder or at an fsspec URL."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from nearkin.tasks.common.work import Tables

_DUCKDB_ROW_GROUP = 122_880
_ROW_GROUP_BYTES = 2**27


def write_parquet(table: pa.Table, file: Any) -> None:
    # These files are read once and soon. Plain ones, which mark no nulls where there are none, are twice as quick.
    fields = [field.with_nullable(table[place].null_count > 0 or not table) for place, field in enumerate(table.schema)]
    table = pa.Table.from_arrays(table.columns, schema=pa.schema(fields))
    rows = min(_DUCKDB_ROW_GROUP, _ROW_GROUP_BYTES >> (table.nbytes // (len(table) or 1)).bit_length() or 1)
    pq.write_table(table, file, rows, compression="none", use_dictionary=False, write_statistics=False)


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
        for title, table in tables.items():
            with self._writing(self.path(name, title)) as file:
                write_parquet(table, file)
        with self._writing(self._list(name)) as file:
            file.write(json.dumps(list(tables)).encode())

    def tables(self, name: str) -> list[str]:
        with self._system.open_input_stream(self._list(name)) as file:
            return json.loads(file.read())

    def has(self, name: str) -> bool:
        """Whether the set is there and whole, which after a power cut it may not be."""
        try:
            for title in self.tables(name):
                pq.read_metadata(self.path(name, title), filesystem=self._system)
        except (FileNotFoundError, ValueError):
            return False
        return True

    def get(self, name: str) -> Tables:
        tables = {}
        for title in self.tables(name):
            with pq.ParquetFile(self.path(name, title), filesystem=self._system) as file:
                tables[title] = file.read(use_threads=False).combine_chunks()
        return tables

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
