"""Finds how a column of text writes its values. A sample proposes a format, and every value must bear it out."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import Kind
from nearkin.schemas.wording import quoted
from nearkin.tasks.ingest.cells import blanked
from nearkin.tasks.ingest.parsing import candidates
from nearkin.tasks.ingest.parsing.candidates import BOOLEAN, OPTIONAL, REQUIRED, TEXT, TIME, WHOLE, Format
from nearkin.tasks.ingest.parsing.dates import MONTH, YEARS_FROM, DateDoubts
from nearkin.tasks.ingest.parsing.numbers import MEASURE, SIGNED, whole_numbers
from nearkin.tasks.ingest.parsing.values import BOOLEAN_WORDS, Style, converted, present, times_of_day

SAMPLE = 500
# Text that only looks like a number: +4420, 02134, a long id, and 1E5.
CODE = r"^(\+|[-(]?0\d|-?\d{16,}$|\d+[eE]\d+$)"
# As PostgreSQL prints a point. Accountants write a negative amount so, but rarely a whole column of them.
POINT = r"^\(\d+,(\d\d?|\d{4,})\)$"
# Where these signs stand before an amount, its comma parts the thousands.
_POINTED = r"\.|^[-(]?(US)?[$£¥₹]"
_UNSETTLED, _BESIDE = "and no other value settles it.\nAdd", "beside the table's path in the job"
_DECIMAL = f'could have a decimal mark or a thousands separator, {_UNSETTLED} `decimal: "."` or `decimal: ","`'
_ORDER = f"could have the day or the month first, {_UNSETTLED} `date_order: dmy` or `date_order: mdy`"
_YEAR = f"its two-digit years could come first or last.\nAdd `date_order: ymd`, or else `dmy` or `mdy`, {_BESIDE}"
_CENTURY = f"its two-digit years fit two centuries.\nAdd the earliest year, as in `years_from: 1930`, {_BESIDE}"
_SPANS = "its times could be spans of time or end in offsets.\nSplit the spans, or write 2026-03-31T09:00-11:00"


class Survey:
    """The evidence on one column's format.

    A column that the job needs as a number, date, boolean or vector takes the format that reads most of it. Any other
    takes one that reads all of it without loss, or stays text. One that is needed as text must keep its spelling.
    """

    def __init__(self, kind: Kind | None, spec: Input, blanks: Sequence[str] = (), *, keep_zeros: bool = False) -> None:
        """With `keep_zeros`, a column such as 1.9, 1.10 is no column of numbers, as 1.10 would become 1.1."""
        self.kind, self.spec, self.blanks, self.keep_zeros = kind, spec, blanks, keep_zeros
        self.optional = kind in OPTIONAL
        formats = OPTIONAL[kind] if self.optional else REQUIRED[kind]
        given = {"number": spec.decimal, "date": spec.date_order}
        self.misses = {f: 0 for f in formats if not f.choice or given[f.kind] in (None, f.choice)}
        self.witness = kind != "any" and len(self.misses) == len(formats)
        """Whether its values alone choose its format, so that the choice says something of the other columns."""
        self.format = TEXT
        self.unit = ""
        self.doubt: str | None = None
        """A value that two formats read differently."""
        self.ambiguity: str | None = None
        """What nothing settles, and the key that would."""
        self.places: set[int] = set()
        """How many digits its fractions have."""
        self.has_zeros = False
        """Whether a fraction of two digits or more ends in a zero."""
        self._words: set[str] = set()
        self._filled = False
        self._dates = DateDoubts()

    @property
    def style(self) -> Style:
        return self._style(self.format)

    def _style(self, format: Format) -> Style:
        decimal, order = (format.choice if format.kind == kind else None for kind in ("number", "date"))
        return Style(decimal, order or self.spec.date_order, self.unit, self.spec.years_from or YEARS_FROM)

    def read(self, texts: pa.Array, format: Format | None = None) -> tuple[pa.Array, pa.Array]:
        """The texts that are not blank, and their values: null where the format does not fit."""
        format = format or self.format
        if format == TEXT:
            return texts, texts
        if format == WHOLE and not self.blanks and self._bare and (values := whole_numbers(texts)) is not None:
            return texts, values
        if self.kind not in ("text", "list", "any"):
            texts = present(texts, self.kind or format.kind, self.blanks, self._style(format))
        if format == WHOLE:
            is_whole = pc.match_substring_regex(texts, r"^(0|-?[1-9][0-9]{0,17})$" if self._bare else "^0$")
            return texts, blanked(texts, pc.invert(is_whole)).cast(pa.int64())
        values = times_of_day(texts) if format == TIME else converted(texts, format.kind, self._style(format))
        if format.kind == "date":
            self._dates.note(texts, values)
            # 2011-12 may as well be a season.
            values = blanked(values, pc.match_substring_regex(texts, MONTH)) if self.optional else values
        if format.narrow:
            days = values.cast(pa.date32(), safe=False)
            values = blanked(days, pc.not_equal(days.cast(values.type), values))
        elif self.optional and format.kind == "number":
            # 64 GB would lose its measure, and tags may be numbers with commas between them.
            lossy = r"[^-.\d]" if self.kind == "any" else f"{MEASURE}[-)]?$|:|^-?PT?\\d| day| mon| year"
            values = blanked(values, pc.match_substring_regex(texts, f"{CODE}|{POINT}|{lossy}"))
            if self.keep_zeros and format.choice and not self.unit and self._loses_zeros(texts, values, format.choice):
                values = pa.nulls(len(values), values.type)
        elif self.optional and format == BOOLEAN:
            values = blanked(values, pc.match_substring_regex(texts, r"^\d"))
        return texts, values

    @property
    def _bare(self) -> bool:
        """Whether a number with no sign fits the column's unit."""
        return self.unit not in SIGNED

    def _loses_zeros(self, texts: pa.Array, values: pa.Array, mark: str) -> bool:
        """True once the column has shown a last zero, as in 1.10, that no fixed number of places explains."""
        fractions = texts.filter(pc.and_(values.is_valid(), pc.match_substring(texts, mark)))
        places = pc.subtract(pc.binary_length(fractions), pc.add(pc.find_substring(fractions, mark), 1))
        self.places.update(places.unique().to_pylist())
        self.has_zeros |= pc.and_(pc.ends_with(fractions, "0"), pc.greater(places, 1)).true_count > 0
        return self.has_zeros and len(self.places) > 1

    def learn(self, texts: pa.Array) -> None:
        """Counts the texts that each format fails to read."""
        texts = texts.drop_null()
        if not self.misses or not len(texts):
            return
        filled = present(texts, "endpoint" if self.kind == "endpoint" else "boolean", self.blanks).drop_null()
        first = filled[:1].to_pylist()
        late, self._filled = self._filled, self._filled or bool(first)
        if self.optional and first:
            # Most columns are settled by their first value.
            kinds = candidates.kinds_of(first[0])
            self.misses = {format: count for format, count in self.misses.items() if format.kind in kinds}
        may_have_unit = self.kind in (None, "number", "endpoint") and any(f.kind == "number" for f in self.misses)
        if may_have_unit and not self.unit:
            self.unit = candidates.commonest_unit(filled, late=late)
        if BOOLEAN in self.misses and self.optional:
            self._words.update(pc.utf8_lower(filled).unique()[:9].to_pylist())
        for format in list(self.misses):
            found, values = self.read(texts, format)
            missed = values.null_count - found.null_count
            self.misses[format] += missed
            if missed and self.optional:
                del self.misses[format]
            elif not missed and not format.choice and format.kind in ("number", "date", "endpoint") and first:
                # The wider formats of this kind read the same. The other kinds are out.
                self.misses = {f: count for f, count in self.misses.items() if f.kind == format.kind}
                break
            if format.choice and not self.doubt:
                unsure = self.read(texts, replace(format, choice=None))[1].is_null()
                self.doubt = next(iter(texts.filter(pc.and_(unsure, values.is_valid()))[:1].to_pylist()), None)

    def best(self) -> list[Format]:
        """The format that fits best, or two that fit equally and disagree. None while nothing speaks for any."""
        if self.optional and not (self.misses and self._filled):
            return []
        fewest = min(self.misses.values())
        first, *others = [format for format, count in self.misses.items() if count == fewest]
        if first == BOOLEAN and self.optional:
            # A column of F alone may be sexes or grades, and one of NO countries.
            sure = self._words <= {"true", "false"} or any(self._words >= set(pair) for pair in BOOLEAN_WORDS)
            return [first] if sure else []
        return [first, *(f for f in others if first.choice and f.choice and replace(f, choice=first.choice) == first)]

    @property
    def open(self) -> bool:
        """Whether later values could still decide the format, without failing the present one."""
        return bool(self.misses) and (len(self.best()) != 1 or bool(self.ambiguity))

    def settle(self, formats: Sequence[Format]) -> None:
        """Takes the first of the formats that are left. An ambiguous column that needs no type stays text."""
        first, self.ambiguity = formats[0] if formats else TEXT, None
        if first.kind == "date" and not self.spec.date_order and self._dates.year_may_come_first():
            self.ambiguity = _YEAR
        elif len(formats) > 1:
            self.ambiguity = f"{quoted(self.doubt)} {_ORDER if first.kind == 'date' else _DECIMAL} {_BESIDE}"
        elif first.kind == "date" and not self.spec.years_from and self._dates.may_change_century():
            self.ambiguity = _CENTURY
        elif first.kind == "date" and self._dates.may_be_spans:
            self.ambiguity = _SPANS
        self.format = TEXT if self.ambiguity and self.optional else first

    def fault(self, label: str, column: str) -> str:
        return f"{label}: column {quoted(column)} is ambiguous: {self.ambiguity}."


def decide(surveys: Sequence[Survey], point: bool) -> None:
    """Sets each format. Where a column's own values leave two, the table's other columns settle it if they agree.

    `point` is true if the file's format implies a decimal point, as commas between the cells do.
    """
    best = [survey.best() for survey in surveys]
    shown = {own[0].choice for survey, own in zip(surveys, best, strict=True) if len(own) == 1 and survey.witness}
    for survey, formats in zip(surveys, best, strict=True):
        hints = shown | ({"."} if point and re.search(_POINTED, survey.doubt or "") else set())
        hinted = [format for format in formats if format.choice in hints]
        survey.settle(hinted if len(hinted) == 1 else formats)


def surveyed(texts: pa.Array, kind: Kind | None, spec: Input, point: bool, blanks: Sequence[str] = ()) -> Survey:
    """The survey of one column by itself."""
    survey = Survey(kind, spec, blanks)
    survey.learn(texts)
    decide([survey], point)
    return survey
