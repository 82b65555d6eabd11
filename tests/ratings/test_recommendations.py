import csv

import numpy as np
import pyarrow as pa
import pytest
from support.ratings_jobs import ENGINES, drawn, flat, job_of, result_of, rows, two_tastes

from nearkin.cli import main
from nearkin.schemas.errors import JobError


def predicted(result, *pairs):
    table = pa.table(list(zip(*pairs, strict=True)), ["user_id", "item_id"])
    return [tuple(row.values())[2:] for row in result.predict(table).to_pylist()]


@pytest.mark.parametrize(("side", "measure"), [("users", "euclidean"), ("items", "pearson"), ("items", None)])
def test_a_prediction_is_the_baseline_plus_the_neighbours_weighted_deviations(side, measure, tmp_path):
    ratings = drawn(3, 15, 12, 0.5, [1, 2, 3, 4, 5])
    result = result_of(job_of(ratings, neighbours_of=side, measure=measure, k=4), tmp_path)
    mean, damping = sum(ratings.values()) / len(ratings), 0 if measure else 0.1
    ids = sorted({id for pair in ratings for id in pair})
    design = np.array([[id in pair for id in ids] for pair in ratings], float)
    centred = np.array(list(ratings.values())) - mean
    bias = dict(zip(ids, np.linalg.solve(design.T @ design + 2 * np.eye(len(ids)), design.T @ centred), strict=True))
    neighbours = rows(result, "select source_id, target_id, distance from neighbours")

    def weight(own, other, distance):
        if measure != "euclidean":
            return 1 - distance
        gaps = [
            abs(r - ratings[other, item])
            for (user, item), r in ratings.items()
            if user == own and (other, item) in ratings
        ]
        return 1 / (1 + sum(gaps) / len(gaps))

    found = rows(result, "select user_id, item_id, prediction, support from recommendations")
    assert {support for *_, support in found} >= {1, 2}
    for user, item, prediction, support in found:
        terms = []
        for own, other, distance in neighbours:
            pair = (other, item) if side == "users" else (user, other)
            if own in (user, item) and pair in ratings and (w := weight(own, other, distance)) > 0:
                terms.append((w, ratings[pair] - mean - bias[pair[0]] - bias[pair[1]]))
        shift = sum(w * deviation for w, deviation in terms) / (sum(w for w, _ in terms) + damping) if terms else 0
        assert support == len(terms)
        assert prediction == pytest.approx(min(5, max(1, mean + bias[user] + bias[item] + shift)), abs=1e-4)
    assert [row[:2] for row in predicted(result, *(row[:2] for row in found))] == [row[2:] for row in found]


@pytest.mark.parametrize(
    "keys", [{}, {"implicit": True}, {"measure": "cosine"}, {"measure": "mean_squared", "neighbours_of": "users"}]
)
def test_top_lists_are_the_same_on_both_engines_and_hold_no_rated_item(keys, tmp_path):
    ratings = drawn(4, 40, 30, 0.12, [0, 0.5, 3, 5])
    job = job_of(ratings, recommend=7, **keys)
    query = "from recommendations order by user_id, rank"
    found = rows(result_of(job, tmp_path, "sql"), query)
    assert rows(result_of(job, tmp_path, "index", partition_rows=9, threads=3), query) == found

    assert not {row[:2] for row in found} & ratings.keys()
    assert len({row[:2] for row in found}) == len(found)
    assert {row[6] for row in found} <= {"ratings", "popular"}
    for user in {user for user, _ in ratings}:
        own = [row for row in found if row[0] == user]
        assert [row[2] for row in own] == [1, 2, 3, 4, 5, 6, 7]
        assert [row[3] for row in own] == sorted((row[3] for row in own), reverse=True)
    assert all(row[4] is None if "implicit" in keys else 0 <= row[4] <= 5 for row in found)


def test_chosen_settings_find_planted_tastes_and_are_the_same_on_both_engines(tmp_path):
    job = job_of(two_tastes(), recommend=3, k=10)
    by_sql, by_index = (result_of(job, tmp_path, engine) for engine in ENGINES)
    for table in ("settings", "neighbours", "recommendations"):
        assert rows(by_sql, f"from {table} order by all") == rows(by_index, f"from {table} order by all")
    found = rows(by_sql, "select user_id, item_id, prediction from recommendations")
    assert all(int(user[1:]) % 2 == int(item[1:]) % 2 and prediction > 3.5 for user, item, prediction in found)


