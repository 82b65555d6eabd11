"""Tables that other programs saved: each gives the clean result, or a message that names the cause."""

import json
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import nearkin
from nearkin.schemas.job.common import CommonJob
from nearkin.tasks.propose import guess_job
from nearkin.tasks.ratings.data.wide import ingest_wide
from nearkin.tasks.validate import validate

X = {"x": "numeric"}


def table(**columns):
    return pa.table({"id": list("abcd")[: len(next(iter(columns.values())))], **columns})


def distances(*tables, **keys):
    return nearkin.neighbours(*tables, **keys)["distance"].to_pylist()


def test_a_workbook_is_read_as_it_is_shown(read, tmp_path):
    book = openpyxl.Workbook()
    rows = [[None, "Stock"], [], [None, "id", "off", "x"], [None, 7, 0.07, 0.5], [None, 12345, 1.5, 2]]
    for number, row in enumerate(rows, 2):
        for place, (value, shown) in enumerate(zip(row, ["General", "00000", "0.0%", '0"%"_%'], strict=False), 1):
            book.active.cell(number, place, value).number_format = shown
    book.active["A300"] = " "
    book.save(tmp_path / "t.xlsx")
    kinds = {"id": "id", "off": "number", "x": "number"}
    assert read(None, kinds, name="t.xlsx") == [["00007", "12345"], [7, 150], [0.5, 2]]
    assert read(None, {"id": "id"}, name="t.xlsx", where='"off" < 30') == [["00007"]]


