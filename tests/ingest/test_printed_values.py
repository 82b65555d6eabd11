"""Lists, points, dates and amounts as other programs print or store them."""

import re
import struct
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nearkin
from nearkin.schemas.errors import JobError
from nearkin.tasks.ingest import read_values
from nearkin.tasks.ingest.parsing.lists import CUT_SHORT, split_lists

TAGS = ["Oven", "Hot tub, large"]


def as_kind(kind, *values):
    return read_values(pa.array(values), kind).to_pylist()


@pytest.mark.parametrize(
    ("text", "items"),
    [
        *((str(form(TAGS)), TAGS) for form in (list, tuple, np.array)),
        (repr(np.array(TAGS, object)), TAGS),
        (str(list(np.array(TAGS))), TAGS),
        ('{Oven,"Hot tub, large",NULL}', TAGS),
        ('c("Oven", "Hot tub, large", NA)', TAGS),
        ("ARRAY['Oven', 'Hot tub, large']", TAGS),
        ("[Oven, 'Hot tub, large']", TAGS),
        ("frozenset({'Oven', 'Hot tub, large'})", TAGS),
        (r"Oven,Hot tub\, large", TAGS),
        ("WrappedArray(a, b)", ["a", "b"]),
        *((form, ["a", "b"]) for form in ("Set(a, b)", "Vector(a, b)", "HashSet(a, b)", "ARRAY['a','b']::text[]")),
        *((form, ["a", "b"]) for form in ("Index(['a', 'b'], dtype='object')", "dict_keys(['a', 'b'])")),
        ('{a,"b {c}"}', ["a", "b {c}"]),
        (str(list(np.array([1, 2]))), ["1", "2"]),
        ("('a',)", ["a"]),
        ("(1, 2)", ["1", "2"]),
        ("<StringArray>\n['a', 'b']\nLength: 2, dtype: str", ["a", "b"]),
        ("[1 2 3]", ["1", "2", "3"]),
        (r"['caf\xe9', 'it\'s']", ["café", "it's"]),
        ("[80's, it's]", ["80's", "it's"]),
        ("(no genres listed)", ["(no genres listed)"]),
        ("[HD] film [2019]", ["[HD] film [2019]"]),
        *((empty, []) for empty in ("{}", "[]", "()", "set()", "character(0)")),
    ],
)
def test_printed_lists(text, items):
    assert split_lists(pa.array([text, None, "a,b"]), ",").to_pylist() == [items, None, ["a", "b"]]


@pytest.mark.parametrize("text", ["[['a', 'b'], ['c']]", "[[1, 2], [3]]", "{{a,b},{c,d}}"])
def test_a_printed_list_of_lists_is_no_set_of_tags(text):
    rows = pa.table({"id": ["a", "b"], "v": [text, "[[Paris, Texas]]|[[Rome]]"]})
    with pytest.raises(JobError, match=r"1 value that is a list of lists: .* \(row 1\)"):
        nearkin.neighbours(rows, attributes={"v": "tags"})


def test_printed_vectors():
    vector = np.array([0.5, -2], np.float32)
    texts = [str(vector), repr(vector), str(list(vector)), str(vector[None]), "{0.5,-2}", "c(0.5, -2)", "0.5 -2"]
    assert as_kind("vector", *texts, "tensor([ 0.5000, -2.0000], device='cuda:0')") == [[0.5, -2]] * 8
    assert as_kind("vector", "[1,,2]", "[0,5 0,25]", "(5,[0,1],[1.0,2.0])") == [None] * 3


@pytest.mark.parametrize("cut", [str(np.arange(2000.0)), "[0.1, 0.2, 0.3...", "[0.1, 0.2, 0."])
def test_a_vector_that_was_cut_short_is_a_fault(read, cut):
    assert "cut short" in read.fault(f'id,v\na,"{cut}"\nb,[]', {"v": "vector"})


