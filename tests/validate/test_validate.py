import json

import pandera.pyarrow as pandera
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pandera.config import config_context

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.schemas.tables.inputs import VALUE, WRITTEN, broken_input_rules
from nearkin.schemas.tables.validation import WRONG_TYPE
from nearkin.tasks.ingest import ingest
from nearkin.tasks.ingest.parsing.values import Style
from nearkin.tasks.validate import read_validated, read_validated_row

LEVELS = Check(lambda values: pc.is_in(values, pa.array(["mild", "hot"])), "not levels", "Add them to the levels.")
KINDS = {"id": "id", "x": "number", "spice": ColumnSpec("spice", "text", "attributes.spice", checks=[LEVELS])}
TEXT = "Recipes\nid,x,spice,price\na,1,mild,5\nb,two,hott,5\n\na,3,,5\n,4,extra hot,5\ne,5,extra hot,5\nf,6,hot,5\n"


def test_all_faults_come_together_with_the_files_row_numbers(read):
    assert read.fault(TEXT, KINDS | {"prize": "number"}).split("\n\n") == [
        't.csv has no column "prize", which prize needs. Did you mean "price"?',
        't.csv: column "id" is blank in row 7.\nFill them in, or remove the rows.',
        't.csv: column "id" has 2 values that are repeated: "a" (rows 3, 6).\n'
        "Give each row its own value, or remove the extra rows.",
        't.csv: column "x" has 1 value that is not a number: "two" (row 4).\n'
        "Correct the rows, or list the values that mean blank under `missing_value`.",
        't.csv: column "spice" has 3 values that are not levels: "hott" (row 4), "extra hot" (rows 7, 8).\n'
        "Add them to the levels.",
    ]


def test_typed_columns_are_checked_too(read):
    table = pa.table({"id": [1, 1], "x": [1.0, float("inf")], "b": [1, 2], "c": [[1], [2]], "d": [1, 2]})
    fault = read.fault(table, {"id": "id", "x": "number", "b": "boolean", "c": "text", "d": "date"})
    for words in ('"1" (rows 1, 2)', '"inf" (row 2)', 'not true or false: "2"', "lists or records", "not dates"):
        assert words in fault


def test_a_message_stays_short_and_harmless(read):
    header = ",".join(f"c{n}" for n in range(100))
    rows = "\n".join(",".join([f"\x1b[2J{n}" + "x" * 200] * 100) for n in range(50))
    fault = read.fault(f"{header}\n{rows}", {f"c{n}": "number" for n in range(100)})
    assert fault.endswith("t.csv has 70 more faults.")
    assert "and 45 more" in fault
    assert "\x1b" not in fault


def test_quarantine_sets_rows_aside_with_their_reasons(read):
    table = read.table(TEXT + "g,1\n", KINDS, job={"on_bad_rows": "quarantine", "max_bad_share": 0.9})
    assert (table.rows, table.read(read.needs)[0].to_pylist()) == (1, ["f"])
    rejected = read.db.rows("from rejected")
    assert [row[:3] for row in rejected] == [("t", "t.csv", number) for number in (3, 4, 6, 7, 8, 10)]
    assert rejected[1][3] == ['spice: "hott" is not a level', 'x: "two" is not a number']
    assert json.loads(rejected[1][4]) == {"id": "b", "x": "two", "spice": "hott", "price": 5}
    assert json.loads(rejected[5][4]) == {"row": "g,1"}


@pytest.mark.parametrize("share", [0.25, 0.24])
def test_quarantine_stops_at_its_share(read, share):
    data, job = {"id": ["a", None, "c", "d"]}, {"on_bad_rows": "quarantine", "max_bad_share": share}
    if share < 0.25:
        assert "1 of 4 rows are faulty" in read.fault(data, {"id": "id"}, job=job)
    else:
        assert read(data, {"id": "id"}, job=job) == [["a", "c", "d"]]
        assert read.db.rows("select count(*) from t") == [(3,)]


def test_pandera_decides(read, monkeypatch):
    monkeypatch.setattr(pandera.DataFrameSchema, "validate", lambda self, table, **options: table)
    assert read.table(TEXT, KINDS).rows == 6
    assert read_validated_row([(KINDS["spice"], "hott", [Style()])])[0].to_pylist() == ["hott"]


