"""show, explain and query."""

import csv
import io
import json
import sys

import pyarrow as pa
import pytest

import nearkin
from nearkin.cli.show import preview


def test_show_names_each_neighbour_and_what_it_differs_in(cli, example):
    title, _, _, *rows = cli("show", example("recipes").path, "p1").splitlines()
    assert title == "Nearest to p1 Weeknight vegan"
    assert " ".join(rows[4].split()) == "5 r05 Tom yum with mushrooms 0.408 dish: soup"


@pytest.mark.parametrize(
    "command", [["show", "p1"], ["query", "dish=curry"], ["explain", "p1", "r03"]], ids=lambda c: c[0]
)
def test_json_and_csv_hold_the_same_rows(cli, example, command):
    words = [command[0], example("recipes").path, *command[1:], "--format"]
    as_json, as_csv = json.loads(cli(*words, "json")), list(csv.DictReader(cli(*words, "csv").splitlines()))
    rows = as_json["attributes"] if command[0] == "explain" else as_json
    assert len(rows) >= 5
    assert [row["distance"] for row in rows] == [float(row["distance"]) if row["distance"] else None for row in as_csv]


@pytest.mark.parametrize(
    ("name", "pair", "verdict"),
    [
        ("recipes", ["p1", "r05"], "Distance 0.408, rank 5."),
        ("recipes", ["p1", "r06"], "ties with the last neighbour"),
        ("recipes", ["p1", "r47"], "the list ends at 0.408"),
        ("recipes", ["p2", "r30"], "dropped by `nuts: required`"),
        ("resumes", ["c01", "j05"], "dropped by `exclude`"),
        ("resumes", ["c09", "j09"], "dropped by `seniority: required`, `within: country`"),
    ],
)
def test_explain_says_why_a_pair_is_listed_or_not(cli, example, name, pair, verdict):
    assert verdict in cli("explain", example(name).path, *pair)


def test_explain_gives_both_values_the_distance_the_weight_and_the_share(cli, example):
    [row] = [line for line in cli("explain", example("recipes").path, "p1", "r03").splitlines() if "minutes" in line]
    d = (110 - 25) / (120 - 5)
    assert row.split()[:6] == ["minutes", "25", "110", f"{d:.3f}", "2", f"{2 * d**2 / (2 * d**2 + 0.375**2):.0%}"]


def test_query_takes_an_attribute_s_name_or_its_column(cli, example):
    by_name, by_column = (
        json.loads(cli("query", example("recipes").path, "diet=vegan", f"{name}=10", "--k", 2, "--format", "json"))
        for name in ("minutes", "max_minutes")
    )
    assert by_name == by_column
    assert [(row["label"], row["minutes"]) for row in by_name] == [
        ("Shirazi salad", "10"),
        ("Spring onion oil noodles", "12"),
    ]


def test_a_row_with_no_neighbours(cli, tmp_path):
    table = pa.table({"id": ["-1", "007"], "x": [None, 1.0]})
    path = nearkin.run({"source": table, "attributes": {"x": {"type": "numeric"}}}, out=tmp_path / "r.duckdb").path
    assert cli("show", path, "-1").startswith("-1 has no neighbours")
    assert cli("show", path, "-1", "--format", "json") == "[]\n"
    assert "x: blank" in cli("show", path, "007")
    assert "nothing counts" in cli("explain", path, "-1", "007")
    assert cli("query", path, "x=").startswith("No neighbours")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["show", "vegan"], '"vegan", or with that label. The most alike are "p1" ("Weeknight vegan")'),
        (["explain", "p1", "r1"], 'no target with the id "r1"'),
        (["query"], "column=value"),
        (["query", "vegan"], "column=value"),
        (["query", "diet=vegan", "diet=fish"], "twice"),
        (["query", "deit=vegan"], "diet"),
        (["query", "minutes=soon"], '"soon"'),
        (["query", "spice=volcanic"], '"volcanic"'),
        (["query", "diet=vegan", "--k", "0"], "k is 0"),
    ],
)
def test_a_faulty_question_gets_a_message(cli, example, words, message):
    assert message in cli(words[0], example("recipes").path, *words[1:], status=2)


def test_a_run_s_preview_is_short_and_suits_any_terminal(tmp_path, monkeypatch):
    table = pa.table({"id": [f"東京{i}" for i in range(30)], "x": range(30)})
    result = nearkin.run({"source": table, "attributes": {"x": "numeric"}, "k": 25}, out=tmp_path / "r.duckdb")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
        preview(result.path)
    title, _, _, *rows = terminal.buffer.getvalue().splitlines()
    assert (title, len(rows)) == (b"Nearest to ??0", 10)


