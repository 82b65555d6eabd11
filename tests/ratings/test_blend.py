import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array
from support.ratings_jobs import job_of, result_of, rows

import nearkin
from nearkin.schemas.errors import JobError
from nearkin.tasks.evaluate.splits import Split
from nearkin.tasks.pipeline.steps import run_job
from nearkin.tasks.ratings.evaluation import evaluate_job
from nearkin.tasks.ratings.models import content

GENRES = ["drama", "horror", "comedy"]
FILMS = pa.table({"id": [f"{genre}{n}" for genre in GENRES for n in range(10)], "genre": np.repeat(GENRES, 10)})
ITEMS = {"data": FILMS, "attributes": {"genre": "categorical"}}
PEOPLE = pa.table({"id": ["new", *(f"u{n}" for n in range(60))], "likes": ["horror", *GENRES * 20]})
USERS = {"data": PEOPLE, "attributes": {"genre": {"type": "categorical", "source": "likes"}}}


def watched():
    """Each user keeps to one genre, and dramas are rated best. Nobody has seen a film numbered 9."""
    draw = np.random.default_rng(0)
    return {
        (f"u{user}", f"{GENRES[user % 3]}{film}"): 4 - user % 3 + int(draw.integers(2))
        for user in range(60)
        for film in draw.choice(9, 6, replace=False)
    }


@pytest.mark.parametrize("measure", [None, "cosine", "manhattan"])
def test_a_new_item_has_neighbours_a_prediction_and_a_place_in_lists(measure, tmp_path):
    result = result_of(job_of(watched(), items=ITEMS, measure=measure, k=5, recommend=4), tmp_path)
    near = result.show("drama9", neighbours=True).to_pylist()
    assert [(row["target_id"], row["overlap"], row["basis"]) for row in near] == [
        (f"drama{n}", 0, "content") for n in range(5)
    ]
    assert set(result.show("drama0", neighbours=True)["basis"].to_pylist()) <= (
        {"ratings"} if measure else {"blend", "content"}
    )

    [new] = [row for row in result.show("u1").to_pylist() if row["item_id"] == "horror9"]
    assert new["basis"] == "content"
    assert new["reason"].startswith("because it is like horror")
    pairs = pa.table({"user_id": ["?", "?"], "item_id": ["drama9", "comedy9"]})
    good, bad = result.predict(pairs)["prediction"].to_pylist()
    assert good > 3.7 > 3.3 > bad


def test_content_fades_as_ratings_come_in(tmp_path):
    bases = []
    for count in (0, 1, 19):
        ratings = watched() | {(f"u{3 * user}", "drama9"): 5 for user in range(1, count + 1)}
        result = result_of(job_of(ratings, items=ITEMS), tmp_path)
        bases += rows(result, "select basis from recommendations where user_id = 'u0' and item_id = 'drama9'")
    assert bases == [("content",), ("blend",), ("ratings",)]


def test_an_item_with_three_ratings_gets_a_quarter_of_a_new_items_votes():
    votes = content.content_votes(csr_array([[0.0, 1], [1, 0]]), np.array([3, 0]), worth=1)
    assert votes[1, 0] == pytest.approx(votes[0, 1] / 4)
    assert votes[1, 0] > 0


@pytest.mark.parametrize("ratings", [watched(), {}], ids=["warm", "day one"])
def test_a_new_user_gets_the_items_that_match_the_profile(ratings, tmp_path):
    result = result_of(job_of(ratings, items=ITEMS, users=USERS, recommend=3), tmp_path)
    assert result.show("new").select(["item_id", "basis", "reason"]).to_pylist() == [
        {"item_id": f"horror{n}", "basis": "content", "reason": "because it matches your profile"} for n in range(3)
    ]


def test_both_engines_blend_alike(tmp_path):
    job = job_of(watched(), items=ITEMS, users=USERS, k=5)
    by_sql, by_index = result_of(job, tmp_path, "sql"), result_of(job, tmp_path, "index", partition_rows=7)
    for table in ("neighbours", "recommendations"):
        assert rows(by_sql, f"from {table} order by all") == rows(by_index, f"from {table} order by all")


