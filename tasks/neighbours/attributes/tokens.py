"""Splits text into words, or into runs of three characters."""

import unicodedata
from functools import cache
from itertools import pairwise

import regex

from nearkin.tasks.neighbours.attributes.words import fold

# Chinese and Japanese put no space between words, nor do Thai, Lao, Khmer and Burmese (line break class SA).
_UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{lb=SA}]&&[\p{L}\p{Nl}]]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_LETTERS = rf"{_SPACED}[{_SPACED}\p{{M}}]*"
# The signs of C++, C# and S9+ belong to the name. Those of 5+, salt+pepper and item#12 do not.
_SIGNS = rf"(?<=\p{{L}}\p{{N}}*)(?:\+\+|[+#](?![{_SPACED}--\p{{Hangul}}]))"
_WORD = rf"({_UNSPACED}[{_UNSPACED}\p{{M}}]*)|({_LETTERS}(?:_+{_LETTERS})*(?:{_SIGNS})?)"
_JOINER = r"(?<=[\p{L}\p{N}\p{M}])[\-/.‐]+(?=[\p{L}\p{N}])"
_PUNCTUATION = ".,;:!?()[]/-*'\""

# Soft hyphens and joiners are invisible. Greek drops its accents in capitals.
_INVISIBLE_AND_GREEK = str.maketrans("άέήίόύώ", "αεηιουω", "\u00ad\u200c\u200d\u2060")
# Normalised, Nike™ would be one word, niketm.
_MARKS = str.maketrans("™℠♯", "  #")
_TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")
_STROKES = str.maketrans("øłđħı", "oldhi")


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    """Compiles on first use, which a job without text is spared."""
    return regex.compile(pattern, regex.VERSION1)


def words(text: str, language: str) -> list[str]:
    """The words in lower case. In a script without spaces, each pair of adjacent characters stands for a word."""
    text = _lower_case(text, language)
    if word := _plain_word(text):
        return [word]
    found: list[str] = []
    for unspaced, word in _compiled(_WORD).findall(text):
        found += [word] if word else _pairs(unspaced)
    return found


def trigrams(text: str, language: str) -> list[str]:
    """The runs of three characters in each word, which has a space added at each end."""
    text = _lower_case(text, language)
    if word := _plain_word(text):
        padded = [f" {word} "]
    else:
        text = _compiled(_JOINER).sub("", _without_accents(text))
        padded = [f" {unspaced or word} " for unspaced, word in _compiled(_WORD).findall(text)]
    return [word[start : start + 3] for word in padded for start in range(len(word) - 2)]


def _plain_word(text: str) -> str | None:
    """Most text between two spaces is one ASCII word with some punctuation, which needs no regular expression."""
    word = text.strip(_PUNCTUATION)
    return word if word.isascii() and word.isalnum() else None


def _lower_case(text: str, language: str) -> str:
    if language == "turkish":
        text = unicodedata.normalize("NFC", text).translate(_TURKISH_CAPITALS)
    elif language == "irish":  # nAthair is n-athair
        text = _compiled(r"\b([nt])(?=[AEIOUÁÉÍÓÚ])").sub(r"\1-", text)
    text = fold(text if text.isascii() else text.translate(_MARKS))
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