def test_awkward_text_stays_text(cli, awkward):
    ids = awkward.sql("select id from source")["id"].to_pylist()
    column = list(awkward.job.attributes)[1]
    for words in (["show", ids[5]], ["explain", ids[0], ids[2]], ["explain", ids[1], ids[5]], ["query", f"{column}=x"]):
        words.insert(1, awkward.path)
        assert "\x1b" not in cli(*words)
        cells = [cell for row in csv.reader(cli(*words, "--format", "csv").splitlines()) for cell in row]
        assert [cell for cell in cells if cell.startswith("=")] == []
    assert "[bold]x[/nothing] :smile:" in cli("show", awkward.path, ids[0])
    shown = json.loads(cli("show", awkward.path, ids[5], "--format", "json"))
    assert {row["target_id"] for row in shown} == set(ids[:5])


def test_a_report_replaces_only_a_report(cli, example, tmp_path):
    result, notes = example("recipes").path, tmp_path / "notes.html"
    notes.write_text("mine")
    for taken in (notes, result):
        assert "is not a report" in cli("report", result, "--out", taken, status=2)
    assert notes.read_text() == "mine"
    for _ in range(2):
        assert cli("report", result, "--out", tmp_path / "report.html") == f"Wrote {tmp_path / 'report.html'}\n"


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """1 is the id of a user and of an item. All ratings of item 3 are alike, so Pearson gives it no distance."""
    ratings = ["1 1 5", "1 2 4", "2 1 2", "2 2 1", "2 3 4", "2 4 4", "5 1 3", "5 2 3", "5 3 4", "5 4 4"]
    users, items, stars = zip(*map(str.split, ratings), strict=True)
    titles = {"id": ["1", "2", "3", "4"], "title": ["Amélie", "Ocean’s Eleven", "Heat", "Heat"]}
    job = {
        "ratings": {"data": {"user_id": users, "item_id": items, "stars": stars}, "rating": "stars"},
        "items": {"data": titles, "label": "title"},
        "measure": "pearson",
    }
    return nearkin.run(job, out=tmp_path_factory.mktemp("films") / "r.duckdb").path


def test_show_and_explain_find_rows_by_their_labels(cli, example, films):
    recipes = example("recipes").path
    assert cli("show", recipes, "weeknight VEGAN") == cli("show", recipes, "p1")
    assert cli("explain", recipes, "Curry night", "Beef massaman") == cli("explain", recipes, "p8", "r03")
    assert cli("show", films, "amelie").startswith("Nearest to 1 Amélie")
    assert cli("show", films, "Ocean's Eleven").startswith("Nearest to 2 Ocean’s Eleven")
    assert '2 items are called "Heat". Give one of their ids: "3", "4".' in cli("show", films, "Heat", status=2)
    assert 'Did you mean the item "2"' in cli("show", films, "eleven")


def test_show_says_where_an_id_is_a_user_s_and_an_item_s(cli, films):
    shown = cli("show", films, "1")
    assert shown.startswith("Recommended to 1")
    assert '"1" ("Amélie") is an item too. Ask with `--neighbours`' in shown
    assert "an item too" not in cli("show", films, "5")
    assert cli("show", films, "1", "--neighbours").startswith("Nearest to 1 Amélie")


def test_explain_names_no_cut_for_a_pair_that_has_no_distance(cli, films):
    assert cli("explain", films, "1", "3").splitlines()[-1] == "Overlap 2. Not listed: the pair has no distance."


def test_query_takes_where(cli, example):
    words = ["query", example("recipes").path, "dish=soup", "--where"]
    found = json.loads(cli(*words, "minutes >= 100", "--k", 60, "--format", "json"))
    slow = example("recipes").sql("select recipe_id from target where minutes >= 100")[0].to_pylist()
    assert sorted(row["target_id"] for row in found) == slow != []
    assert cli(*words, "minutes < 0").startswith("No neighbours: `where`")


def test_overlapping_texts_are_printed_once(cli, tmp_path):
    table = {"id": ["a", "b"], "name": ["Wool hat", "Wool cap"], "about": ["warm", "soft"]}
    whole = {"type": "text", "source": ["name", "about"], "target": ["name", "about"]}
    attributes = {"name": "text", "words": whole, "letters": whole | {"tokens": "characters"}}
    job = {"source": {"data": table, "label": "name"}, "attributes": attributes}
    path = nearkin.run(job, out=tmp_path / "r.duckdb").path
    assert cli("show", path, "a").count("Wool cap") == 1
    name, words, letters = (" ".join(line.split()) for line in cli("explain", path, "a", "b").splitlines()[3:6])
    assert name.startswith("name Wool hat Wool cap 0.")
    assert words.startswith("words … warm … soft 0.")
    assert letters.startswith("letters as words as words 0.")
