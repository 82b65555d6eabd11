from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pytest

from nearkin.tasks.ingest import read_values

NAN, INF = float("nan"), float("inf")
DAY = datetime(2026, 3, 31)


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("number", ["1", " 2.5 ", "1e3", "", "NA", "n/a", "NaN", None], [1, 2.5, 1000, None, None, None, None, None]),
        (
            "number",
            ["$1,234.50", "12%", "(5)", "5-", "−5", "1 234", "12,34,567"],
            [1234.5, 12, -5, -5, -5, 1234, 1234567],
        ),
        ("number", ["inf", "1e999", "abc", "1,5", "0x1F", "1_0", "-", ".", "(-5)", "1-2"], [None] * 10),
        ("number", ["$(1,000.50)", " $-   ", "- €"], [-1000.5, 0, 0]),
        ("vector", ["(0.5, 1]", "[1,6)"], [None, None]),
        ("number", ["１２．５"], [12.5]),
        ("number", [1.5, NAN, INF], [1.5, None, None]),
        ("number", [Decimal("1.10")], [1.1]),
        ("number", [[1]], [None]),
        ("text", [1.0, 2.5, 1e15, NAN], ["1", "2.5", "1000000000000000", None]),
        ("text", ["NA", "None", " ", " a"], ["NA", "None", None, "a"]),
        ("text", [DAY], ["2026-03-31"]),
        ("text", [Decimal("1.50"), Decimal("10.00")], ["1.5", "10"]),
        ("id", ["007", " 7", " "], ["007", " 7", None]),
        ("id", [2**62 + 1], [str(2**62 + 1)]),
        ("id", [UUID(int=1)], ["00000000-0000-0000-0000-000000000001"]),
        ("boolean", ["Yes", "n", "T", "0", "NA", "maybe"], [True, False, True, False, None, None]),
        ("boolean", [1.0, 0.0, 2.0], [True, False, None]),
        ("date", ["2026-03-31", "31/03/2026", "3/31/26", "31.03.2026", "31 Mar 2026", "March 31st, 2026"], [DAY] * 6),
        ("date", ["2026-03-31T05:30+05:30", "2026-03-31 00:00:00Z", "3/31/2026 12:00 AM", "20260331"], [DAY] * 4),
        ("date", ["03/04/2026", "2026-02-30", "2026", "46112", "1.2.10"], [None] * 5),
        ("date", [date(2026, 3, 31)], [DAY]),
        ("vector", ["[1, 2]", "[ 1.5 -2 ]", "[]", "[1, x]", None], [[1, 2], [1.5, -2], None, None, None]),
        ("vector", [[1, 2], None, [], [1, None], [NAN, 1], [3, 4]], [[1, 2], None, None, None, None, [3, 4]]),
        ("any", [["a"], None], [["a"], None]),
    ],
)
def test_values_are_read_or_null(kind, values, expected):
    assert read_values(pa.array(values), kind).to_pylist() == expected


def test_a_blank_number_matches_in_any_spelling():
    assert read_values(pa.array(["-1.0", "?", "2"]), "number", ["-1", "?"]).to_pylist() == [None, None, 2]
    assert read_values(pa.array([-1, 2]), "text", ["-1.0"]).to_pylist() == [None, "2"]


@pytest.mark.parametrize(
    ("kind", "values"),
    [("number", pa.array([1.5])), ("text", pa.array(["a"])), ("vector", pa.array([[1]], pa.list_(pa.float32())))],
)
def test_values_of_the_right_type_are_not_copied(kind, values):
    read = read_values(values, kind)
    assert read.type == values.type
    assert read.buffers()[-1].address == values.buffers()[-1].address


@pytest.mark.parametrize("kind", ["id", "text", "number", "date", "boolean", "vector", "any"])
def test_no_type_raises(kind):
    arrays = [pa.array(v) for v in ([b"\xff"], [{"a": 1}], [None], [DAY - DAY], [[["a"]]], [DAY.time()], [True])]
    arrays += [pa.array([], pa.string()), pa.array(["a"]).dictionary_encode(), pa.array(["1"], pa.string_view())]
    arrays += [pa.array([[1, 2], None], pa.list_(pa.float32(), 2)), pa.array(["a", "b", ""])[1:]]
    assert [len(read_values(array, kind, ["x"])) for array in arrays] == list(map(len, arrays))