@pytest.mark.parametrize("keys", [{}, {"measure": "pearson"}, {"measure": "manhattan", "neighbours_of": "users"}])
def test_a_small_sheet_gets_what_its_users_would_like(keys, tmp_path):
    result = result_of(job_of(two_tastes(60, 20, 0.5), recommend=1, **keys), tmp_path)
    found = rows(result, "select user_id, item_id from recommendations")
    assert sum(int(user[1:]) % 2 == int(item[1:]) % 2 for user, item in found) >= 58


@pytest.mark.parametrize("measure", [None, "cosine"])
def test_rated_items_go_before_the_cut(measure, tmp_path):
    everything = {"a": 5, "b": 5, "c": 4, "d": 3, "e": 1}
    ratings = flat(u={"a": 5, "b": 0}, v=everything, w=everything)
    result = result_of(job_of(ratings, neighbours_of="users", measure=measure, recommend=2), tmp_path)
    assert rows(result, "select user_id, item_id from recommendations order by rank") == [("u", "c"), ("u", "d")]


@pytest.fixture
def shop(tmp_path):
    ratings = flat(u={"a": 5}, v={"a": 4, "b": 2}, w={"c": 3, "d": 1}, x={"c": 4}, y={"c": 2, "d": 3}, z={"e": 3})
    items = pa.table({"id": list("abcde"), "name": ["Alien", "Brazil", "Crash", "Dune", None], "year": range(5)})
    return result_of(job_of(ratings, recommend=3, items={"data": items, "label": "name"}), tmp_path)


def test_a_short_list_is_filled_with_popular_items_and_each_row_says_why(shop):
    assert shop.show("u").select(["label", "basis", "reason"]).to_pylist() == [
        {"label": "Brazil", "basis": "ratings", "reason": "because you rated Alien (5)"},
        {"label": "Crash", "basis": "popular", "reason": "popular: rated by 3 users"},
        {"label": "Dune", "basis": "popular", "reason": "popular: rated by 2 users"},
    ]
    assert rows(shop, "select label, ratings, year from items where item_id = 'c'") == [("Crash", 3, 2)]


def test_strangers_get_baselines(shop):
    newcomer = shop.show("o'brien")
    assert newcomer["item_id"].to_pylist() == ["c", "a", "d"]
    assert set(newcomer["basis"].to_pylist()) == {"popular"}
    unknown, loved, generous = predicted(shop, ("?", "?"), ("?", "a"), ("u", "?"))
    assert unknown == (3, 0, "baseline")
    assert loved == (newcomer["prediction"][1].as_py(), 0, "baseline")
    assert loved[0] > 3 < generous[0]
    with pytest.raises(JobError, match='no item with the id "q"'):
        shop.show("q", neighbours=True)


def test_recommend_0_gives_neighbours_only(tmp_path):
    result = result_of(job_of(drawn(5, 8, 6, 0.7, [1, 3, 5]), recommend=0), tmp_path)
    assert rows(result, "from recommendations") == []
    assert result.show("i0", neighbours=True)["rank"].to_pylist() == [1, 2, 3, 4, 5]
    assert 1 <= predicted(result, ("u0", "i0"))[0][0] <= 5


def test_implicit_feedback_has_no_predictions(tmp_path):
    result = result_of(job_of(flat(u={"a": 1}, v={"a": 1, "b": 1}), implicit=True), tmp_path)
    assert result.show("u")["reason"].to_pylist() == ["because you chose a"]
    with pytest.raises(JobError, match="no ratings to predict from"):
        predicted(result, ("u", "b"))


def test_predict_keeps_the_rows_and_replaces_no_file_unasked(examples, tmp_path, capsys):
    result, pairs, out = (str(tmp_path / name) for name in ("films.duckdb", "pairs.csv", "out.csv"))
    assert main(["run", str(examples / "films" / "job.yaml"), "--direct", "--out", result]) == 0
    (tmp_path / "pairs.csv").write_text("note,user_id,item_id\nx,Krusty,Dune\ny,007,Dune\nz,,Heat\nx,Krusty,Dune\n")
    assert main(["predict", result, pairs, "--out", out]) == 0
    found = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["note"], row["user_id"], row["basis"]) for row in found] == [
        ("x", "Krusty", "ratings"), ("y", "007", "baseline"), ("z", "", "baseline"), ("x", "Krusty", "ratings"),
    ]  # fmt: skip
    assert all(3 <= float(row["prediction"]) <= 10 for row in found)

    assert main(["predict", result, pairs, "--out", out]) == 2
    assert main(["predict", result, pairs, "--out", pairs, "--force"]) == 2
    assert main(["predict", result, pairs, "--out", out, "--force", "--user", "who"]) == 2
    assert 'no column "who"' in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text().count("\n") == 5
