"""Dislikes, `items.where`, `exclude`, `recommend_seen` and picks."""

import itertools

import numpy as np
import pyarrow as pa
import pytest
from support.ratings_jobs import ENGINES, drawn, flat, job_of, result_of

import nearkin

RATINGS = drawn(2, 25, 30, 0.25, [1, 2, 3, 4, 5])
ITEMS = pa.table({"id": [f"i{n}" for n in range(30)], "shelf": [n % 3 for n in range(30)], "margin": np.arange(30)})


def lists(result):
    query = "select user_id, list((item_id, score) order by rank) as places from recommendations group by all"
    return {row["user_id"]: [tuple(place.values()) for place in row["places"]] for row in result.sql(query).to_pylist()}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return lists(result_of(job_of(RATINGS, recommend=30), tmp_path_factory.mktemp("plain")))


@pytest.mark.parametrize(
    "keys",
    [
        {"items": {"data": ITEMS, "attributes": {"shelf": "categorical"}}},
        {"measure": "cosine"},
        {"measure": "cosine", "neighbours_of": "users"},
    ],
)
def test_a_dislike_is_never_a_reason(keys, tmp_path):
    result = result_of(job_of(RATINGS | flat(sour={"i1": 1, "i2": 2, "i3": 1}), **keys), tmp_path)
    reasons = " ".join(reason for n in range(25) for reason in result.show(f"u{n}")["reason"].to_pylist())
    assert [f"({rating})" in reasons for rating in (1, 2, 5)] == [False, False, True]
    if "neighbours_of" not in keys:
        assert set(result.show("sour")["basis"].to_pylist()) == {"popular"}


@pytest.mark.parametrize("engine", ENGINES)
def test_an_item_that_where_leaves_out_is_no_neighbour_but_still_counts(engine, tmp_path):
    items = {"data": ITEMS.append_column("name", pa.array([f"Item {n}" for n in range(30)])), "label": "name"}
    everything = result_of(job_of(RATINGS, measure="cosine", k=30, items=items), tmp_path)
    some = result_of(job_of(RATINGS, measure="cosine", k=30, items=items | {"where": "shelf > 0"}), tmp_path, engine)
    query = "select source_id, target_id, distance from neighbours {} order by source_id, rank"
    assert some.sql(query.format("")) == everything.sql(query.format("where target_id[2:]::int % 3 > 0"))
    assert some.sql("select label from items where item_id = 'i0'")["label"].to_pylist() == ["Item 0"]
    assert "items.where" in some.explain("i1", "i0").dropped_by
    pairs = pa.table(
        list(zip(*itertools.product(["u1", "u2"], ITEMS["id"].to_pylist()), strict=True)), ["user_id", "item_id"]
    )
    assert some.predict(pairs) == everything.predict(pairs)


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        (["user_id", "item_id"], {}),
        (["source_id", "target_id"], {}),
        (["who", "what"], {"source": "who", "target": "what"}),
    ],
)
def test_excluded_pairs_make_room_for_the_next(columns, keys, plain, tmp_path):
    pairs = [(user, places[1][0]) for user, places in plain.items()] + [
        ("nobody", "i1"),
        ("u1", "nothing"),
        ("u1", None),
    ]
    exclude = {"data": pa.table(list(zip(*pairs, strict=True)), columns), **keys}
    found = lists(result_of(job_of(RATINGS, recommend=3, exclude=exclude), tmp_path))
    assert found == {user: [places[0], *places[2:4]] for user, places in plain.items()}


def test_recommend_seen_lists_what_the_user_liked_and_not_what_the_user_disliked(tmp_path):
    result = result_of(job_of(flat(u={"a": 5, "b": 1}, v={"a": 4, "b": 5, "c": 4}), recommend_seen=True), tmp_path)
    assert result.show("u").select(["item_id", "reason"]).to_pylist() == [
        {"item_id": "a", "reason": "because you rated it before"},
        {"item_id": "c", "reason": "because you rated a (5)"},
    ]


def test_at_most_and_boost(plain, tmp_path):
    keys = {"items": {"data": ITEMS}, "at_most": {"shelf": 1}, "boost": {"margin": 0.5}, "pool": 6}
    found = lists(result_of(job_of(RATINGS, recommend=3, **keys), tmp_path))
    for user, places in plain.items():
        assert places[5][1] > 0
        picked = {}
        for item, score in sorted(
            places[:6], key=lambda place: -place[1] / places[0][1] - 0.5 * int(place[0][1:]) / 29
        ):
            picked.setdefault(int(item[1:]) % 3, (item, score))
        assert found[user] == list(picked.values())


def test_diversity_goes_by_attributes_or_else_by_who_rated(plain, tmp_path):
    items = {"data": ITEMS, "attributes": {"shelf": "categorical"}}
    for places in lists(result_of(job_of(RATINGS, recommend=3, pool=30, diversity=1, items=items), tmp_path)).values():
        assert {int(item[1:]) % 3 for item, _ in places} == {0, 1, 2}

    def cosine(*two):
        first, second = ({user for user, rated in RATINGS if rated == item} for item, _ in two)
        return round(len(first & second) / (len(first) * len(second)) ** 0.5, 9)

    for user, (best, second) in lists(result_of(job_of(RATINGS, recommend=2, diversity=1), tmp_path)).items():
        assert best == plain[user][0]
        assert cosine(best, second) == min(cosine(best, other) for other in plain[user][1:10])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"boost": {"margin": 1}}, "Add items"),
        ({"diversity": 0.5, "recommend": 0}, "no top lists"),
        ({"at_most": {"brand": 1}, "items": {"data": ITEMS}}, 'no column "brand"'),
        ({"exclude": {"data": ITEMS}}, 'no column "user_id"'),
    ],
)
def test_faults(keys, words, tmp_path):
    with pytest.raises(nearkin.JobError, match=words):
        result_of(job_of(RATINGS, **keys), tmp_path)
