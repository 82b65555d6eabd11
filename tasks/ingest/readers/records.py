"""Reads JSON Lines, or one JSON array of objects."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa
from pydantic_core import from_json

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import listed
from nearkin.tasks.ingest.cells import trimmed
from nearkin.tasks.ingest.readers.arrow_types import common_type
from nearkin.tasks.ingest.readers.text import HEAD_BYTES, MAX_LINE_BYTES, TextFile
from nearkin.tasks.ingest.sheet import MAX_COLUMNS, Flaw, Part, Sheet, cell_too_large, folded
from nearkin.tasks.ingest.storage import File

_PART_ROWS = 20_000
_ONE_A_LINE = 'Give each row an object, such as {"id": "a", "price": 5}. pandas does so with `orient="records"`.'


def read_records(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    """The whole file is read first, as any line may bring a new key or another type."""
    text = TextFile(file, spec.encoding)
    records = _records(text)
    found: list[tuple[dict[str, pa.Array], Part]] = []
    shapes: set[tuple[str, ...]] = set()
    keys: dict[str, None] = {}
    pointed: set[str] = set()
    while lines := dict(islice(records, _PART_ROWS)):
        rows = [{} if isinstance(record, str) else record for record in lines.values()]
        if len(rows) == 1 and not found and _is_whole_table(rows[0], wanted):
            raise JobError(f"{file.label} has a whole table in one JSON object. {_ONE_A_LINE}")
        own = dict.fromkeys(map(tuple, rows))
        shapes.update(own)
        keys |= dict.fromkeys(chain.from_iterable(own))
        if len(keys) > MAX_COLUMNS:
            return Sheet(file.label, list(keys), lambda: iter(()))  # for its refusal
        cells = {key: [row.get(key) for row in rows] for key in set().union(*own)}
        pointed.update(key for key, values in cells.items() if float in set(map(type, values)))
        broken = Flaw.ragged({line: record for line, record in lines.items() if isinstance(record, str)})
        found.append(({key: _column(values) for key, values in cells.items()}, Part([], list(lines), broken)))
    if not keys:
        raise JobError(f"{file.label} has no JSON objects. {_ONE_A_LINE}")
    _refuse_spellings(file.label, keys, shapes, wanted)
    for key in keys:
        columns = _alike([columns.pop(key, pa.nulls(len(part.rows))) for columns, part in found])
        for (_, part), column in zip(found, columns, strict=True):
            part.columns.append(column)
    parts = [text.checked(part) for _, part in found]
    places = {place for place, key in enumerate(keys) if key in pointed}
    return Sheet(file.label, list(keys), lambda: iter(parts), pointed=places, guessed=text.guessed)


def _is_whole_table(record: dict[str, Any], wanted: Collection[str]) -> bool:
    """True for an object of columns, as pandas writes by default, or one that has the rows under a key of its own."""
    values = list(record.values())
    has_rows = any(isinstance(value, list) and value[1:] and isinstance(value[0], dict | list) for value in values)
    are_columns = len(values) > 1 and all(
        isinstance(value, dict) and list(value) == list(values[0]) for value in values
    )
    return are_columns or (has_rows and not any(folded(key) in wanted for key in record))


def _refuse_spellings(label: str, keys: Collection[str], shapes: set[tuple[str, ...]], wanted: Collection[str]) -> None:
    """`price` on some lines and `Price` on the others would leave half of the values unread."""
    for name, count in Counter(map(folded, keys)).items():
        alike = [key for key in keys if folded(key) == name] if count > 1 and name in wanted else []
        if alike and not any(set(alike) <= set(shape) for shape in shapes):
            raise JobError(f"{label} spells one key in several ways: {listed(alike)}. Use one on every line.")


def _records(text: TextFile) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each object with its number, or the text that stands in its place."""
    if next(text.chunks(HEAD_BYTES), b"").lstrip().startswith(b"["):
        try:
            items = from_json(_whole(text))
        except ValueError as error:
            raise JobError(f"{text.label} is not valid JSON: {error}. Correct it there.") from None
        yield from enumerate((item if isinstance(item, dict) else json.dumps(item) for item in items), 1)
        return
    for number, line in enumerate(text.lines(), 1):
        if line := line.strip():
            try:
                record = from_json(line)
            except ValueError:
                record = None
            yield number, record if isinstance(record, dict) else line


def _whole(text: TextFile) -> bytearray:
    content, last_quote = bytearray(), 0
    for chunk in text.chunks(HEAD_BYTES):
        content += chunk
        last_quote = len(content) if b'"' in chunk else last_quote
        if len(content) - last_quote > MAX_LINE_BYTES:
            raise cell_too_large(text.label)
    return content


def _column(values: list[Any]) -> pa.Array:
    """The values in the type that Arrow infers. Objects, and values of mixed types, become JSON text."""
    types = set(map(type, values)) - {type(None)}
    # Arrow would take true for 1.0.
    if dict not in types and not (bool in types and len(types) > 1):
        with suppress(pa.ArrowException, OverflowError):
            column = pa.array(values)
            if not pa.types.is_nested(getattr(column.type, "value_type", pa.null())):
                return trimmed(column) if column.type == pa.string() else column
    if types == {list}:
        return pa.array([value and list(map(_text, value)) for value in values], pa.list_(pa.string()))
    return trimmed(pa.array(map(_text, values), pa.string()))


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _alike(parts: list[pa.Array]) -> list[pa.Array]:
    """The parts of one column in one type: the one that they would have had as a single part."""
    if (of := common_type({part.type for part in parts})) is not None:
        with suppress(pa.ArrowException):
            return [part.cast(pa.string() if of == pa.null() else of) for part in parts]
    whole, start = _column([value for part in parts for value in part.to_pylist()]), 0
    return [whole[start : (start := start + len(part))] for part in parts]
