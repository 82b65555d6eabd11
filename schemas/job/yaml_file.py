"""Reads a job file's YAML. A scalar keeps its spelling, so `no` and `007` mean what they do in a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import nearest, quoted

MAX_JOB_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 500_000
Place = tuple[str | int, ...]


class JobFile:
    """`keys` is the file's content, `lines` the line of each key, and `faults` what is wrong with valid YAML."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.lines: dict[Place, int] = {}
        self.faults: list[str] = []
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        content = self._content(path)
        self._events: Iterator[Any] = YAML(typ="base", pure=True).parse(content)
        try:
            documents = [
                self._node(next(self._events), ()) for e in self._events if type(e) is events.DocumentStartEvent
            ]
        except MarkedYAMLError as error:
            tab = "\\t" in str(error.problem)
            remedy = "Indent with spaces, not tabs." if tab else "Check the indentation, brackets and quotes there."
            if "\u00a0".encode() in content:
                remedy += " The file has no-break spaces, as text from a web page does: make them plain ones."
            where = f"{self.name}, line {(error.problem_mark or error.context_mark).line + 1}"
            raise JobError(f"{where}: this is not valid YAML ({error.problem}). {remedy}") from None
        except YAMLError:
            raise JobError(f"{self.name} is not a job file in UTF-8 or UTF-16. Save it as UTF-8 text.") from None
        documents = [document for document in documents if document is not None]
        if len(documents) != 1 or not isinstance(documents[0], dict):
            raise JobError(
                f"{self.name} is not one job, which has keys such as `source:` and `attributes:`. "
                "`nearkin init TABLE` writes one."
            )
        self.keys: dict[str, Any] = documents[0]

    def _content(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                content = file.read(MAX_JOB_BYTES + 1)
        except FileNotFoundError:
            remedy = nearest(path.name, (other.name for other in path.parent.glob("*.y*ml")))
            raise JobError(
                f"{path}: there is no such job file. {remedy or '`nearkin init TABLE` writes one.'}"
            ) from None
        except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
            raise JobError(f"{path} can't be read as a job file: {error.strerror}.") from None
        if len(content) > MAX_JOB_BYTES:
            raise JobError(
                f"{self.name} is over {MAX_JOB_BYTES:,} bytes, the limit for a job file. "
                "If it is a table, `nearkin init` writes a job for it."
            )
        return content

    def _node(self, event: Any, place: Place) -> Any:
        where = f"{self.name}, line {event.start_mark.line + 1}"
        if len(place) > MAX_DEPTH:
            raise JobError(f"{where}: the job is nested more than {MAX_DEPTH} deep, which is the limit.")
        before = self._values
        self._values += 1
        value: Any
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise JobError(f"{where}: *{event.anchor} names no anchor. If it is a pattern, put quotes round it.")
            value, size = self._anchors[event.anchor]
            self._values += size
            if self._values > MAX_VALUES:
                raise JobError(f"{where}: the job's aliases expand to more than {MAX_VALUES:,} values, the limit.")
            return value
        if isinstance(event, events.ScalarEvent):
            value = None if not event.style and event.value in ("", "~", "null", "Null", "NULL") else event.value
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._node(item, (*place, index)) for index, item in enumerate(self._children())]
        else:
            value = self._mapping(place)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield event

    def _mapping(self, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._children():
            line = event.start_mark.line + 1
            if not isinstance(event, events.ScalarEvent):
                raise JobError(f"{self.name}, line {line}: a key must be plain text. Put quotes round it.")
            key = event.value
            if key in own:
                first = self.lines[*place, key]
                self.faults.append(f"{self.name}, line {line}: {quoted(key)} is already on line {first}. Keep one.")
            self.lines[*place, key] = line
            own[key] = self._node(next(self._events), (*place, key))
        bases = own.pop("<<", [])
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise JobError(f"{self.name}, line {self.lines[*place, '<<']}: << takes an alias of keys and values.")
            own |= {key: value for key, value in base.items() if key not in own}
        return own
