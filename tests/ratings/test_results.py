"""show, explain and predict on a ratings result."""

import json

import pyarrow as pa
import pytest
from support.ratings_jobs import flat, job_of, result_of

import nearkin


def test_show_gives_a_user_s_recommendations_with_reasons(cli, example):
    title, _, _, *rows = cli("show", example("films").path, "Krusty").splitlines()
    assert title == "Recommended to Krusty"
    assert {row.split()[1] for row in rows} == {"Brazil", "Casablanca", "Dune"}
    assert all("because" in row for row in rows)


def test_an_unknown_user_gets_popular_items_and_is_told_so(cli, example):
    title, _, _, *rows = cli("show", example("films").path, "Nobody").splitlines()
    assert title == "Recommended to Nobody, who is not in the ratings"
    assert ["popular" in row for row in rows] == [True] * 3


def test_show_gives_neighbours_when_asked(cli, example):
    rows = json.loads(cli("show", example("films").path, "Tony", "--neighbours", "--format", "json"))
    assert [(row["distance"], row["overlap"]) for row in rows if row["target_id"] == "Krusty"] == [(11, 3)]
    assert cli("show", example("films").path, "Tony", "--neighbours").split()[:7:3] == ["Nearest", "rank", "overlap"]


def test_an_item_s_id_gives_its_neighbours(examples, tmp_path):
    ratings = {"path": examples / "films" / "ratings.csv", "layout": "wide", "missing_value": -1}
    result = nearkin.run({"ratings": ratings, "measure": "cosine", "k": 2}, out=tmp_path / "r.duckdb")
    listed = result.sql("select target_id from neighbours where source_id = 'Alien' order by rank")
    assert result.show("Alien").select(["target_id"]) == listed


def test_explain_lists_the_shared_ratings(cli, example):
    _, _, _, *rows, _, verdict = cli("explain", example("films").path, "Tony", "Krusty").splitlines()
    assert [row.split() for row in rows] == [["Alien", "10", "6"], ["Fargo", "9", "8"], ["Grease", "4", "10"]]
    assert verdict.startswith("Overlap 3. Distance 11.000, rank ")
    assert "dropped by `min_overlap`" in cli("explain", example("films").path, "Krusty", "Priya")


def test_predict_agrees_with_the_recommendations(example):
    listed = example("films").recommendations
    for rows in (listed, listed[:2]):
        predicted = example("films").predict(rows.select(["user_id", "item_id"]))
        assert predicted["prediction"].to_pylist() == pytest.approx(rows["prediction"].to_pylist())


def test_a_question_for_the_other_kind_of_result(cli, example):
    assert "needs the result of a neighbours job" in cli("query", example("films").path, "a=1", status=2)
    with pytest.raises(nearkin.JobError, match="needs the result of a ratings job"):
        example("recipes").predict(pa.table({"user_id": ["a"], "item_id": ["b"]}))


def test_explain_gives_an_unlisted_pair_its_distance_or_says_that_it_has_none(tmp_path):
    rows = {"u": [1, 2, 3], "twin": [2, 3, 4], "other": [1, 3, 2], "flat": [4, 4, 4]}
    ratings = flat(**{user: dict(zip("abc", row, strict=True)) for user, row in rows.items()})
    result = result_of(job_of(ratings, neighbours_of="users", measure="pearson", k=1), tmp_path)
    found = [result.explain("u", user) for user in ("twin", "other", "flat")]
    assert [(pair.rank, pair.distance) for pair in found] == [(1, 0), (None, 0.5), (None, None)]


def test_predict_takes_a_path_after_a_table(example, examples):
    by_table = example("films").predict(pa.table({"user_id": ["Krusty", "Noor"], "item_id": ["Dune", "Dune"]}))
    assert example("films").predict(examples / "films" / "pairs.csv") == by_table


def test_content_with_no_ratings_and_no_users_runs(cli, tmp_path):
    (tmp_path / "r.csv").write_text("user_id,item_id,rating\n")
    (tmp_path / "i.csv").write_text("id,size\na,1\nb,2\nc,4\n")
    job = tmp_path / "job.yaml"
    job.write_text("ratings: {path: r.csv, rating: rating}\nitems: {path: i.csv, attributes: {size: numeric}}")
    cli("run", job, "--direct")
    cli("report", tmp_path / "job.duckdb", "--out", tmp_path / "report.html")
    with nearkin.Result(tmp_path / "job.duckdb") as result:
        assert result.show("a")["target_id"].to_pylist() == ["b", "c"]
        assert result.recommend(["a"])["reason"].to_pylist() == ["because it is like a"]