def test_evaluate_reports_cold_and_warm_apart():
    found = evaluate_job(job_of(watched(), items=ITEMS, users=USERS), Split(cold_items=0.2, cold_users=0.2).held_out, 2)
    for part in ("cold items", "cold users"):
        assert found.figure("nearkin", "nDCG", part=part) > 2 * found.figure("random", "nDCG", part=part)
    assert found.figure("nearkin", "nDCG", part="warm") > found.figure("popularity", "nDCG", part="warm")
    assert found.figure("nearkin", "RMSE", part="cold items") < found.figure("bias", "RMSE", part="cold items")


def test_faulty_items_are_refused_or_set_aside(tmp_path):
    films = FILMS.append_column("year", pa.array(["soon", *map(str, range(29))]))
    items = {"data": films, "attributes": {"year": "numeric"}}
    with pytest.raises(JobError, match='"soon"'):
        result_of(job_of(watched(), items=items), tmp_path)
    result = result_of(job_of(watched(), items=items, on_bad_rows="quarantine"), tmp_path)
    assert rows(result, "select input from rejected") == [("items",)]


def test_a_fault_names_the_key_that_the_job_has(tmp_path):
    with pytest.raises(JobError, match=r"which items\.id needs") as raised:
        result_of(
            job_of(
                watched(), items=ITEMS | {"id": "flm"}, users={"data": PEOPLE, "attributes": {"genre": "categorical"}}
            ),
            tmp_path,
        )
    assert "source.id" not in str(raised.value)
    assert "target.id" not in str(raised.value)


def test_with_no_users_at_all_there_are_no_neighbours_of_users(tmp_path):
    with pytest.raises(JobError, match="no users to compare"):
        result_of(job_of({}, items=ITEMS, neighbours_of="users"), tmp_path)


def test_a_profile_cannot_require():
    users = {"data": PEOPLE, "attributes": {"genre": {"type": "categorical", "required": True}}}
    with pytest.raises(JobError, match="cannot require"):
        job_of(watched(), items=ITEMS, users=users)


def test_a_change_in_the_items_alone_is_a_change(tmp_path):
    out, jobs = (
        tmp_path / "r.duckdb",
        [job_of(watched(), items=ITEMS | {"data": FILMS[:count]}) for count in (30, 30, 29)],
    )
    assert [run_job(job, out).unchanged for job in jobs] == [False, True, False]


def test_ids_that_lost_their_zeros_are_refused(tmp_path):
    items = {"data": pa.table({"id": ["7", "8", "100"]})}
    with pytest.raises(JobError, match='2 of the ids of items differently: "007" for "7", "008" for "8"'):
        result_of(job_of({("u", "007"): 1, ("u", "008"): 2, ("u", "100"): 3, ("u", "9"): 3}, items=items), tmp_path)


def test_items_that_where_leaves_out_are_not_recommended(tmp_path):
    result = result_of(job_of(watched(), items=ITEMS | {"where": "genre <> 'drama'"}, recommend=30), tmp_path)
    listed = [item for (item,) in rows(result, "select item_id from recommendations")]
    assert {item[:-1] for item in listed + result.show("nobody")["item_id"].to_pylist()} == {
        "horror",
        "comedy",
    }
    assert rows(result, "select count(*) from ratings") == [(len(watched()),)]


def test_an_item_that_is_set_aside_matches_no_profile(tmp_path):
    films = FILMS.append_column("year", pa.array([*map(str, range(29)), "soon"]))
    items = {"data": films, "attributes": {"year": "numeric"}}
    result = result_of(job_of(watched(), items=items, users=USERS, on_bad_rows="quarantine", recommend=30), tmp_path)
    assert rows(result, "from recommendations where item_id = 'comedy9'") == []


def test_every_table_can_be_had_as_parquet_or_with_its_columns(tmp_path):
    users = {"data": PEOPLE.append_column("uid", PEOPLE["id"]), "id": "uid"}
    run_job(job_of(watched(), items=ITEMS, users=users, publish="parquet"), tmp_path / "r.duckdb")
    assert {"ratings", "users", "items"} <= {file.stem for file in (tmp_path / "r.duckdb.tables").iterdir()}
    with nearkin.Result(tmp_path / "r.duckdb") as result:
        result.export(tmp_path / "all.csv", columns="all")
    header = (tmp_path / "all.csv").read_text().splitlines()[0].split(",")
    assert len(header) == len(set(header))
