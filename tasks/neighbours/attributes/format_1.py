"""How results of format 1 split text and tags. A query on such a result must find the terms that it stored."""

import re
from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa
import regex
from pydantic_core import from_json

from nearkin.tasks.ingest.cells import each_distinct
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.tags import TagsEncoder
from nearkin.tasks.neighbours.attributes.text import TextEncoder
from nearkin.tasks.neighbours.attributes.words import casefolded

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]&&[\p{L}\p{N}]]"
_WORD = rf"(?V1){_UNSPACED}\p{{M}}*|(?:[[\p{{L}}\p{{N}}_]--{_UNSPACED}]\p{{M}}*)+"
_LIST = r"""\[([^\[\]]*|['"].*)\]"""
_QUOTED = r"""(?<=[\[,\s])('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?=[\],\s])"""


class Format1Text(TextEncoder):
    """Markup counts as words, signs do not, and each character of Chinese, Japanese or Thai is a word."""

    def combine(self, columns: Sequence[pa.Array]) -> pa.Array:
        return columns[0]

    def words_of(self, pieces: pa.Array) -> pa.Array:
        return each_distinct(pieces, lambda piece: regex.findall(_WORD, casefolded(piece)), pa.list_(pa.string()))


class Format1Tags(TagsEncoder):
    """Only square brackets make a list, and İ is no i."""

    def split(self, texts: pa.Array) -> pa.Array:
        return each_distinct(texts, self._tags, pa.list_(pa.string()))

    def _tags_in(self, piece: str) -> list[str]:
        return [tag] if (tag := casefolded(piece)) else []

    def _tags(self, text: str) -> list[str]:
        if not re.fullmatch(_LIST, text):
            return text.split(self.spec.separator)
        with suppress(ValueError):
            return [str(tag) for tag in from_json(text) if tag is not None]
        if tags := re.findall(_QUOTED, text):
            return [re.sub(r"\\(.)", r"\1", tag[1:-1]) for tag in tags]
        return text[1:-1].replace(self.spec.separator, ",").split(",")


ENCODERS: dict[str, type[Encoder]] = {"text": Format1Text, "tags": Format1Tags}


def is_its_state(state: pa.Table) -> bool:
    """True for the vocabulary of text or tags in a result of format 1. The other types' states have not changed."""
    return state.column_names == ["term", "rarity"]
