"""Intervals and points in one cell, with answers worked by hand."""

from datetime import date
from functools import partial

import pyarrow as pa
import pytest
from pytest import approx

import nearkin
from nearkin.schemas.errors import JobError

SPAN = {"type": "interval", "source": ["a", "b"]}
PAY = [(0, 10), (20, 30), (35, 45), (40, None), (None, None), (25, 25), (90, 100)]


@pytest.fixture
def spans(distances):
    return partial(distances, **SPAN)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.1, 0, 0, 0, 1, 0, 0.5]),
        ({"required": True}, [None, 0, 0, 0, None, 0, None]),
        ({"measure": "coverage"}, [1, 0.5, 0.75, 1, 1, 1, 1]),
        ({"measure": "coverage", "coverage_of": "target"}, [1, 0, 0.5, 1, 1, 0, 1]),
        ({"measure": "jaccard"}, [1, 0.5, 0.8, 1, 1, 1, 1]),
    ],
)
def test_each_measure(spans, options, expected):
    assert spans((20, 40), PAY, **options) == expected


def test_an_open_end_stops_at_the_furthest_end_of_the_targets_or_the_source(spans):
    assert spans((60, None), PAY, measure="coverage")[3::3] == [0, 0.75]
    assert spans((60, 200), PAY, measure="jaccard")[3] == 1 - 140 / 160


def test_dates(spans):
    jobs = [(date(2027, 1, 1), date(2027, 1, 11)), (date(2027, 1, 21), None)]
    assert spans(("2027-01-13", "2027-01-16"), jobs) == [0.1, 0.25]


def test_times_of_day_cross_midnight(spans):
    hours = [("22:00", "02:00"), ("00:00", "24:00"), ("01:00", "09:00"), ("09:00", "17:00")]
    assert spans(("23:00", "03:00"), hours, measure="coverage") == [0.25, 0, 0.5, 1]
    assert spans(("23:00", "00:30"), hours) == approx([0, 0, 0.5 / 26, 6 / 26], abs=1e-9)


def test_an_open_time_of_day_lasts_a_day_at_most(spans):
    hours = [("03:00", None), ("06:00", "07:00")]
    assert spans(("05:30", "04:30"), hours, measure="jaccard") == approx([1 / 24, 22 / 23], abs=1e-9)


def test_an_end_before_its_start_is_a_faulty_row(tmp_path):
    (tmp_path / "pay.csv").write_text("id,a,b\nx,1,2\ny,9,3\nz,4,\n")
    with pytest.raises(JobError, match=r'(?s)column "b" has 1 value .* before their row\'s "a".*row 3'):
        nearkin.neighbours(tmp_path / "pay.csv", attributes={"pay": SPAN})
    job = {"source": tmp_path / "pay.csv", "attributes": {"pay": SPAN}, "on_bad_rows": "quarantine", "max_bad_share": 1}
    with nearkin.run(job, out=tmp_path / "pay.duckdb") as result:
        shown = {row["source_value"] for row in result["contributions"].to_pylist()}
        assert shown == {"1 to 2", "from 4"}
        assert result.query({"a": 3, "b": 3.5})["target_id"].to_pylist() == ["z", "x"]
        with pytest.raises(JobError, match="ends before it starts"):
            result.query({"a": 3, "b": 1})


def test_both_ends_are_in_one_unit(tmp_path):
    (tmp_path / "t.csv").write_text("id,a,b\nx,1 g,2 kg\ny,1 g,3 kg\n")
    with pytest.raises(JobError, match=r'"a" .* is in g, but column "b" .* is in kg'):
        nearkin.neighbours(tmp_path / "t.csv", attributes={"weight": SPAN})


def test_dates_are_not_compared_with_numbers(spans):
    with pytest.raises(JobError, match="both dates and numbers"):
        spans(("2027-01-01", "2027-02-01"), PAY)


def test_a_point_in_one_cell_is_the_same_place_however_it_is_written(distances):
    places = ["(0, 1)", "[0.0, 1.0]", "POINT (1 0)", "0, 2", None]
    degree = 111.195080
    assert distances("0, 1", places, type="location", max_km=1000) == approx([0, 0, 0, degree / 1000, 1])
    with pytest.raises(JobError, match="latitude"):
        distances("0, 1", ["120, 30"], type="location")


def test_lat_and_lon_come_before_a_column_with_the_attributes_name(rank):
    table = pa.table({"id": ["a", "b"], "place": ["Leeds", "York"], "lat": [0, 0], "lon": [0, 1]})
    assert [row[3] for row in rank(table, attributes={"place": "location"})] == [1, 1]


def test_a_result_remembers_its_column_of_points(tmp_path):
    table = pa.table({"id": ["a", "b"], "Point": ["1, 1", "5, 5"]})
    with nearkin.run({"source": table, "attributes": {"point": "location"}}, out=tmp_path / "p.duckdb") as result:
        assert result.query({"point": "4, 4"})["target_id"].to_pylist() == ["b", "a"]
        assert result.explain("a", "b").distance == 1


@pytest.mark.parametrize(
    ("attribute", "message"),
    [
        ({"type": "interval"}, "needs two columns"),
        (SPAN | {"coverage_of": "target"}, "needs measure: coverage"),
        ({"type": "text", "source": ["a", "b"], "map": {"1": "2"}}, "map needs a source of one column"),
    ],
)
def test_options_that_do_not_go_together(attribute, message):
    with pytest.raises(JobError, match=message):
        nearkin.neighbours(pa.table({"id": [1], "a": [1], "b": [2]}), attributes={"x": attribute})