def test_points_have_the_latitude_first():
    binary = struct.pack("<BIdd", 1, 1, -13.5, 52.25)
    texts = ["52.25, -13.5", "(52.25 -13.5)", "POINT (-13.5 52.25)", "SRID=4326;POINT(-13.5 52.25)", binary.hex()]
    texts += ['{"type": "Point", "coordinates": [-13.5, 52.25]}', "{'lng': -13.5, 'lat': 52.25}", "52.25° N, 13.5° W"]
    texts += ['{"lat": "52,25", "lon": "-13,5"}', '{"lat": 5.225e+01, "lon": -1.35E+1}', "52,25;-13,5"]
    for value in [*texts, "52,25; -13,5", [52.25, -13.5], {"latitude": 52.25, "longitude": -13.5}, binary]:
        assert as_kind("point", value, None) == [[52.25, -13.5], None], value
    assert as_kind("point", "52", "1, 2, 3", "Berlin", "SRID=3857;POINT(1 2)", "LINESTRING (1 2, 3 4)") == [None] * 5


def test_moments_in_other_zones():
    texts = ["2026/03/02 10:15:00 AM GMT+1", "2026/03/02 2:45:00 PM GMT+5:30", "2026/03/02 4:15:00\u202fAM EST"]
    texts += ["Mon Mar  2 10:15:00 CET 2026", "Mon Mar 02 2026 10:15:00 GMT+0100 (Central European Standard Time)"]
    texts += ["2026-03-02 10:15 Europe/Paris", "Mon, 02 Mar 2026 01:15:00 -0800", "02MAR2026:09:15:00"]
    assert as_kind("date", *texts) == [datetime(2026, 3, 2, 9, 15)] * len(texts)


def test_a_column_tells_offsets_from_spans_of_time(read):
    def column(*times):
        return "x\n" + "\n".join(f"2026-03-31 {time}" for time in times)

    for spans in (["09:00-10:00", "10:15-12:00"], ["22:00-06:00"], ["9:00-5:00"], ["13:00-17:00"]):
        assert re.search("spans? of time", read.fault(column(*spans), {"x": "date"}))
    for other in ("10:15-05:00", "16:15+01:00", "10:15:00-05:00"):
        assert read(column("02:00-05:00", other), {"x": "date"}) == [
            [datetime(2026, 3, 31, 7), datetime(2026, 3, 31, 15, 15)]
        ]


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y.%m.%d", "%y/%m/%d %H:%M"])
def test_a_year_of_two_digits_may_come_first(read, form):
    days = [datetime(2026, 3, 31), datetime(2026, 4, 1)]
    content = "id,x\n" + "\n".join(f"{n},{day:{form}}" for n, day in enumerate(days))
    assert "`date_order: ymd`" in read.fault(content, {"x": "date"})
    assert read(content, {"x": "date"}, date_order="ymd") == [days]
    assert read.table(content, {"id": "id"}).columns["x"] == "VARCHAR"
    assert read("x\n31-03-26\n01-04-26", {"x": "date"}) == [days]
    assert read("x\n31-03-26\n01-04-05", {"x": "date"}) == [[days[0], datetime(2005, 4, 1)]]


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        *((text, True) for text in ("['a', 'b', ...]", "[a, b, c...", "['a', 'b", "a, b, …", "[1 2 3 ... 8 9]")),
        ("['a', ... 98 more items]", True),
        (str(np.array(list("ab") * 600)), True),
        *((text, False) for text in ("['wait...', '...']", "[HD] and so on...", "Once upon a time..., b", "[a, b]")),
    ],
)
def test_lists_that_were_cut_short(text, is_cut):
    assert pc.match_substring_regex(text, CUT_SHORT).as_py() == is_cut


def test_a_shared_zone_name_is_refused_as_such(read):
    assert "ambiguous time zone" in read.fault("id,x\na,2026/03/02 9:15 AM IST", {"x": "date"})


def test_months_are_dates_only_where_the_job_says_so(read):
    assert as_kind("date", "2024-01", "Jan 2024", "01/2024") == [datetime(2024, 1, 1)] * 3
    assert read.table("id,season\na,2011-12\nb,2010-11", {"id": "id"}).columns["season"] == "VARCHAR"