def test_a_callers_own_pandera_settings_do_not_turn_validation_off(read):
    with config_context(validation_enabled=False, validation_depth="SCHEMA_ONLY"):
        assert len(read.fault(TEXT, KINDS).split("\n\n")) == 4


def test_faults_are_found_across_batches_and_among_like_columns(read, monkeypatch):
    monkeypatch.setattr("nearkin.tasks.validate.table._BATCH_CELLS", 1)
    rows = [f"{n},{n},{n}" for n in range(5000)]
    rows[4500], rows[4999] = "4500,1,many", "3,1,1"
    faults = read.fault("\n".join(["id,x,y", *rows]), {"id": "id", "x": "number", "y": "number"}).split("\n\n")
    assert [fault.splitlines()[0] for fault in faults] == [
        't.csv: column "id" has 2 values that are repeated: "3" (rows 5, 5001).',
        't.csv: column "y" has 1 value that is not a number: "many" (row 4502).',
    ]


def test_a_faults_outline_holds_no_value(read):
    with pytest.raises(JobError) as error:
        read.table(TEXT, KINDS)
    assert [fault.outline for fault in error.value.faults] == [
        't.csv: column "id" is blank in row 7.',
        't.csv: column "id" has 2 values that are repeated (rows 3, 6).',
        't.csv: column "x" has 1 value that is not a number (row 4).',
        't.csv: column "spice" has 3 values that are not levels (rows 4, 7, 8).',
    ]


def test_columns_are_read_without_the_rows_set_aside(read):
    needs = [ColumnSpec("x", "number", "x"), KINDS["spice"]]
    table = ingest(read.db, "t", read.spec(TEXT), needs)
    columns = read_validated(table, needs, CommonJob(on_bad_rows="quarantine", max_bad_share=0.5))
    assert [column.to_pylist() for column in columns] == [[1, 3, 6], ["mild", None, "hot"]]


def test_a_callers_row_is_read_in_the_first_style_that_fits():
    x, styles = ColumnSpec("x", "number", "x"), [Style(",", unit="kg"), Style(".", unit="")]
    row = read_validated_row([(x, "1,5 kg", styles), (x, "2.25", styles), (x, None, styles), (x, 3, styles)])
    assert [cell[0].as_py() for cell in row] == [1.5, 2.25, None, 3]
    with pytest.raises(JobError) as error:
        read_validated_row([(x, "two", styles), (x, 1, styles), (KINDS["spice"], "hott", styles), (x, 2**70, styles)])
    assert error.value.faults == (
        'x: "two" is not a number in kg. Correct it, or leave it out.',
        'spice: "hott" is among the values that are not levels.',
        f'x: "{2**70}" is not a number in kg. Correct it, or leave it out.',
    )


def test_an_unreadable_cell_is_reported_once_with_its_cause(read):
    kinds = {"day": ColumnSpec("day", "date", "day", filled=True), "v": "vector"}
    faults = read.fault('day,v\n2026-01-31,"[1, 2]"\nsoon,"[1, ...]"\n', kinds).split("\n\n")
    assert [fault.splitlines()[0] for fault in faults] == [
        't.csv: column "day" has 1 value that is not a date: "soon" (row 3).',
        't.csv: column "v" has 1 value that is cut short: "[1, ...]" (row 3).',
    ]


def test_the_schema_holds_a_column_to_its_type():
    table = pa.table({VALUE: ["1"], WRITTEN: [True]})
    assert broken_input_rules(ColumnSpec("x", "number", "x"), table) == [(VALUE, WRONG_TYPE)]
    assert broken_input_rules(ColumnSpec("x", "text", "x"), table) == []


def test_repeated_ids_are_found_in_a_table_that_is_validated_in_parts(read, monkeypatch):
    monkeypatch.setattr("nearkin.tasks.validate.table._BATCH_CELLS", 1)
    monkeypatch.setattr("nearkin.tasks.validate.table._BUCKET_ROWS", 300)
    ids = [*map(str, range(3000)), "17", "2500", ""]
    fault = read.fault("id,x\n" + "".join(f"{id},a\n" for id in ids), {"id": "id"})
    assert '"17" (rows 19, 3002)' in fault
    assert '"2500" (rows 2502, 3003)' in fault
    assert "row 3004" in fault
