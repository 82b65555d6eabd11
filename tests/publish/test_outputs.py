"""The schemas of the ranked tables, on results that are damaged after they were published."""

import shutil

import pytest

from nearkin.cli import main
from nearkin.schemas.errors import RunError
from nearkin.schemas.job import load_job
from nearkin.tasks.common.database import connect
from nearkin.tasks.publish.outputs import check_outputs, validation
from nearkin.tasks.publish.outputs.tables import RANKED_TABLES

JOBS = {"neighbours": "flats/varied.yaml", "picks": "flats/varied.yaml", "recommendations": "films/job.yaml"}
COLUMNS = {ranked.table: ranked for ranked in RANKED_TABLES}


@pytest.fixture(scope="module")
def results(examples, tmp_path_factory):
    made = {job: tmp_path_factory.mktemp("outputs") / "result.duckdb" for job in set(JOBS.values())}
    for job, out in made.items():
        assert main(["run", str(examples / job), "--direct", "--out", str(out)]) == 0
    return made


@pytest.fixture
def check(results, examples, tmp_path, monkeypatch):
    """Replaces a table with a query on its rows, and checks the result a few lists at a time."""
    monkeypatch.setattr(validation, "_BATCH_ROWS", 250)

    def check(table, query):
        with connect() as db:
            db.execute(f"attach '{shutil.copy(results[JOBS[table]], tmp_path)}' as result; use result")
            query = query.format(**COLUMNS[table]._asdict())
            db.execute(f"create temp table damaged as {query}")
            db.execute(f"create or replace table {table} as from damaged; use memory")
            check_outputs(db, load_job(examples / JOBS[table]))

    return check


LAST = "{owner} = (select max({owner}) from {table} where rank = 3)"
DAMAGE = {
    "a rank is not counted from 1": f"from {{table}} where not ({LAST} and rank = 1)",
    "a rank is not counted from 1 without gaps": f"from {{table}} where not ({LAST} and rank = 2)",
    "a {member} is repeated in a list": "select * replace (first({member}) over (partition by {owner}) as {member})",
    "a {member} is not a known id": f"select * replace (if({LAST} and rank = 2, 'x', {{member}}) as {{member}})",
    "a {owner} is not a known id": f"select * replace (if({LAST}, null, {{owner}}) as {{owner}})",
    "a {value} is not finite": f"select * replace (if({LAST} and rank = 3, 'nan', {{value}}) as {{value}})",
    "a rank is of the wrong type": "select * replace (rank::double as rank)",
}


@pytest.mark.parametrize("table", JOBS)
@pytest.mark.parametrize("fault", DAMAGE)
def test_a_damaged_table_is_refused(check, table, fault):
    query = DAMAGE[fault] if DAMAGE[fault].startswith("from") else DAMAGE[fault] + " from {table}"
    with pytest.raises(RunError, match=f"{table} is faulty.*{fault.format(**COLUMNS[table]._asdict())}"):
        check(table, query)


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ("select * replace (1 - distance as distance) from neighbours", "a distance is out of order"),
        ("select * replace (if(rank = 2, null, distance) as distance) from neighbours", "a distance is blank"),
        ("from neighbours union all (from neighbours order by source_id, rank limit 1)", "repeated in a list"),
    ],
)
def test_faulty_distances_and_a_second_list_are_refused(check, query, fault):
    with pytest.raises(RunError, match=fault):
        check("neighbours", query)


@pytest.mark.parametrize("table", JOBS)
@pytest.mark.parametrize("query", ["from {table}", "from {table} order by {member}", "from {table} limit 0"])
def test_a_sound_table_passes_in_any_order(check, table, query):
    assert check(table, query) is None
