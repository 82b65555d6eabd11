import json

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from nearkin.schemas.tables import Check, ColumnSpec

LEVELS = Check(lambda values: pc.is_in(values, pa.array(["mild", "hot"])), "not levels", "Add them to the levels.")
KINDS = {"id": "id", "x": "number", "spice": ColumnSpec("spice", "text", "attributes.spice", checks=[LEVELS])}
TEXT = "Recipes\nid,x,spice,price\na,1,mild,5\nb,two,hott,5\n\na,3,,5\n,4,extra hot,5\ne,5,extra hot,5\nf,6,hot,5\n"


def test_all_faults_come_together_with_the_files_row_numbers(read):
    assert read.fault(TEXT, KINDS | {"prize": "number"}).split("\n\n") == [
        't.csv has no column "prize", which prize needs. Did you mean "price"?',
        't.csv: column "x" has 1 value that is not a number: "two" (row 4).\n'
        "Correct the rows, or list the values that mean blank under `missing_value`.",
        't.csv: column "id" is blank in row 7.\nFill them in, or remove the rows.',
        't.csv: column "spice" has 3 values that are not levels: "hott" (row 4), "extra hot" (rows 7, 8).\n'
        "Add them to the levels.",
        't.csv: column "id" has 2 values that are repeated: "a" (rows 3, 6).\n'
        "Give each row its own value, or remove the extra rows.",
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
