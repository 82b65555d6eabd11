import random
import subprocess
import sys
from typing import get_args

import pytest
from support import ratings_reference as reference
from support.ratings_jobs import ENGINES, drawn, flat, job_of, listed

from nearkin.schemas.job import load_job
from nearkin.schemas.job.ratings import DIFFERENCE_MEASURES, Measure

SCALES = [[1, 2, 3, 4, 5], [0, 1], [-2, 0, 2], [0.1, 0.2, 0.7], [3, 3, 3, 4], [-0.35, 0, 1.5, 9.9]]


def assert_same(found, expected):
    assert [(*row[:3], row[4]) for row in found] == [(*row[:3], row[4]) for row in expected]
    assert [row[3] for row in found] == pytest.approx([row[3] for row in expected], abs=1.1e-9)


@pytest.mark.parametrize("measure", get_args(Measure))
@pytest.mark.parametrize("scale", range(len(SCALES)))
def test_both_engines_give_the_reference_rows(measure, scale):
    draw = random.Random(f"{measure}{scale}")
    ratings = drawn(draw.random(), *draw.choice([(14, 9, 0.6), (40, 40, 0.06), (25, 4, 0.9)]), SCALES[scale])
    side, k, min_overlap = draw.choice(["users", "items"]), draw.choice([1, 3, 50]), draw.choice([1, 1, 2, 3])
    shrinkage = 0 if measure in DIFFERENCE_MEASURES else draw.choice([0, 0, 5])
    job = job_of(ratings, neighbours_of=side, measure=measure, k=k, min_overlap=min_overlap, shrinkage=shrinkage)

    by_sql = listed(job, "sql")
    assert_same(by_sql, reference.neighbours(ratings, side, measure, k, min_overlap, shrinkage))
    assert listed(job, "index", partition_rows=draw.choice([7, None]), threads=draw.choice([1, 16])) == by_sql


@pytest.mark.parametrize("measure", ["cosine", "jaccard", "manhattan", "pearson"])
@pytest.mark.parametrize("min_overlap", [1, 2, 3])
@pytest.mark.parametrize("share", [1, 0.8])
def test_an_item_that_nearly_everyone_rated(measure, min_overlap, share):
    ratings = drawn(1, 120, 40, 0.05, [-2, 0, 2])
    ratings |= {(user, "i25a"): rating for (user, _), rating in drawn(2, 120, 1, share, [-2, 0, 1, 2]).items()}
    job = job_of(ratings, neighbours_of="users", measure=measure, k=4, min_overlap=min_overlap)
    found = listed(job, "index")
    assert found
    assert found == listed(job, "sql")


@pytest.mark.parametrize("shrinkage", [0, 5])
@pytest.mark.parametrize("scale", [[1, 2], [-2, 0, 2], [0.1, -0.7]])
def test_passing_over_hopeless_cosines_loses_no_neighbour(shrinkage, scale):
    job = job_of(drawn(8, 150, 8, 0.4, scale), neighbours_of="users", measure="cosine", k=3, shrinkage=shrinkage)
    assert listed(job, "index") == listed(job, "sql")


@pytest.mark.parametrize("engine", ENGINES)
class TestCases:
    def test_tony_and_krusty(self, engine, examples):
        assert ("Tony", "Krusty", 3, 11, 3) in listed(load_job(examples / "films" / "job.yaml"), engine)

    def test_zero_is_a_rating(self, engine):
        ratings = flat(u={"a": 0, "b": 0}, v={"a": 3, "b": 4})
        pairs = listed(job_of(ratings, neighbours_of="users", measure="manhattan"), engine)
        assert pairs == [("u", "v", 1, 7, 2), ("v", "u", 1, 7, 2)]
        assert listed(job_of(ratings, neighbours_of="users", measure="cosine"), engine) == []

    @pytest.mark.parametrize("measure", [None, "manhattan", "cosine"])
    def test_one_shared_rating_or_none_is_no_pair(self, engine, measure):
        ratings = flat(u={"a": 1}, v={"a": 5}, w={"b": 2})
        assert listed(job_of(ratings, neighbours_of="users", measure=measure), engine) == []

    @pytest.mark.parametrize("constant", [3, 0.1, 1e9 + 0.1])
    def test_a_side_that_is_constant_on_the_overlap_has_no_correlation(self, engine, constant):
        ratings = flat(u={"a": 7, "b": constant, "c": constant, "d": constant}, v={"b": 1, "c": 2, "d": 5})
        assert listed(job_of(ratings, neighbours_of="users", measure="pearson"), engine) == []

    def test_correlation_far_from_zero(self, engine):
        ratings = flat(u={"a": 1e9 + 1, "b": 1e9 + 2, "c": 1e9 + 3}, v={"a": 1, "b": 3, "c": 2})
        assert listed(job_of(ratings, neighbours_of="users", measure="pearson"), engine)[0] == ("u", "v", 1, 0.5, 3)

    @pytest.mark.parametrize("outlier", [2.5e7, 1e15])
    def test_a_rating_that_the_pair_does_not_share_changes_no_correlation(self, engine, outlier):
        ratings = flat(u={"a": outlier, "b": 0.1, "c": 0.2, "d": 0.3}, v={"b": 0.1, "c": 0.3, "d": 0.2})
        assert listed(job_of(ratings, neighbours_of="users", measure="pearson"), engine)[0] == ("u", "v", 1, 0.5, 3)

    def test_ties_go_to_the_larger_overlap_and_then_the_smaller_id(self, engine):
        two, three = {"a": 1, "b": 2}, {"a": 1, "b": 2, "c": 3}
        ratings = flat(**{"me": three, "9": two, "10": two, "007": two, "7": two, "z": three})
        pairs = listed(job_of(ratings, neighbours_of="users", measure="manhattan", k=4), engine)
        assert [target for source, target, *_ in pairs if source == "me"] == ["z", "007", "10", "7"]

    def test_many_identical_users(self, engine):
        ratings = {(f"u{user:03}", item): 1 + (user % 3 == 0) for user in range(300) for item in "abc"}
        pairs = listed(job_of(ratings, neighbours_of="users", measure="manhattan", k=2), engine)
        assert_same(pairs[:6] + pairs[-2:], [
            ("u000", "u003", 1, 0, 3), ("u000", "u006", 2, 0, 3), ("u001", "u002", 1, 0, 3), ("u001", "u004", 2, 0, 3),
            ("u002", "u001", 1, 0, 3), ("u002", "u004", 2, 0, 3), ("u299", "u001", 1, 0, 3), ("u299", "u002", 2, 0, 3),
        ])  # fmt: skip


def test_a_small_job_never_imports_numba(examples, tmp_path):
    job = tmp_path / "job.yaml"
    job.write_text(f"ratings: {{path: {examples / 'films' / 'ratings.csv'}, layout: wide, missing_value: -1}}")
    code = (
        "import sys, nearkin; assert len(nearkin.run(sys.argv[1]).recommendations); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, job], check=True)