def test_each_cell_has_a_format_of_its_own(read, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Sale & more")
    for row in [["id", "off"], *([n] for n in range(300)), ["a", 0.1], ["b", 0.2], ["c", 15]]:
        sheet.append(row)
    sheet["B302"].number_format = sheet["B303"].number_format = "0%"
    book.save(tmp_path / "t.xlsx")
    assert '"15" (row 304)' in read.fault(None, {"off": "number"}, name="t.xlsx")


@pytest.mark.parametrize(("children", "parents"), [(["1.0", "1.1", "2.0"], "112"), (["00", "01", "10"], "001")])
def test_a_parent_may_look_like_its_child(children, parents):
    tree = pa.table({"child": children, "parent": list(parents)})
    assert distances(table(v=children), attributes={"v": {"type": "hierarchy", "tree": tree}}, k=1) == [0.5, 0.5, 1]


def test_an_id_that_where_leaves_out_is_still_known():
    source = {"data": pa.table({"id": ["007", "7"], "x": [0, 1]}), "where": "x > 0"}
    pairs = pa.table({"source_id": ["007"], "target_id": ["a"]})
    assert distances(source, table(x=[1]), attributes=X, exclude=pairs) == [0]


def test_what_only_looks_amiss_is_read(read):
    assert read(table(day=["20260105", "20251201"]), {"id": "id"}, where="day >= '20260101'") == [["a"]]
    assert read.table("...1,id,x\n1,a,2.5", {}).rows == 1
    assert read.table("id,x\nTide,0.21\nGain,0.15\nPersil,0.24\nAll,0.16", {}).rows == 4
    assert not ingest_wide(read.db, "ones", read.spec("user,Tide,All\nu,1,1\nv,1,1"))[0].faults
    assert len(ingest_wide(read.db, "films", read.spec(",Alien,Id\nAnn,5,3\nBob,,4"))[1]) == 3


@pytest.mark.parametrize("write", [str, json.dumps])
@pytest.mark.parametrize("tags", [["café", "🙂"], ['12" vinyl', "it's"], ["live [2019]", "rock"], ["rock", None]])
def test_awkward_tags_in_a_saved_list(tags, write):
    assert distances(table(v=[write(tags)]), table(v=[tags]), attributes={"v": "tags"}) == [0]


def test_parents_that_pandas_wrote_as_floats(tmp_path):
    pd.DataFrame({"child": [1, 2, 3, 4], "parent": [None, 1, 1, 3]}).to_csv(tmp_path / "tree.csv", index=False)
    attributes = {"v": {"type": "hierarchy", "tree": tmp_path / "tree.csv"}}
    assert distances(table(v=[2, 3, 4]), attributes=attributes, k=1) == pytest.approx([2 / 3, 1 / 3, 1 / 3])
    attributes["v"]["tree"] = pa.table({"child": ["01", "02"], "parent": [None, "1"]})
    with pytest.raises(nearkin.JobError, match='"1" for "01"'):
        distances(table(v=["01", "02"]), attributes=attributes)


@pytest.mark.parametrize(("ids", "given"), [(["007", "008"], "7"), (["7", "8"], "7.0"), (["a", "b"], "A ")])
def test_exclusions_that_would_match_nothing_are_refused(ids, given):
    rows, pairs = pa.table({"id": ids, "x": [1, 2]}), pa.table({"source_id": [given], "target_id": ids[1:]})
    with pytest.raises(nearkin.JobError, match=f'"source_id" spells 1 of the ids of source differently: "{given}"'):
        distances(rows, attributes=X, exclude=pairs)


@pytest.mark.parametrize(("ids", "given"), [(["007", "8"], ["7", "007"]), (["007", "8", "08"], ["7"]), (["1"], ["2"])])
def test_exclusions_may_name_other_rows(ids, given):
    source, pairs = (
        pa.table({"id": ids, "x": range(len(ids))}),
        pa.table({"source_id": given, "target_id": ["a"] * len(given)}),
    )
    found = nearkin.neighbours(source, table(x=[1]), attributes=X, exclude=pairs)
    assert found["source_id"].to_pylist() == [id for id in ids if id not in given]


@pytest.mark.parametrize("where", ["day > '2026-06-01'", "'2026-06-01' <= \"Day\"", "day between '2026' and '2027'"])
def test_where_never_orders_dates_as_text(read, where):
    text = "id,day\na,31/01/2026\nb,01/12/2026"
    assert "try_strptime" in read.fault(text, {"id": "id", "day": "text"}, where=where)
    assert "try_strptime" in read.fault(text + "\nc,soon", {"id": "id"}, where=where)
    where = "try_strptime(day, '%d/%m/%Y') > '2026-06-01'"
    assert read(text, {"id": "id", "day": "text"}, where=where)[0] == ["b"]


def test_where_sees_the_blanks_of_a_typed_table():
    source = {"data": table(x=[1, -1, 3, 4], p=[5, 5, 7, np.nan]), "where": "x < 5 and p > 4"}
    found = nearkin.neighbours(source, attributes={"x": {"type": "numeric", "missing_value": -1}})
    assert sorted(found["target_id"].to_pylist()) == ["a", "c"]


@pytest.mark.parametrize("saved", ["['red', 'a, b']", '["a, b","red"]', "['a, b' 'red']", "red|a, b"])
def test_a_list_that_was_saved_as_text(saved):
    assert distances(table(v=[saved]), table(v=[["a, b", "red"], ["red"]]), attributes={"v": "tags"}) == [0, 0.5]


def test_lists_beside_text_in_json_lines(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"id": 1, "v": ["a", "b"]}\n{"id": 2, "v": "b|a"}\n{"id": 3, "v": []}')
    assert distances(tmp_path / "t.jsonl", attributes={"v": "tags"}) == [0, 1, 0, 1]


def test_a_key_in_two_spellings_is_refused(read):
    text = '{"id": 1, "price": 1}\n{"id": 2, "Price": 3}'
    assert "spells one key in several ways" in read.fault(text, {"price": "number"}, name="t.jsonl")


def test_one_table_named_in_two_ways_is_one_table(tmp_path):
    (tmp_path / "t.csv").write_text("id,x\na,1\nb,2")
    assert distances(tmp_path / "t.csv", {"path": tmp_path / "t.csv", "id": "ID"}, attributes=X) == [1, 1]


def test_rows_that_sum_up_are_found_above_others(read):
    fault = read.fault("id,x\na,1\nb,2\nc,4\nTotal,7\nAverage,2.33\nSource: ONS,", {"id": "id"})
    assert '"Total" (row 5), "Average" (row 6)' in fault
    assert read("id,x\npoor,1\ngood,3\naverage,2.5", {"id": "id"}) == [["poor", "good", "average"]]
    assert len(read("grade,x\naverage,2\ngood,2\naverage,2", {"x": "number"})[0]) == 3


@pytest.mark.parametrize(
    ("name", "values", "refused"), [("Grand Total", "96", True), ("Mean", ["4.5", 3], True), ("All", "12", False)]
)
def test_a_column_that_sums_up_is_no_item(read, name, values, refused):
    found = ingest_wide(read.db, "t", read.spec(f"user,A,B,C,{name}\nu,5,4,,{values[0]}\nv,4,,2,{values[1]}"))
    if refused:
        with pytest.raises(nearkin.JobError, match=f'"{name}" sums up the others'):
            validate(*found, CommonJob())
    assert bool(found[0].faults) == refused


@pytest.mark.parametrize("text", [",user,A,B\n0,11,5,4\n1,12,4,", "A,B,user\n5,4,11\n4,,12"])
def test_the_users_of_a_wide_sheet_need_not_come_first(read, text):
    found, needs = ingest_wide(read.db, "t", read.spec(text))
    assert [need.column for need in needs] == ["user", "A", "B"]
    assert found.read(needs)[0].to_pylist() == ["11", "12"]


def test_a_table_with_no_header_loses_no_row(read):
    assert "should be the header" in read.fault("1,red,3.5\n2,blue,4.5", {})


def test_numpy_values_in_a_job():
    attributes = {"x": {"type": "numeric", "range": (np.int64(0), np.float32(4))}}
    assert distances(table(x=[1, 2]), attributes=attributes) == [0.25, 0.25]


def test_a_guess_leaves_out_what_it_would_misread():
    source = table(n=[1, 2, 3], kg=["500 g", "1.2 kg", "5 kg"], tags=["a;b;c", "a;b", "c;a"])
    target = table(n=[1, 2, 3], kg=["500 g", "1.2 kg", "5 lb"], tags=["a|b|c", "a|b", "c|a"])
    with pytest.warns(UserWarning, match="several units"):
        assert list(guess_job({"source": {"data": source}, "target": {"data": target}})["attributes"]) == ["tags", "n"]


def test_whole_floats_can_be_ids():
    rows = pa.table({"id": [101.0, 205.0], "x": [1, 5]})
    assert nearkin.neighbours(rows)["target_id"].to_pylist() == [205, 101]


def test_degrees_may_name_their_hemisphere():
    plain, named = (
        table(lat=[5.5, -3, 1], lon=[-10.2, -9, -20]),
        table(lat=["5.5° N", "S 3", "1"], lon=["10.2 W", "9W", "19°59'60\" w"]),
    )
    place = {"place": {"type": "location", "lat": "lat", "lon": "lon"}}
    assert guess_job({"source": {"data": named}})["attributes"]["place"]["type"] == "location"
    assert distances(named, plain, attributes=place, k=1) == [0, 0, 0]


def test_tags_that_were_cut_short_are_a_fault():
    with pytest.raises(nearkin.JobError, match=r"cut short.*row 2"):
        distances(table(x=["['a']", "['a', 'b', ...]"]), attributes={"x": "tags"})


@pytest.mark.parametrize(
    "keys",
    [{"type": kind} for kind in ("categorical", "tags", "spelling", "hierarchy")]
    + [{"type": "tags", "path_separator": ">"}],
)
def test_turkish_capitals_are_the_same_letters(keys):
    towns = table(x=["İZMİR", "İzmir", "DİYARBAKIR", "Diyarbakır"])
    assert distances(towns, attributes={"x": keys}, k=1) == [0] * 4


def test_a_query_finds_a_typed_category_in_any_spelling(tmp_path):
    rows = table(size=[1.5, 2.5], day=[date(2026, 1, 2), date(2026, 3, 31)], version=["1.10", "1.1"])
    job = {"source": rows, "attributes": dict.fromkeys(["size", "day", "version"], "categorical")}
    with nearkin.run(job, out=tmp_path / "r.duckdb") as result:
        found = result.query({"size": "2.50", "day": "31/03/2026", "version": "1.1"}, k=1)
        assert found.to_pylist() == [{"target_id": "b", "rank": 1, "distance": 0}]
        assert result.query({"version": "1.100"}, k=1)["distance"].to_pylist() == [1]


@pytest.mark.parametrize("orient", ["columns", "split", "table"])
def test_a_table_in_one_json_object_is_not_one_row(read, orient):
    content = pd.DataFrame({"id": ["a", "b"], "x": [1, 2]}).to_json(orient=orient)
    assert 'orient="records"' in read.fault(content, {}, name="t.json")
    assert read('{"x": ["a", "b"]}', {"x": "list"}, name="t.json") == [[["a", "b"]]]


def test_a_last_zero_reaches_the_export(tmp_path):
    (tmp_path / "t.csv").write_text("id,x,version\na,1,1.10\nb,2,2.25")
    with nearkin.run({"source": tmp_path / "t.csv", "attributes": X}, out=tmp_path / "r.duckdb") as result:
        result.export(tmp_path / "out.csv", columns="version")
    assert '"a",1.10,"b",2.25' in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize("form", ["index", "columns", "workbook", "pivot"])
def test_a_header_of_several_levels(tmp_path, form):
    rows = pd.DataFrame({"id": list("aabbcc"), "year": [2020, 2021] * 3, "x": [1.5, 2, 3, 4, 5, 9]})
    levels = (
        rows.pivot(index="id", columns="year") if form == "pivot" else rows.groupby("id")[["x"]].agg(["min", "max"])
    )
    path = tmp_path / ("t.xlsx" if form == "workbook" else "t.csv")
    save = pd.DataFrame.to_excel if form == "workbook" else pd.DataFrame.to_csv
    save(levels.reset_index(), path, index=False) if form == "columns" else save(levels, path)
    names = ["x 2020", "x 2021"] if form == "pivot" else ["x min", "x max"]
    assert guess_job({"source": {"path": path}})["source"]["header"] == ["id", *names]
    assert nearkin.neighbours(path).to_pylist() == nearkin.neighbours(levels.set_axis(names, axis=1)).to_pylist()


def test_a_guess_is_not_tipped_by_the_way_of_writing(tmp_path, caplog):
    def guessed(content):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return guess_job({"source": {"path": tmp_path / "t.csv"}})

    assert guessed('id,x\na,"(10,25)"\nb,"(12,40)"\nc,"(30,15)"')["attributes"]["x"]["type"] == "vector"
    assert guessed("id;x\na;(10,25)\nb;12,40\nc;30,15")["attributes"]["x"]["type"] == "numeric"
    kinds = "id,kind\na,red hat\nb,red hat\nc,blue cap\nd,blue cap"
    assert guessed(kinds.replace(" ", "\u00a0", 1)) == guessed(kinds)
    guessed("id,x\n1.0,5\n2.0,7")
    assert nearkin.neighbours(tmp_path / "t.csv")["source_id"].to_pylist() == ["1", "2"]
    guessed("1,Москва,5\n2,Казань,7\n3,Омск,9".encode("cp1251"))
    assert caplog.text.count("is not UTF-8") == 1
