"""Top lists for what comes next, on generated views whose answer is planted."""

import datetime
import re

import numpy as np
import pyarrow as pa
import pytest
from support.ratings_jobs import result_of

from nearkin.schemas.job import parse_job
from nearkin.tasks.common.options import Options
from nearkin.tasks.evaluate.splits import Split
from nearkin.tasks.ratings.evaluation import evaluate_job

USERS, ITEMS, DAYS = 400, 80, 200


def job_of(views, as_time=float, **keys):
    users, items, days = zip(*views, strict=True)
    table = pa.table({"user_id": users, "item_id": items, "at": [as_time(day) for day in days]})
    return parse_job({"ratings": {"data": table, "time": "at"}, "recommend": 3, **keys})


def views(item_of, each=10):
    """`item_of(random, user, day, the user's last item)` is what a user views."""
    random, found = np.random.default_rng(0), []
    for user in range(USERS):
        item = 0
        for day in np.sort(random.uniform(0, DAYS, each)):
            item = int(item_of(random, user, day, item))
            found.append((user, item, day))
    return found


def releases(random, user, day, last):
    """Half of all views go to the latest release, of which there is one in 40 days."""
    return ITEMS + day // 40 if random.random() < 0.5 else random.integers(ITEMS)


def as_date(day):
    return datetime.datetime(2026, 1, 1) + datetime.timedelta(day)


@pytest.mark.parametrize(
    ("as_time", "period"),
    [
        (as_date, "(today|this week|this month)"),
        (lambda day: 1.7e9 + day * 86_400, "(today|this week|this month)"),
        (float, "(lately)"),
    ],
)
def test_what_is_popular_now_comes_first(as_time, period, tmp_path):
    found, latest = views(releases), ITEMS + DAYS // 40 - 1
    result = result_of(job_of(found, as_time), tmp_path, "index")
    firsts = result.sql("select item_id from recommendations where rank = 1").to_pylist()
    unseen = USERS - len({user for user, item, _ in found if item == latest})
    assert firsts.count({"item_id": str(latest)}) > 0.9 * unseen

    newcomer = result.show("nobody").to_pylist()[0]
    words, count = re.fullmatch(rf"popular {period}: chosen by (\d+) users", newcomer["reason"]).groups()
    assert "trending" in result.recommendations["basis"].to_pylist()
    assert newcomer["item_id"] == str(latest)
    if days := {"today": 1, "this week": 7, "this month": 30}.get(words):
        end = max(day for *_, day in found)
        assert int(count) == len({user for user, item, day in found if item == latest and end - day < days})


def test_what_came_after_a_users_latest_item_comes_first(tmp_path):
    found = views(
        lambda random, user, day, last: (
            (last + 1) % ITEMS if day > 40 and random.random() < 0.6 else random.integers(ITEMS)
        )
    )
    result, seen = result_of(job_of(found), tmp_path, "index"), {view[:2] for view in found}
    nexts = {user: (item + 1) % ITEMS for user, item, _ in found}
    wanted = {(str(user), str(item)) for user, item in nexts.items() if (user, item) not in seen}
    firsts = result.sql("select user_id, item_id from recommendations where rank = 1").to_pylist()
    assert len(wanted & {tuple(row.values()) for row in firsts}) > 0.9 * len(wanted)
    assert result.recommend([7], k=1).select(["item_id"]).to_pylist() == [{"item_id": "8"}]
    assert "others went on to it from 7" in result.recommend([7])["reason"][0].as_py()


@pytest.mark.parametrize("as_time", [float, lambda day: 1])
def test_times_that_say_nothing_change_nothing(as_time, tmp_path):
    job = job_of(views(lambda random, user, *_: user % 4 + 4 * int(ITEMS // 4 * random.random() ** 2)), as_time)
    untimed = job.model_copy(update={"ratings": job.ratings.model_copy(update={"time": None})})
    assert result_of(job, tmp_path, "index").recommendations == result_of(untimed, tmp_path, "index").recommendations


def test_evaluate_shows_the_trending_baseline():
    found = evaluate_job(
        job_of(views(releases), as_date), Split("time", 0.02).held_out, None, Options("index"), by_time=True
    )
    for method in ("nearkin", "trending"):
        assert found.figure(method, "nDCG") > 1.5 * found.figure("popularity", "nDCG")


def test_with_recommend_seen_what_is_bought_again_counts():
    staples = views(
        lambda random, user, *_: (
            (user * 7 + random.integers(2)) % ITEMS if random.random() < 0.7 else random.integers(ITEMS)
        )
    )
    found = evaluate_job(
        job_of(staples, recommend_seen=True), Split("time", 0.1).held_out, None, Options("index"), by_time=True
    )
    assert found.figure("nearkin", "recall") > 0.5
