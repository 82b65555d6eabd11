"""Ids keep their type, and answers show themselves well."""

import datetime
import decimal
import uuid

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nearkin

NEAREST = {"attributes": {"x": "numeric"}, "k": 1}
IDS = [
    pa.array([10, 9, -1], pa.int16()),
    pa.array([2**63, 1, 2], pa.uint64()),
    pa.array([1.0, 2.5, 3.0]),
    pa.array(["007", " a", "b"], pa.large_string()),
    pa.array(["007", " a", "b"], pa.string_view()),
    pa.array([30, 20, 10]).dictionary_encode(),
    pa.array([datetime.date(2026, 1, day) for day in (1, 2, 3)]),
    pa.array([decimal.Decimal(text) for text in ("1.50", "2.00", "0.00")]),
    pa.array([uuid.UUID(int=i).bytes for i in (1, 2, 3)], pa.uuid()),
]


@pytest.mark.parametrize("ids", IDS, ids=lambda ids: str(ids.type))
def test_ids_come_back_in_their_own_type(ids):
    rows = nearkin.neighbours(pa.table({"id": ids, "x": [0, 1, 5]}), **NEAREST)
    a, b, c = ids.to_pylist()
    assert (rows["source_id"].type, rows["target_id"].type) == (ids.type, ids.type)
    assert (rows["source_id"].to_pylist(), rows["target_id"].to_pylist()) == ([a, b, c], [b, a, b])


def test_neighbours_merge_with_the_frame_that_they_came_from():
    frame = pd.DataFrame({"SKU": [7, 8, 9], "x": [0.0, 1.0, 5.0]}).set_index("SKU")
    for keys in (NEAREST | {"id": "sku"}, {"id": "SKU", "k": 1}):
        rows = nearkin.neighbours(frame, **keys).to_pandas()
        assert rows.merge(frame, left_on="target_id", right_index=True)["x"].tolist() == [1, 0, 1]


def test_each_side_has_its_own_type_and_a_file_s_ids_are_text(tmp_path):
    (tmp_path / "t.csv").write_text("id,x\n1,0\n2,9\n")
    stream = pa.table({"id": [5], "x": [8]}).to_reader()
    assert nearkin.neighbours(stream, tmp_path / "t.csv", **NEAREST).select([0, 1]).to_pylist() == [
        {"source_id": 5, "target_id": "2"}
    ]


def test_predict_gives_the_pairs_ids_in_their_own_type(tmp_path):
    ratings = pl.DataFrame({"user_id": [1, 1, 2, 2, 2], "item_id": [7, 8, 7, 8, 9], "stars": [5, 3, 4, 2, 5]})
    job = {"ratings": {"data": ratings, "rating": "stars"}, "measure": "cosine", "recommend": 0}
    pairs = pd.DataFrame({"user_id": [1, 3], "item_id": [9, 7], "note": ["a", "b"]})
    found = nearkin.run(job, out=tmp_path / "r.duckdb").predict(pairs).to_pandas()
    assert len(found.merge(pairs, on=["user_id", "item_id", "note"])) == 2


def test_predict_on_a_label_gives_the_source_s_ids_in_their_own_type(tmp_path):
    known = pd.DataFrame({"id": ["a", "b", "c"], "x": [0, 3, 9], "price": [10.0, 40.0, 99.0]})
    job = {"source": pd.DataFrame({"id": [7], "x": [1]}), "target": known, "attributes": {"x": "numeric"}, "k": 2}
    result = nearkin.run(job, out=tmp_path / "r.duckdb")
    # a is half as far away as b, and so counts double.
    assert result.predict(label="price").to_pylist() == [
        {"source_id": 7, "prediction": pytest.approx(20, abs=1e-3), "support": 2}
    ]
    for arguments, words in [({}, "label="), ({"pairs": known}, "needs the result of a ratings job")]:
        with pytest.raises(nearkin.JobError, match=words):
            result.predict(**arguments)


def test_a_guess_warns_of_a_value_that_it_makes_blank(tmp_path):
    (tmp_path / "t.csv").write_text("id,size\n" + "".join(f"r{i},{i * i}.5\n" for i in range(60)) + "z,about 5\n")
    with pytest.warns(UserWarning, match="about 5"):
        nearkin.neighbours(tmp_path / "t.csv")


def test_the_prompt_shows_what_the_commands_print(cli, example):
    result = example("recipes")
    for answer, words in [
        (result.show("p1"), ["show", "p1"]),
        (result.explain("p1", "r03"), ["explain", "p1", "r03"]),
        (result.query(dish="soup"), ["query", "dish=soup"]),
    ]:
        printed = cli(words[0], result.path, *words[1:])
        assert repr(answer).splitlines() == [line.rstrip() for line in printed.splitlines()]
    assert "sources 8, targets 60, pairs 40" in repr(result)


def test_jupyter_gets_tables_in_which_text_stays_text(example, awkward):
    html = example("recipes").show("p1")._repr_html_()
    assert (html.count("<tr>"), "Tom yum with mushrooms</td>" in html) == (6, True)
    ids = awkward.sql("select id from source")["id"].to_pylist()
    for answer in (awkward, awkward.show(ids[0]), awkward.show(ids[3]), awkward.explain(ids[3], ids[4])):
        html = answer._repr_html_()
        assert "&lt;" in html
        assert [tag for tag in ("<script", "<img", "<a ") if tag in html] == []


def test_a_list_serves_as_its_arrow_table(example):
    listed = example("recipes").show("p1")
    assert listed == listed.table == pa.table(listed)
    assert listed.to_pandas()["rank"].tolist() == pl.DataFrame(listed)["rank"].to_list() == [1, 2, 3, 4, 5]
    assert duckdb.sql("select count(*) from listed").fetchall() == [(len(listed),)]


def test_a_query_s_list_shows_itself_after_its_result_is_closed(example):
    with nearkin.Result(example("recipes").path) as result:
        listed = result.query(diet="vegan", dish="soup", minutes=15, k=1)
    assert repr(listed).split()[-3:] == ["1", "r37", "0.000"]
