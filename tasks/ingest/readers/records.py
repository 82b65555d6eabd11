"""Reads JSON Lines, or one JSON array of objects."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa
from pydantic_core import from_json

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import listed
from nearkin.tasks.ingest.cells import trimmed
from nearkin.tasks.ingest.encoding import HEAD_BYTES, decoding, find_encoding
from nearkin.tasks.ingest.files import File
from nearkin.tasks.ingest.sheet import Part, Sheet, folded

_PART_ROWS = 20_000


def read_records(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    """A first reading finds the keys and their types, as any line may bring a new one."""
    encoding = find_encoding(file.start(HEAD_BYTES), spec, file.label)
    types: dict[str, set[type]] = defaultdict(set)
    inner: dict[str, set[type]] = defaultdict(set)
    for _, record in _records(file, encoding):
        for key, value in record.items() if isinstance(record, dict) else ():
            types[key].add(_type(value))
            if type(value) is list:
                inner[key].update(map(type, value))
    _refuse_spellings(file, encoding, types.keys(), wanted)
    if not types:
        raise JobError(f'{file.label} has no JSON objects. Each line should be one, such as {{"id": "a", "price": 5}}.')
    schema = {key: _arrow_type(found, inner[key]) for key, found in types.items()}

    def parts() -> Iterator[Part]:
        records = _records(file, encoding)
        while part := dict(islice(records, _PART_ROWS)):
            broken = {line: record for line, record in part.items() if isinstance(record, str)}
            rows = [{} if isinstance(record, str) else record for record in part.values()]
            yield Part([_column([row.get(key) for row in rows], of) for key, of in schema.items()], list(part), broken)

    pointed = {place for place, found in enumerate(types.values()) if float in found}
    return Sheet(file.label, list(schema), parts, pointed=pointed)


def _refuse_spellings(file: File, encoding: str, keys: Collection[str], wanted: Collection[str]) -> None:
    """`price` on some lines and `Price` on the others would leave half of the values unread."""
    for name, count in Counter(map(folded, keys)).items():
        if count > 1 and name in wanted:
            alike = [key for key in keys if folded(key) == name]
            if not any(isinstance(row, dict) and row.keys() >= set(alike) for _, row in _records(file, encoding)):
                raise JobError(f"{file.label} spells one key in several ways: {listed(alike)}. Use one on every line.")


def _records(file: File, encoding: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each object with its number, or the text that stands in its place."""
    with file.open() as stream, decoding(file.label, encoding):
        text = io.TextIOWrapper(stream, encoding)
        for number, line in enumerate(text, 1):
            if number == 1 and line.lstrip().startswith("["):
                try:
                    items = from_json(line + text.read())
                except ValueError as error:
                    raise JobError(f"{file.label} is not valid JSON: {error}. Correct it there.") from None
                yield from enumerate((item if isinstance(item, dict) else json.dumps(item) for item in items), 1)
            elif line := line.strip():
                record = None
                with suppress(ValueError):
                    record = from_json(line)
                yield number, record if isinstance(record, dict) else line


def _type(value: object) -> type:
    """An integer that a float can't hold counts as text, which keeps its digits."""
    return str if type(value) is int and abs(value) > 2**53 else type(value)


def _arrow_type(found: set[type], inner: set[type]) -> pa.DataType:
    found = found - {type(None)}
    if found == {list}:
        return pa.list_(pa.float64() if float in inner and inner <= {int, float, type(None)} else pa.string())
    for types, of in (({bool}, pa.bool_()), ({int}, pa.int64()), ({int, float}, pa.float64())):
        if found and found <= types:
            return of
    return pa.string()


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _column(values: list[Any], of: pa.DataType) -> pa.Array:
    if of == pa.string():
        return trimmed(pa.array(map(_text, values), of))
    if of == pa.list_(pa.string()):
        values = [None if v is None else list(map(_text, v)) for v in values]
    elif of == pa.list_(pa.float64()):
        values = [None if v is None else [None if part is None else float(part) for part in v] for v in values]
    return pa.array(values, of)