def test_years_of_two_digits(read):
    def years(*digits, **keys):
        [days] = read("x\n" + "\n".join(f"25/12/{year}" for year in digits), {"x": "date"}, **keys)
        return [day.year for day in days]

    assert years("68", "69", "99", "45") == [1968, 1969, 1999, 1945]
    assert years("70", "26") == [1970, 2026]
    assert "`years_from: " in read.fault("x\n25/12/28\n25/12/52\n25/12/70", {"x": "date"})
    assert years("28", "52", "70", years_from=1920) == [1928, 1952, 1970]


@pytest.mark.parametrize("of", ["date", "timestamp", "timestamp_ns"])
def test_an_infinite_date_is_no_date_but_an_open_end(of):
    days = duckdb.sql(f"select unnest(['2026-01-02', 'infinity', '-infinity'])::{of}").to_arrow_table()[0]
    for kind in ("date", "endpoint"):
        assert read_values(days, kind).to_pylist() == [datetime(2026, 1, 2), None, None]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "inf", "3"], [1.5, None, 3]),
        (["31/01/2026", "Present", "01/02/2026"], [datetime(2026, 1, 31), None, datetime(2026, 2, 1)]),
        (["9:30", "", "9 pm"], [time(9, 30), None, time(21)]),
    ],
)
def test_the_ends_of_intervals(read, cells, expected):
    assert read("id;x\n" + "\n".join(f"a;{cell}" for cell in cells), {"x": "endpoint"}) == [expected]


def test_a_day_ends_at_24(read):
    table = read.table("x\n24:00\n0:00", {"x": "endpoint"})
    assert table.read(read.needs)[0].view(pa.int64()).to_pylist() == [86_400 * 10**6, 0]


def test_amounts_of_time_are_seconds(read):
    assert as_kind("number", "25:30:00", "1 days 01:30:00", "1 day, 1:30:00", "P1DT1H30M") == [91_800] * 4
    spans = ["1 day", "2 days", "-1 days +02:00:00", "-1 days -02:00:00", "1 year 2 mons 00:00:01"]
    assert as_kind("number", *spans) == [86_400, 172_800, -79_200, -93_600, 420 * 86_400 + 1]
    assert as_kind("number", timedelta(minutes=30), None) == [1800, None]
    assert '"59:30" (row 4)' in read.fault("x\n1:02:03\n1:10:00\n59:30", {"x": "number"})
    assert read.table("id,x\na,0:30:00", {"id": "id"}).columns["x"] == "VARCHAR"


def test_a_measure_in_any_case(read):
    assert read("x\n16 OZ\n8 oz\n4Oz", {"x": "number"}) == [[16, 8, 4]]


def test_narrow_floats_and_decimals_keep_their_digits():
    for of in (np.float32, np.float16):
        assert read_values(pa.array(np.array([9.99, 0.1], of)), "number").to_pylist() == [9.99, 0.1]
    decimals = pa.array([Decimal(0), Decimal("1e-9"), Decimal(100)], pa.decimal128(38, 10))
    assert read_values(decimals, "text").to_pylist() == ["0", "0.000000001", "100"]
    assert as_kind("text", date(2026, 1, 2)) == ["2026-01-02"]


def test_an_uncompared_column_keeps_a_zero_that_counts(read):
    read.table("id,version,price\na,1.9,9.90\nb,1.10,12.25", {"id": "id"})
    assert read.db.rows("select version, price from t") == [("1.9", Decimal("9.90")), ("1.10", Decimal("12.25"))]
    assert read.db.rows("select price::text from t") == [("9.90",), ("12.25",)]
    assert read("id,p,q\na,9.90,10.50\nb,12.5,2.5", {"id": "id"}, where="p < q") == [["a"]]
    assert read("id,p\na,1.10\nb,1.1", {"id": "id"}, where="p = '1.10'") == [["a"]]
    assert "a total" in read.fault("id,p\na,9.90\nb,1.25\nTotal,11.15", {"id": "id"})
