import json
import math
import zlib
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from support.ratings_jobs import drawn, job_of, result_of, rows, two_tastes

from nearkin.cli import main
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import parse_job
from nearkin.tasks.evaluate.splits import Split
from nearkin.tasks.ratings import evaluation
from nearkin.tasks.ratings.evaluation import evaluate_job


def by_checksum(user, item):
    return zlib.crc32(f"{user},{item}".encode()) % 5 == 0


def split(matrix):
    entries, users, items = matrix.ratings.tocoo(), matrix.users.to_pylist(), matrix.items.to_pylist()
    return np.array([by_checksum(users[user], items[item]) for user, item in zip(*entries.coords, strict=True)])


@pytest.mark.parametrize("ratings", [drawn(6, 40, 50, 0.1, [1, 2, 5]), two_tastes()], ids=["sparse", "tuned"])
def test_the_figures_are_those_of_a_run_that_never_saw_the_test_part(ratings, tmp_path):
    training = {pair: rating for pair, rating in ratings.items() if not by_checksum(*pair)}
    held = {pair: rating for pair, rating in ratings.items() if by_checksum(*pair)}
    found = evaluate_job(job_of(ratings, recommend=4), split)
    result = result_of(job_of(training, recommend=4), tmp_path, "auto")

    predictions = result.predict(job_of(held).ratings.data)
    errors = np.array(predictions["prediction"]) - list(held.values())
    assert found.figure("nearkin", "RMSE", part="all") == pytest.approx(math.sqrt(np.mean(errors**2)))
    assert found.figure("nearkin", "MAE", part="all") == pytest.approx(np.mean(abs(errors)))
    assert found.figure("mean", "MAE", part="all") == pytest.approx(
        np.mean(abs(np.mean(list(training.values())) - list(held.values())))
    )
    assert found.sections[0].about["counts"] == {
        "ratings": len(held),
        "fell_back": predictions["support"].to_pylist().count(0),
    }

    lists = dict(rows(result, "select user_id, list(item_id order by rank) from recommendations group by 1"))
    raters = {item: {u for u, i in training if i == item} for _, item in ratings}
    figures, shown = [], set()
    for user in {user for user, _ in held} & lists.keys():
        hits, relevant = [(user, item) in held for item in lists[user]], sum(u == user for u, _ in held)
        gain = sum(hit / math.log2(rank + 2) for rank, hit in enumerate(hits))
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(4, relevant)))
        sets = [raters[item] for item in lists[user]]
        novelty = np.mean([-math.log2((len(some) + 1) / (len(lists) + 1)) for some in sets])
        apart = [1 - len(a & b) / math.sqrt(len(a) * len(b)) for i, a in enumerate(sets) for b in sets[:i]]
        figures.append([sum(hits) / 4, sum(hits) / relevant, gain / ideal, novelty, np.mean(apart)])
        shown |= set(lists[user])
    names = ["precision", "recall", "nDCG", "novelty", "diversity"]
    assert [found.figure("nearkin", name, part="all") for name in names] == pytest.approx(np.mean(figures, axis=0))
    liked = {pair for pair, rating in held.items() if rating > 3 and pair[0] in lists}
    gains = [
        sum(((user, item) in liked) / math.log2(rank + 2) for rank, item in enumerate(lists[user]))
        / sum(1 / math.log2(rank + 2) for rank in range(min(4, count)))
        for user, count in Counter(user for user, _ in liked).items()
    ]
    assert found.figure("nearkin", "liked nDCG") == pytest.approx(np.mean(gains))
    assert found.figure("nearkin", "coverage", part="all") == len(shown) / len(raters)


def test_the_seeded_split_ignores_the_order_of_the_rows():
    ratings = drawn(7, 20, 20, 0.4, [1, 2, 5])
    first = evaluate_job(job_of(ratings), Split(seed=1).held_out)
    assert first.counts["held_out"] == round(0.2 * len(ratings))
    assert evaluate_job(job_of(dict(sorted(ratings.items()))), Split(seed=1).held_out) == first
    assert evaluate_job(job_of(ratings), Split(seed=2).held_out) != first


def test_the_command_splits_by_time_where_there_is_one(tmp_path, capsys):
    lines = [f"u{n % 4},i{n // 4},{1 if n < 16 else 4},{n}" for n in reversed(range(20))]
    (tmp_path / "r.csv").write_text("\n".join(["user_id,item_id,rating,at", *lines]))
    job = tmp_path / "job.yaml"
    job.write_text("ratings: {path: r.csv, rating: rating, time: at}")
    assert main(["evaluate", str(job), "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["training"], found["held_out"], found["scores"][0]["methods"]["nearkin"]["RMSE"]) == (16, 4, 3)

    job.write_text("ratings: {path: r.csv, rating: rating}")
    for words, message in [("--split time", "ratings.time"), ("--holdout 1", "below 1"), ("--holdout 0", "0 to test")]:
        assert main(["evaluate", str(job), *words.split()]) == 2
        assert message in capsys.readouterr().err


def test_default_accuracy_on_movietweetings(real_data):
    table = {"path": "movietweetings_100k_ratings.csv", "item": "movie_id", "rating": "rating"}
    found = evaluate_job(parse_job({"ratings": table}, real_data), split)
    assert found.figure("nearkin", "RMSE", part="all") <= 1.53
    assert found.figure("nearkin", "nDCG", part="all") >= 0.135
    assert found.figure("popularity", "nDCG", part="all") == pytest.approx(0.110, abs=0.001)


def timed(events, **keys):
    columns = dict(zip(("user_id", "item_id", "rating", "at"), map(list, zip(*events, strict=True)), strict=True))
    return parse_job({"ratings": {"data": pa.table(columns), "time": "at", "rating": keys.pop("rating", None)}, **keys})


@pytest.mark.parametrize(("repeats", "known"), [(None, 2), ("last", 3), ("mean", 2), ("sum", 4)])
def test_a_split_by_time_trains_on_what_was_known_then(monkeypatch, repeats, known):
    events = [("u", "a", 5, 9), ("u", "a", 1, 1), ("u", "a", 3, 2), ("v", "b", 1, 3), ("u", "b", 1, 8)]
    trained, model = [], evaluation.Model
    monkeypatch.setattr(evaluation, "Model", lambda *given: (trained.append(given[1].ratings), model(*given))[1])
    job = timed(events, repeats=repeats, rating=repeats and "rating")
    assert evaluate_job(job, Split("time", 0.34).held_out, by_time=True).counts["held_out"] == 1
    assert trained[0].toarray().tolist() == [[known, 0], [0, 1]]


def test_faulty_times_are_named_or_set_aside(tmp_path):
    events = [("u", "a", 1, "13/02/2026"), ("u", "a", 2, "01/02/2026"), ("u", "b", 3, "unknown")]
    keys = {"rating": "rating", "repeats": "last"}
    with pytest.raises(JobError, match=r'not a time: "unknown" \(row 3\)'):
        result_of(timed(events, **keys), tmp_path)
    result = result_of(timed(events, **keys, on_bad_rows="quarantine", max_bad_share=0.5), tmp_path)
    assert rows(result, "from ratings") == [("u", "a", 1)]
    with pytest.raises(JobError, match="date_order: dmy"):
        result_of(timed([("u", "a", 1, "01/02/2026"), ("u", "a", 2, "02/01/2026")], **keys), tmp_path)
