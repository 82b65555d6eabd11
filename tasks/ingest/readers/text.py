"""Turns a text file into blocks of UTF-8, and finds the cells that its encoding has spoilt."""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.encoding import detect_encoding, is_garbled
from nearkin.schemas.errors import JobError
from nearkin.tasks.ingest.log import log
from nearkin.tasks.ingest.sheet import Flaw, Part, cell_too_large
from nearkin.tasks.ingest.storage import File

HEAD_BYTES = 2**20
MAX_LINE_BYTES = 64 * 2**20
# Unicode keeps this character for a program's own use. It stands for bytes that could not be decoded.
_UNDECODED = "\ufdd0"
codecs.register_error("nearkin", lambda error: (_UNDECODED, error.end))
_REMEDY = "Correct the rows, save the file as UTF-8, or add its encoding beside its path, such as `encoding: cp1252`."
_MIXED = "Correct those rows. Until then the file is not taken for UTF-8, which garbles the others."


class TextFile:
    """Unless the job states the encoding, the first block that is not plain ASCII decides it."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.label = file, file.label
        self.encoding = encoding and codecs.lookup(encoding).name.removesuffix("-sig")
        self.guessed: dict[str, str] = {}
        self._has_undecoded = False

    def chunks(self, size: int) -> Iterator[bytes]:
        """The whole text as UTF-8, about `size` bytes at a time."""
        with self.file.open() as stream:
            decoder, mark = None, codecs.BOM_UTF8
            # With the rest of its line, a chunk shows the detector no half of a character.
            while chunk := stream.read(size) + stream.readline(2**16):
                if not self.encoding and (not chunk.isascii() or (mark and b"\0" in chunk[:64])):
                    self._detect(chunk)
                if self.encoding and not (self.encoding == "utf-8" and not decoder and _is_utf8(chunk)):
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)("nearkin")
                    chunk = self._decoded(decoder, chunk)
                yield chunk.removeprefix(mark)
                mark = b""
            if decoder:
                yield self._decoded(decoder, b"")

    def _detect(self, chunk: bytes) -> None:
        self.encoding = detect_encoding(chunk)
        if self.encoding != "utf-8":
            self.guessed["encoding"] = self.encoding
        if not self.encoding.startswith("utf"):
            log.warning(
                "%s is not UTF-8, and is read as %s. State its `encoding` to be sure.", self.label, self.encoding
            )

    def _decoded(self, decoder: codecs.IncrementalDecoder, chunk: bytes) -> bytes:
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError:
            raise JobError(f"{self.label} is not text in {self.encoding}. Correct its `encoding` in the job.") from None
        self._has_undecoded |= _UNDECODED in text
        return text.encode()

    def blocks(self, size: int) -> Iterator[bytes]:
        """The text in whole lines, each with its line end."""
        rest: list[bytes] = []
        done = 0
        for chunk, following in pairwise(chain(filter(None, self.chunks(size)), [b""])):
            if not following and not chunk.endswith(b"\n"):
                chunk += b"\n"
            # A last CR may be the first half of a CR LF.
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
            if end:
                yield b"".join([*rest, chunk[:end]])
                rest, done = [], done + 1
            rest += [chunk[end:]] if end < len(chunk) else []
            if sum(map(len, rest)) > MAX_LINE_BYTES:
                above = sum(len(block.splitlines()) for block in islice(self.blocks(size), done))
                raise cell_too_large(f"{self.label}: row {above + 1}")

    def lines(self) -> Iterator[str]:
        for block in self.blocks(HEAD_BYTES):
            yield from io.StringIO(block.decode(), newline="")

    def checked(self, part: Part) -> Part:
        """The part, with a flaw for its cells that could not be decoded, or that a guessed code page has garbled."""
        code_page = not self.guessed.get("encoding", "utf").startswith("utf")
        if not (self._has_undecoded or code_page):
            return part
        cells = list(_cells_beyond_ascii(part))
        undecoded = {row: cell.replace(_UNDECODED, "\ufffd") for row, cell in cells if _UNDECODED in cell}
        flaws = [Flaw(f"not valid {self.encoding}", _REMEDY, undecoded)]
        if code_page:
            garbled = {cell for cell in {cell for _, cell in cells} if is_garbled(cell, self.guessed["encoding"])}
            spoilt = {row: cell for row, cell in cells if cell in garbled}
            others = {row: cell for row, cell in cells if cell not in garbled}
            if len(others) <= len(spoilt):
                flaws.append(Flaw("not UTF-8, as the others are", _MIXED, others))
            flaws.append(Flaw(f"garbled if the file is read as {self.encoding}", _REMEDY, spoilt))
        part.flaws += [flaw for flaw in flaws if flaw.texts]
        return part


def _is_utf8(chunk: bytes) -> bool:
    with suppress(pa.ArrowInvalid):
        return chunk.isascii() or bool(len(pa.array([chunk], pa.large_binary()).cast(pa.large_string())))
    return False


def _cells_beyond_ascii(part: Part) -> Iterator[tuple[int, str]]:
    for column in part.columns:
        rows = np.asarray(part.rows)
        if pa.types.is_list(column.type):
            rows, column = rows[np.array(column.value_parent_indices())], column.flatten()
        if column.type == pa.string():
            beyond = pc.invert(pc.string_is_ascii(column)).fill_null(False)
            yield from zip(rows[np.array(beyond)].tolist(), column.filter(beyond).to_pylist(), strict=True)
