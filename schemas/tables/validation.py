"""Runs a Pandera schema, and names the rules that a table breaks."""

from typing import NamedTuple

import pandera.pyarrow as pandera
import pyarrow as pa
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaErrorReason, SchemaErrors

WRONG_TYPE, BLANK, REPEATED = "of the wrong type", "blank", "repeated"
_BUILT_IN = {
    SchemaErrorReason.WRONG_DATATYPE: WRONG_TYPE,
    SchemaErrorReason.SERIES_CONTAINS_NULLS: BLANK,
    SchemaErrorReason.SERIES_CONTAINS_DUPLICATES: REPEATED,
}


class BrokenRule(NamedTuple):
    column: str
    rule: str
    """WRONG_TYPE, BLANK, REPEATED, or the name of a check."""


def broken_rules(
    schema: pandera.DataFrameSchema, table: pa.Table, depth: ValidationDepth = ValidationDepth.SCHEMA_AND_DATA
) -> list[BrokenRule]:
    """Pandera's verdict on the table. A check that raises an error counts as broken."""
    try:
        # PANDERA_VALIDATION_ENABLED and PANDERA_VALIDATION_DEPTH are meant for the caller's own schemas.
        with config_context(validation_enabled=True, validation_depth=depth):
            schema.validate(table, lazy=True)
    except SchemaErrors as errors:
        return [
            BrokenRule(error.schema.name, _BUILT_IN.get(error.reason_code) or getattr(error.check, "name", error.check))
            for error in errors.schema_errors
        ]
    return []
