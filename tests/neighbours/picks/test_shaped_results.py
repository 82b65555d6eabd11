"""`picks` in a result and at the front doors, and the columns that `boost` takes."""

from datetime import date

import pyarrow as pa
import pytest
from support.example_jobs import read_rows

import nearkin
from nearkin.cli import main
from nearkin.schemas.errors import JobError


def picks(result):
    return result.sql("from picks order by source_id, rank").to_pylist()


@pytest.mark.parametrize(
    ("file", "old", "new"), [("seekers.csv", "s002,", "s900,"), ("flats.csv", "2026-02-", "2026-06-")]
)
def test_a_second_run_equals_a_fresh_one(flats, file, old, new):
    first = picks(nearkin.run("varied.yaml"))
    (flats / file).write_text((flats / file).read_text().replace(old, new))
    assert picks(nearkin.run("varied.yaml")) == picks(nearkin.run("varied.yaml", out="fresh.duckdb")) != first


def test_query_show_and_explain_agree_with_the_table(flats):
    result = nearkin.run("varied.yaml")
    seeker = read_rows(flats / "seekers.csv")[0]
    id = seeker.pop("seeker_id")
    stored = [row for row in picks(result) if row.pop("source_id") == id]
    assert result.query(seeker).to_pylist() == stored
    assert result.show(id).drop_columns(["source_id", "label", "differs_in"]).to_pylist() == stored
    nearest = result.show(id, neighbours=True)["target_id"]
    assert result.query(seeker, neighbours=True)["target_id"] == nearest
    assert nearest.to_pylist() != [row["target_id"] for row in stored]

    found = {row["flat_id"]: result.explain(id, row["flat_id"]).pick for row in read_rows(flats / "flats.csv")[::3]}
    for row in stored:
        pick = result.explain(id, row["target_id"]).pick
        assert all(getattr(pick, key) == row[key] for key in ("rank", "neighbour_rank", "boost", "spread", "score"))
        assert pick.most_like in ([earlier["target_id"] for earlier in stored[: row["rank"] - 1]] or [None])
    passed_over = [pick for pick in found.values() if pick.neighbour_rank and not pick.rank]
    assert passed_over and all(pick.score >= pick.cut == stored[-1]["score"] for pick in passed_over)
    assert any(pick.neighbour_rank is None for pick in found.values())


def test_a_source_with_no_neighbours(flats, capsys):
    with (flats / "varied.yaml").open("a") as job:
        job.write("within: [budget]\n")
    (flats / "flats.csv").write_text(
        (flats / "flats.csv").read_text().replace("floor", "budget").replace("rooms", "floor")
    )
    (flats / "varied.yaml").write_text((flats / "varied.yaml").read_text().replace("  rooms: numeric\n", ""))
    assert picks(nearkin.run("varied.yaml")) == []
    assert main(["explain", "varied.duckdb", "s001", "f01"]) == 0
    assert "not in the pool" in capsys.readouterr().out


def boosted(tmp_path, cells, strength=1, **attributes):
    rows = "".join(f"{id};0;{cell}\n" for id, cell in zip("abcd", cells, strict=True))
    (tmp_path / "rows.csv").write_text("id;x;Extra\n" + rows)
    keys = {"attributes": {"x": "numeric"} | attributes, "boost": {"extra": strength}, "exclude_self": False}
    found = nearkin.neighbours(tmp_path / "rows.csv", **keys).to_pylist()
    return {row["target_id"]: row["boost"] for row in found if row["source_id"] == "a"}


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "4", ""],
        ["1,5", "2", "3,5", "NA"],
        ["10%", "20%", "50%", ""],
        ["€1.000,00", "€2.000,00", "€5.000,00", ""],
        ["-1e308", "-5e307", "1e308", ""],
        ["2026-01-30", "2026-01-31", "2026-02-03", ""],
        ["30/01/2026", "31/01/2026", "03/02/2026", ""],
    ],
)
def test_boost_scales_numbers_and_dates(tmp_path, cells):
    assert boosted(tmp_path, cells) == {"a": 0, "b": 0.25, "c": 1, "d": 0}


def test_boost_by_a_flag_a_constant_and_an_attribute(tmp_path):
    assert boosted(tmp_path, ["yes", "no", "no", ""], -0.5) == {"a": -0.5, "b": 0, "c": 0, "d": -0.5}
    assert boosted(tmp_path, ["7", "7", "7", ""]) == dict.fromkeys("abcd", 0)
    assert boosted(tmp_path, ["", "", "", ""]) == dict.fromkeys("abcd", 0)
    for kind in ("numeric", "categorical"):
        found = boosted(tmp_path, ["0", "1", "4", "?"], extra={"type": kind, "missing_value": "?"})
        assert found == {"a": 0, "b": 0.25, "c": 1, "d": 0}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "high", "4"], r'1 value that is not a number: "high" \(row 4\)'),
        (["01/02/2026", "02/01/2026", "03/04/2026", ""], "date_order"),
    ],
)
def test_boost_refuses_what_it_cannot_read(tmp_path, cells, message):
    with pytest.raises(JobError, match=message):
        boosted(tmp_path, cells)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"boost": {"listd": 1}}, 'no column "listd", which boost needs. Did you mean "listed"'),
        ({"boost": "listed"}, "boost"),
        ({"diversity": 1.5}, "diversity"),
        ({"diversity": 0.5, "pool": 9}, "cannot fill a list of k = 10"),
        ({"pool": 50}, "Add one of them"),
    ],
)
def test_bad_keys(flats, keys, message):
    with pytest.raises(JobError, match=message):
        nearkin.neighbours("flats.csv", id="flat_id", attributes={"rent": "numeric"}, **keys)


def test_boost_by_a_date_in_a_stream():
    rows = pa.table({"id": ["a", "b", "c"], "x": [0, 1, 2], "added": [date(2026, 1, day) for day in (1, 2, 5)]})
    found = nearkin.neighbours(rows.to_reader(), attributes={"x": "numeric"}, boost={"added": 1}, k=1)
    assert found.select(["target_id", "boost"]).to_pydict() == {"target_id": ["c", "c", "b"], "boost": [1, 1, 0.25]}
