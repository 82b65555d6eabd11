"""`capacity` against a plain loop over all pairs, and how a result explains its limits."""

import random
from collections import Counter, defaultdict

import pyarrow as pa
import pytest

import nearkin
from nearkin.schemas.errors import JobError


def tables(seed):
    """Whole numbers with a range of 16, so that distances are exact and ties are common."""
    rng = random.Random(seed)
    ids = [str(number) for number in rng.sample(range(200), 70)]
    source = [{"id": id, "x": rng.randrange(17)} for id in ids[:40]]
    target = [
        {
            "id": id,
            "x": rng.randrange(17),
            "brand": rng.choice(["a", "b", "c", None]),
            "places": rng.choice([0, 1, 2, 5, None]),
            "new": rng.random() < 0.3,
        }
        for id in ids[40:]
    ]
    target[0] |= {"x": 0, "new": True}
    target[1] |= {"x": 16, "new": False}
    return source, target


def plain_picks(source, target, k, pool, capacity, at_most, boost):
    pairs = []
    for row in source:
        nearest = sorted(target, key=lambda other: (abs(row["x"] - other["x"]), other["id"]))[:pool]
        pairs += [
            (abs(row["x"] - t["x"]) / 16 - boost.get("new", 0) * t["new"], row["id"], t["id"], t) for t in nearest
        ]
    lists, used, picks = defaultdict(list), Counter(), []
    for score, source_id, target_id, row in sorted(pairs):
        room = row[capacity] if capacity == "places" else capacity
        alike = sum(other["brand"] == row["brand"] for other in lists[source_id] if other["brand"])
        if len(lists[source_id]) < k and used[target_id] != room and alike < at_most.get("brand", k):
            lists[source_id].append(row)
            used[target_id] += 1
            picks.append((source_id, len(lists[source_id]), target_id, score))
    return sorted(picks)


def listed(picks):
    return sorted((row["source_id"], row["rank"], row["target_id"], row["score"]) for row in picks.to_pylist())


def job_of(source, target, **keys):
    sides = {"source": pa.Table.from_pylist(source), "target": pa.Table.from_pylist(target)}
    return sides | {"attributes": {"x": "numeric"}} | keys


@pytest.mark.parametrize("seed", range(12))
def test_capacity_takes_all_pairs_in_one_order(seed, monkeypatch):
    rng, (source, target) = random.Random(seed), tables(seed)
    keys = {
        "k": rng.choice([1, 3]),
        "pool": rng.choice([3, 12, 50]),
        "capacity": rng.choice([1, 4, "places"]),
        "at_most": rng.choice([{}, {"brand": 1}]),
        "boost": rng.choice([{}, {"new": 0.125}]),
    }
    if seed % 3 == 0:
        monkeypatch.setattr("nearkin.tasks.neighbours.picks.capacity.COMPILED_FROM", 0)
    work = {"partition_rows": rng.choice([7, None]), "threads": rng.choice([1, 3])}
    assert listed(nearkin.neighbours(**job_of(source, target, **keys), **work)) == plain_picks(source, target, **keys)


def test_a_changed_source_moves_the_lists_of_others(tmp_path):
    source, target = tables(0)
    keys = {"k": 1, "pool": 30, "capacity": 1, "at_most": {}, "boost": {}}
    before = listed(nearkin.run(job_of(source, target, **keys), out=tmp_path / "a.duckdb").picks)
    source.append({"id": "!", "x": target[5]["x"]})
    result = nearkin.run(job_of(source, target, **keys), out=tmp_path / "a.duckdb")
    after = listed(result.picks)
    assert after == plain_picks(source, target, **keys)
    gone = {(row[0], row[2]) for row in before} - {(row[0], row[2]) for row in after}
    left = result.sql("select source_id, target_id from pick_changes where change = 'left'").to_pylist()
    assert gone and {tuple(row.values()) for row in left} == gone


def test_explain_names_the_limit_and_the_summary_counts_short_lists(tmp_path, cli):
    (tmp_path / "people.csv").write_text("id,x\nann,0\nbob,1\n")
    (tmp_path / "books.csv").write_text("id,x,author\nb1,0,Le Guin\nb2,2,le guin\nb3,4,Eliot\nb4,9,Eliot\n")
    job = "source: people.csv\ntarget: books.csv\nattributes: {x: numeric}\nk: 2\nat_most: {author: 1}\n"
    (tmp_path / "job.yaml").write_text(job)
    assert "short lists 0" in cli("run", tmp_path / "job.yaml", "--direct")

    def explained(*pair):
        return cli("explain", tmp_path / "job.duckdb", *pair)

    assert "Kept out by `at_most: author`: the list already has b1" in explained("ann", "b2")
    assert "Pick 2. It is number 3 in the pool" in explained("ann", "b3")
    assert "Not picked, as the last pick scored" in explained("ann", "b4")
    assert nearkin.Result(tmp_path / "job.duckdb").query(x=0)["target_id"].to_pylist() == ["b1", "b3"]

    (tmp_path / "job.yaml").write_text(job + "capacity: 1\npool: 3\n")
    assert "short lists 1" in cli("run", tmp_path / "job.yaml", "--direct")
    assert "Kept out by `capacity`: the target went to ann" in explained("bob", "b1")
    assert "Kept out by `capacity`: the target went to bob" in explained("ann", "b3")
    assert "Kept out by `at_most: author`" in explained("ann", "b2")


def test_sources_with_no_candidate_are_left_short():
    source, target = [{"id": "a", "x": 99}], [{"id": "b", "x": 0}, {"id": "c", "x": 1}]
    assert not len(nearkin.neighbours(**job_of(source, target, capacity=1, max_distance=0.1)))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"capacity": 1, "diversity": 0.5}, "Remove one of them"),
        ({"capacity": 0}, "at least 1"),
        ({"capacity": "place"}, 'no column "place", which capacity needs'),
        ({"capacity": "half"}, "not whole numbers of 0 or more"),
        ({"at_most": {"brand": 0}}, "at least 1"),
        ({"at_most": {"brnd": 1}}, 'Did you mean "brand"'),
    ],
)
def test_bad_limits(keys, message):
    source, target = tables(0)
    with pytest.raises(JobError, match=message):
        nearkin.neighbours(**job_of(source, [row | {"half": 0.5} for row in target], **keys))
