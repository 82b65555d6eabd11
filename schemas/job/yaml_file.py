"""Reads a job file's YAML. A scalar keeps its spelling, so `no` and `007` mean what they do in a table."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import ComposerError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import Node, ScalarNode, SequenceNode

from nearkin.schemas.encoding import detect_encoding, is_garbled
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import nearest, quoted

MAX_JOB_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 500_000
_TOO_DEEP = f"the job is nested more than {MAX_DEPTH} deep, which is the limit."
Place = tuple[str | int, ...]


class JobFile:
    """`keys` is the file's content, `lines` the line of each key, and `faults` what is wrong with valid YAML."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.lines: dict[Place, int] = {}
        self.faults: list[str] = []
        self._values = 0
        self.text = self._decoded(self._content(path))
        try:
            documents = [self._value(node, ()) for node in YAML(typ="base", pure=True).compose_all(self.text)]
        except RecursionError:
            raise JobError(f"{self.name}: {_TOO_DEEP}") from None
        except ComposerError as error:
            where = f"{self.name}, line {error.problem_mark.line + 1}"
            raise JobError(f"{where}: a * names no anchor. If it is a pattern, put quotes round it.") from None
        except MarkedYAMLError as error:
            tab = "\\t" in str(error.problem)
            remedy = "Indent with spaces, not tabs." if tab else "Check the indentation, brackets and quotes there."
            if "\u00a0" in self.text:
                remedy += " The file has no-break spaces, as text from a web page does: make them plain ones."
            where = f"{self.name}, line {(error.problem_mark or error.context_mark).line + 1}"
            raise JobError(f"{where}: this is not valid YAML ({error.problem}). {remedy}") from None
        except YAMLError:
            raise JobError(f"{self.name} is not a job file, as it is not plain text. Save it as UTF-8 text.") from None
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

    def _decoded(self, content: bytes) -> str:
        encoding = detect_encoding(content)
        text = content.decode(encoding, "replace").removeprefix("\ufeff").replace("\r\n", "\n")
        for number, line in enumerate(text.split("\n"), 1):
            if ("\ufffd" in line and "\ufffd".encode() not in content) or (
                not encoding.startswith("utf") and is_garbled(line, encoding)
            ):
                raise JobError(f"{self.name}, line {number} is garbled if read as {encoding}. Save it as UTF-8 text.")
        return text

    def _value(self, node: Node, place: Place) -> Any:
        """An alias is the very node of its anchor, so a small file can stand for very many values."""
        self._values += 1
        if len(place) > MAX_DEPTH:
            raise JobError(f"{self._line(node)}: {_TOO_DEEP}")
        if self._values > MAX_VALUES:
            raise JobError(f"{self._line(node)}: its aliases expand to more than {MAX_VALUES:,} values, the limit.")
        if isinstance(node, ScalarNode):
            return None if not node.style and node.value in ("", "~", "null", "Null", "NULL") else self._text(node)
        if isinstance(node, SequenceNode):
            return [self._value(item, (*place, index)) for index, item in enumerate(node.value)]
        return self._mapping(node, place)

    def _mapping(self, node: Node, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for name, value in node.value:
            if not isinstance(name, ScalarNode):
                raise JobError(f"{self._line(name)}: a key must be plain text. Put quotes round it.")
            key = self._text(name)
            if key in own:
                first = self.lines[*place, key]
                self.faults.append(f"{self._line(name)}: {quoted(key)} is already on line {first}. Keep one.")
            self.lines[*place, key] = name.start_mark.line + 1
            own[key] = self._value(value, (*place, key))
        bases = own.pop("<<", [])
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise JobError(f"{self.name}, line {self.lines[*place, '<<']}: << takes an alias of keys and values.")
            own |= {key: value for key, value in base.items() if key not in own}
        return own

    def _text(self, node: Node) -> str:
        """JSON writes an emoji as the escapes of its two halves in UTF-16, which YAML leaves apart."""
        text: str = node.value
        try:
            return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise JobError(f"{self._line(node)}: a \\u escape is only half of a character. Write the whole.") from None

    def _line(self, node: Node) -> str:
        return f"{self.name}, line {node.start_mark.line + 1}"
