"""`recommend`: a list for items that are no user's."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from support.ratings_jobs import drawn, flat, job_of, result_of, two_tastes

import nearkin
from nearkin.cli import main
from nearkin.tasks.ratings import model
from nearkin.tasks.ratings.choices import Choices

ITEMS = pa.table({"id": [f"i{n}" for n in range(40)], "shelf": [n % 4 for n in range(40)], "price": np.arange(40)})
RATINGS = drawn(1, 30, 40, 0.2, [1, 2, 3, 4, 5])
SHELVED = {"data": ITEMS, "attributes": {"shelf": "categorical"}}


def own(ratings, user):
    return {item: rating for (rater, item), rating in ratings.items() if rater == user}


def assert_same(found, stored):
    assert found.schema == stored.schema
    for ours, theirs in zip(found.to_pylist(), stored.to_pylist(), strict=True):
        assert ours == theirs | {"prediction": pytest.approx(theirs["prediction"])}


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"implicit": True, "recommend_seen": True},
        {"measure": "pearson"},
        {"measure": "manhattan", "neighbours_of": "users", "k": 4},
        {"items": SHELVED, "diversity": 0.3, "at_most": {"shelf": 2}, "boost": {"price": 0.2}},
    ],
)
def test_a_users_items_give_that_users_list(keys, tmp_path):
    result = result_of(job_of(RATINGS, recommend=5, **keys), tmp_path)
    for user in (f"u{n}" for n in range(10)):
        basket = list(own(RATINGS, user)) if "implicit" in keys else own(RATINGS, user)
        assert_same(result.recommend(basket).table, result.show(user).table)


def test_so_they_do_with_factors_and_low_rank_links_on_any_thread(monkeypatch, tmp_path):
    choices = Choices(factor_penalty=3, regression_penalty=2.5, low_rank_weight=0.5)
    monkeypatch.setattr(model, "choose", lambda *_: choices)
    ratings = two_tastes(600, 150, 0.05)
    result, users = result_of(job_of(ratings), tmp_path, "index"), [f"u{n}" for n in range(0, 600, 20)]
    assert len(result.sql("from internal.factors")) == 150
    with ThreadPoolExecutor(4) as threads:
        for user, found in zip(
            users, threads.map(lambda user: result.recommend(own(ratings, user)), users), strict=True
        ):
            assert_same(found.table, result.show(user).table)


def test_a_new_user_has_the_neighbours_that_a_run_would_find(tmp_path):
    keys = {"measure": "euclidean", "neighbours_of": "users", "k": 3, "recommend": 4}
    basket = {"i1": 5, "i2": 4, "i3": 1, "i5": 2, "i7": 5, "i8": 3, "i13": 4}
    found = result_of(job_of(RATINGS, **keys), tmp_path).recommend(basket)
    rerun = result_of(job_of(RATINGS | flat(new=basket), **keys), tmp_path).show("new")
    assert found["reason"][0].as_py().startswith("because users like you rated it")
    assert found.select(["item_id", "support", "reason"]) == rerun.select(["item_id", "support", "reason"])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    ratings = flat(u={"a": 5, "b": 5}, v={"a": 4, "b": 4, "c": 4}, w={"d": 3, "e": 1}, x={"d": 4}, y={"d": 5})
    items = pa.table({"id": list("abcde"), "name": ["Alien", "Brazil", "Crash", "Dune", "E=mc²"], "year": range(5)})
    job = job_of(ratings, recommend=2, items={"data": items, "label": "name"})
    return result_of(job, tmp_path_factory.mktemp("shop"))


def test_k_and_where_and_labels(shop):
    assert shop.recommend({"a": 5})["reason"].to_pylist() == ["because you rated Alien (5)"] * 2
    assert shop.recommend(["Alien"], k=1).select(["item_id", "reason"]).to_pylist() == [
        {"item_id": "b", "reason": "because you chose Alien"}
    ]
    assert shop.recommend("a", k=9, where="year >= 2")["item_id"].to_pylist() == ["c", "d", "e"]
    assert len(shop.recommend("a", where="false")) == 0


def test_unknown_items_are_named_and_passed_over(shop):
    with pytest.warns(UserWarning, match='no item "zz". It is passed over'):
        assert shop.recommend({"a": 5, "zz": 5}) == shop.recommend({"a": 5})
    with pytest.warns(UserWarning, match="popular items instead"):
        found = shop.recommend(["zz"])
    assert found.select(["item_id", "basis"]).to_pylist() == [{"item_id": id, "basis": "popular"} for id in "da"]


def test_a_dislike_argues_for_nothing(shop):
    assert shop.recommend({"a": 1})["basis"].to_pylist() == ["popular"] * 2
    assert "Alien" not in str(shop.recommend({"a": 1, "c": 5})["reason"])


@pytest.mark.parametrize(
    ("items", "keys", "words"),
    [
        ({"a": "five"}, {}, '"five" is not a number'),
        ({"a": 1e300}, {}, "not between"),
        (["a"], {"k": 0}, "from 1 to"),
        (["a"], {"where": "colour = 1"}, "year"),
    ],
)
def test_faults(shop, items, keys, words):
    with pytest.raises(nearkin.JobError, match=words):
        shop.recommend(items, **keys)


def test_the_command(shop, capsys):
    assert main(["recommend", str(shop.path), "a=4.5", "E=mc²=", "zz=1", "--k", "1", "--format", "json"]) == 0
    out, err = capsys.readouterr()
    assert [row["item_id"] for row in json.loads(out)] == ["b"]
    assert 'no item "zz"' in err
    assert main(["recommend", str(shop.path), "a=4", "a=5"]) == main(["recommend", str(shop.path)]) == 2
