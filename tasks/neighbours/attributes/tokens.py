"""Splits text into words, or into runs of three characters."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from nearkin.tasks.common.arrays import from_lists, ranges, starts_of, to_lists, to_numpy, whole
from nearkin.tasks.neighbours.attributes.words import casefolded

# Chinese and Japanese put no space between words, nor do Thai, Lao, Khmer and Burmese (line break class SA).
_UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{lb=SA}]&&[\p{L}\p{Nl}]]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_LETTERS = rf"{_SPACED}[{_SPACED}\p{{M}}]*"
# The signs of C++, C# and S9+ belong to the name. Those of 5+, salt+pepper and item#12 do not.
_SIGNS = rf"(?<=\p{{L}}\p{{N}}*)(?:\+\+|[+#](?![{_SPACED}--\p{{Hangul}}]))"
_WORD = rf"({_UNSPACED}[{_UNSPACED}\p{{M}}]*)|({_LETTERS}(?:_+{_LETTERS})*(?:{_SIGNS})?)"
_JOINER = r"(?<=[\p{L}\p{N}\p{M}])[\-/.‐]+(?=[\p{L}\p{N}])"
_PLAIN_JOINER = r"\b[-/.]+\b"
_PUNCTUATION = ".,;:!?()[]/-*'\""
_PLAIN = f"^[a-z0-9{re.escape(_PUNCTUATION)}]+$"

# Soft hyphens and joiners are invisible. Greek drops its accents in capitals.
_INVISIBLE_AND_GREEK = str.maketrans("άέήίόύώ", "αεηιουω", "\u00ad\u200c\u200d\u2060")
# Normalised, Nike™ would be one word, niketm.
_MARKS = str.maketrans("™℠♯", "  #")
_TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")
_OWN_CAPITALS = ("turkish", "irish")
_STROKES = str.maketrans("øłđħı", "oldhi")


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    """Compiles on first use, which a job without text is spared."""
    return regex.compile(pattern, regex.VERSION1)


def words(texts: pa.Array, language: str) -> pa.Array:
    """Each text's words in lower case. In a script without spaces, two adjacent characters stand for a word."""
    return _split(texts, language, whole_words=False)


def trigrams(texts: pa.Array, language: str) -> pa.Array:
    """For each text, the runs of three characters in each word, which has a space added at each end."""
    starts, found = from_lists(_split(texts, language, whole_words=True))
    lengths = to_numpy(pc.utf8_length(found))
    spaced = np.frombuffer(" ".join(["", *found.to_pylist(), ""]).encode("utf-32-le"), np.uint32)
    firsts = ranges(starts_of(lengths + 1)[:-1], lengths)
    runs = np.column_stack([spaced[firsts + place] for place in range(3)]).view("<U3").ravel()
    return to_lists(starts_of(lengths)[starts], whole(pa.array(runs, pa.string())))


def _split(texts: pa.Array, language: str, *, whole_words: bool) -> pa.Array:
    """Most text is ASCII letters and digits with plain punctuation, which Python need not look at."""
    bare = pc.ascii_lower(pc.ascii_trim(texts, _PUNCTUATION))
    plain = to_numpy(pc.match_substring_regex(bare, _PLAIN)) & (language not in _OWN_CAPITALS)
    split = _whole_words if whole_words else _words
    others = (split(_lower_case(text, language)) for text in texts.filter(~plain).to_pylist())
    joined = pc.replace_substring_regex(bare, _PLAIN_JOINER, "") if whole_words else bare
    parts = pc.split_pattern_regex(joined, "[^a-z0-9]+")
    both = pa.concat_arrays([parts, pa.array(others, parts.type)])
    return both.take(np.where(plain, np.arange(len(texts)), len(texts) - 1 + np.cumsum(~plain)))


def _words(text: str) -> list[str]:
    found: list[str] = []
    for unspaced, word in _compiled(_WORD).findall(text):
        found += [word] if word else _pairs(unspaced)
    return found


def _whole_words(text: str) -> list[str]:
    """Without accents, and without the joiners inside a word. A run of a script without spaces is one word."""
    text = _compiled(_JOINER).sub("", _without_accents(text))
    return [unspaced or word for unspaced, word in _compiled(_WORD).findall(text)]


def _lower_case(text: str, language: str) -> str:
    if language == "turkish":
        text = unicodedata.normalize("NFC", text).translate(_TURKISH_CAPITALS)
    elif language == "irish":  # nAthair is n-athair
        text = _compiled(r"\b([nt])(?=[AEIOUÁÉÍÓÚ])").sub(r"\1-", text)
    text = casefolded(text if text.isascii() else text.translate(_MARKS))
    return text if text.isascii() else text.replace("i\u0307", "i").translate(_INVISIBLE_AND_GREEK)


def _without_accents(text: str) -> str:
    """Drops the accents of Latin, Greek and Cyrillic letters. The marks of other scripts are vowels, and stay."""
    if text.isascii():
        return text
    bare = _compiled(r"[\u0300-\u036f]").sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_STROKES)


def _pairs(run: str) -> list[str]:
    """A Chinese character has a meaning of its own, so it also counts alone."""
    characters = _compiled(r"\X").findall(run)
    if len(characters) == 1:
        return characters
    return [*map("".join, pairwise(characters)), *_compiled(r"\p{Han}").findall(run)]
