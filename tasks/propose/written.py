"""Recognises a column of text that is numbers or dates, but for a few stray values."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import Kind
from nearkin.tasks.ingest.parsing.formats import CODE, POINT, Survey, decide
from nearkin.tasks.ingest.parsing.numbers import MEASURE

STRAY_SHARE, STRAY_ROWS = 0.05, 2
"""A column may have this share of stray values, or this many, whatever they are."""
PLACEHOLDERS = 3
"""It may also have this many different words with no digit, such as `?`, in up to half of its rows."""


@dataclass
class Written:
    kind: Kind
    strays: list[str]
    """The distinct values that are not of that kind."""
    stray_rows: int
    doubt: str | None
    """What nothing settles, and the key that would."""
    is_plain: bool
    """Whether the other values are numbers as SQL reads them."""


def written_values(sample: pa.Array, counted: pa.StructArray, spec: Input, point: bool) -> Written | None:
    """`counted` has all the distinct `values`, with their `counts`."""
    if pc.mean(pc.match_substring_regex(sample, r"\d")).as_py() < 0.5:
        return None
    if pc.all(pc.starts_with(sample, "(")).as_py() and pc.match_substring_regex(sample, POINT).true_count:
        return None
    # 00:30:00 begins as a code does.
    codes = pc.mean(pc.and_not(pc.match_substring_regex(sample, CODE), pc.match_substring(sample, ":"))).as_py() > 0.01
    kinds: list[Kind] = ["date"] if codes else ["number", "date"]
    for kind in kinds:
        survey = Survey(kind, spec)
        # A glance at the sample spares most columns the reading of all their values.
        glance = _read(survey, sample[:200].value_counts(), point)
        if glance.stray_rows > len(sample[:200]) / 2:
            continue
        found = _read(survey, counted, point)
        rows, strays = pc.sum(counted.field("counts")).as_py(), found.strays
        with_digits = any(re.search(r"\d", stray) for stray in strays)
        few = found.stray_rows <= max(STRAY_SHARE * rows, STRAY_ROWS) or (
            len(strays) <= PLACEHOLDERS and not with_digits
        )
        # 512 GB beside 1 TB are no faulty numbers, but categories.
        other_units = with_digits and re.fullmatch(MEASURE, survey.unit)
        if few and found.stray_rows <= rows / 2 and not other_units:
            return found
    return None


def _read(survey: Survey, counted: pa.StructArray, point: bool) -> Written:
    texts, counts = counted.flatten()
    survey.learn(texts)
    decide([survey], point)
    present, values = survey.read(texts)
    stray = pc.and_(present.is_valid(), values.is_null())
    plain = pc.all(pc.match_substring_regex(texts.filter(values.is_valid()), r"^-?\d*\.?\d+$")).as_py()
    assert survey.kind
    return Written(
        survey.kind,
        present.filter(stray).to_pylist(),
        pc.sum(counts.filter(stray)).as_py() or 0,
        survey.ambiguity,
        bool(plain) and survey.kind == "number" and survey.style.decimal != ",",
    )
