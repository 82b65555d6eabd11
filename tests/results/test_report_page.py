"""The report in a real browser, on a desktop and on a phone."""

import lzma
from collections import Counter
from functools import cache
from pathlib import Path

import pyarrow as pa
import pytest
from support.browser import ReportPage, chromium

import nearkin
from nearkin.tasks.results.report import rows as report_rows

TITLES = ["Dune Messiah", "Dune (Dune, #1)", "Ender's Game", "Les Misérables", "Catch 22", "The Miserable Mill"]
BOOKS = 600
"""Enough for three blocks of rows."""


@pytest.fixture(scope="module")
def tabs():
    with chromium() as browser:
        yield cache(lambda width: ReportPage(browser, width))


@pytest.fixture
def desktop(tabs):
    yield from _watched(tabs(1280))


@pytest.fixture(params=[1280, 390])
def screen(tabs, request):
    yield from _watched(tabs(request.param))


def _watched(tab):
    tab.faults.clear()
    yield tab
    assert tab.faults == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """From a result to its report."""

    @cache
    def report(result, where=None):
        result.report(path := tmp_path_factory.mktemp("report") / "report.html", where=where)
        return path

    return report


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    table = {
        "id": list(range(1, BOOKS + 1)),
        "title": [f"Volume {i}" for i in range(BOOKS - len(TITLES))] + TITLES,
        "year": [None] + [1900.0 + i * 37 % 120 for i in range(BOOKS - 1)],
        "pages": [None] + [i * 53 % 700 for i in range(BOOKS - 1)],
    }
    job = {"source": {"data": pa.table(table), "label": "title"}, "attributes": {"year": "numeric", "pages": "numeric"}}
    return nearkin.run(job | {"k": 4}, out=tmp_path_factory.mktemp("books") / "books.duckdb")


@pytest.fixture(scope="module")
def films(examples, tmp_path_factory):
    """Nobody who rated Solo rated anything else, so a user who has only Solo gets popular items."""
    pairs = [
        "ann a 5",
        "ann b 4",
        "bob a 4",
        "bob b 5",
        "bob c 4",
        "cy b 4",
        "cy c 5",
        "cy d 3",
        "dee solo 5",
        "ed a 5",
    ]
    users, items, ratings = zip(*map(str.split, pairs), strict=True)
    job = {
        "ratings": {"data": pa.table({"user_id": users, "item_id": items, "stars": ratings}), "rating": "stars"},
        "items": {"data": {"id": ["a", "b", "c", "d", "solo"], "name": ["Alien", "Brazil", "Cube", "Dune", "Solo"]}},
        "measure": "cosine",
        "recommend": 3,
    }
    job["items"]["label"] = "name"
    return nearkin.run(job, out=tmp_path_factory.mktemp("films") / "films.duckdb")


def test_a_job_with_picks_shows_them_first(screen, report, examples, tmp_path):
    result = nearkin.run(examples / "flats" / "varied.yaml", out=tmp_path / "flats.duckdb")
    screen.open(report(result))
    screen.search("s002")
    screen.shows("s002")
    screen.search("s001")
    screen.shows("s001")
    assert screen.ids() == ["f60", "f02", "f51", "f07", "f05"]
    assert screen.texts(".entry .rank") == ["1", "2", "3", "4", "5"]
    screen.tab("Nearest")
    assert screen.ids() == ["f60", "f06", "f05", "f07", "f01"]

    times = Counter(result.picks["target_id"].to_pylist())
    [listings] = screen.texts(".chart:has-text('Listed everywhere')")
    assert f"In none: {75 - len(times)} of 75" in listings
    assert screen.texts(".chart:has-text('Listed everywhere') .bar") == [str(n) for _, n in times.most_common(8)]


def test_an_entry_has_the_distance_and_shares_of_contributions(desktop, report, example):
    result = example("recipes")
    desktop.open(report(result), "#row=p5")
    for row in result.sql("from neighbours where source_id = 'p5'").to_pylist():
        entry = f".entry:nth-child({row['rank'] + 1})"
        parts = result.sql(
            "from contributions where source_id = 'p5' and target_id = ? and share > 0", [row["target_id"]]
        )
        shown = [f"{p['attribute']}{p['target_value']}{p['share']:.0%}" for p in parts.to_pylist()]
        assert desktop.texts(f"{entry} .measure") == [f"{row['distance']:.3f}"]
        assert sorted(text.replace("<1%", "0%") for text in desktop.texts(f"{entry} .value:has(.share)")) == sorted(
            shown
        )

    query = "select attribute, sum(share * n.distance) as s from contributions join neighbours n using (source_id, "
    query += "target_id) where source_id = 'p5' group by 1 having s > 0 order by s desc"
    leading = result.sql(query)["attribute"].to_pylist()
    assert desktop.texts("thead .heading")[: len(leading)] == leading
    drivers = result.sql("select attribute, sum(share) as s from contributions group by 1 having s > 0 order by s desc")
    assert desktop.texts(".chart:has-text('What drives') dt") == drivers["attribute"].to_pylist()


def test_search_puts_exact_matches_first(screen, report, books):
    screen.open(report(books))
    for typed, found in [
        ("dune", "Dune (Dune, #1) 596"),
        ("ender’s game", "Ender's Game 597"),
        ("LES MISERABLES", "Les Misérables 598"),
        ("22", "Volume 21 22"),
        ("mill miserable", "The Miserable Mill 600"),
    ]:
        screen.search(typed)
        screen.shows(found)
    assert screen.ids() == books.show(600)["target_id"].to_pylist()
    screen.search("mill miserablex")
    screen.says("No row in this report matches “mill miserablex”")
    assert screen.texts(".entry, #rows a") == []


def test_the_address_follows_clicks_keys_reload_and_back(screen, report, books):
    screen.open(report(books), "#row=300")
    screen.shows("Volume 299 300")
    [nearest] = books.show(300)[:1].to_pylist()
    screen.page.click(".entry a")
    screen.shows(name := f"{nearest['label']} {nearest['target_id']}")
    assert screen.ids() == books.show(nearest["target_id"])["target_id"].to_pylist()
    screen.page.reload()
    screen.shows(name)
    screen.page.go_back()
    screen.shows("Volume 299 300")
    screen.page.evaluate("scrollTo(0, 0)")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        screen.page.keyboard.press(key)
    screen.shows("Volume 301 302")
    assert screen.page.url.endswith("#row=302")
    screen.page.go_back()
    screen.shows("Volume 299 300")
    screen.open(report(books), "#row=nobody")
    screen.says("has the id “nobody”")


def test_a_target_shows_the_sources_that_list_it(screen, report, example):
    screen.open(report(example("recipes")), "#row=p1")
    screen.page.click(".entry a:text('Beetroot curry')")
    screen.shows("Beetroot curry r18")
    listers = example("recipes").sql("from neighbours where target_id = 'r18' order by rank, distance").to_pydict()
    assert (screen.ids(), screen.texts(".entry .rank")) == (listers["source_id"], list(map(str, listers["rank"])))
    screen.search("Beef massaman")
    screen.says("It is in no list")


def test_a_phone_has_each_name_bar_and_reason_on_the_screen(tabs, report, example):
    phone = tabs(390)
    phone.open(report(example("recipes")), "#row=p1")
    boxes = phone.page.eval_on_selector_all(
        ".entry .name a, .entry .bar, .entry .value:has(.share), .chart .bar",
        "all => all.map((part) => part.getBoundingClientRect().toJSON())",
    )
    assert len(boxes) > 20
    assert all(0 <= box["left"] < box["right"] <= 390 for box in boxes)
    assert phone.page.locator(".entry .bar > i").last.bounding_box()["width"] > 250
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 390
    assert not phone.page.is_visible(".entry .value:has-text('vegan')")
    phone.page.click("#expand")
    assert phone.page.is_visible(".entry .value:has-text('vegan')")


def test_names_stay_in_view_beside_many_columns(desktop, report, example):
    desktop.open(report(example("recipes")))
    before = desktop.page.locator(".entry .name").first.bounding_box()
    desktop.page.click("#further")
    desktop.page.wait_for_function("() => document.querySelector('.scroll').scrollLeft > 50")
    assert desktop.page.locator(".entry .name").first.bounding_box()["x"] == before["x"]


def test_years_are_whole_and_a_row_with_no_list_says_why(desktop, report, books, tmp_path):
    desktop.open(report(books), "#row=2")
    assert "year1900" in desktop.texts(".own .value")
    desktop.search("1")
    desktop.says("Every value that the job compares is blank")

    job = {"source": {"data": {"id": ["a", "b"], "x": [1, 2], "shop": ["m", "n"]}}, "attributes": {"x": "numeric"}}
    desktop.open(report(nearkin.run(job | {"within": "shop"}, out=tmp_path / "r.duckdb")))
    desktop.says("No target passes the job's rules for this row: within: shop")


def test_overlapping_texts_are_shown_once_with_shared_words_marked(desktop, report, tmp_path):
    table = {"id": ["a", "b"], "name": ["Wool hat", "Wool cap"], "about": ["warm and soft", "soft, like a hat"]}
    attributes = {"name": "text", "all": {"type": "text", "source": ["name", "about"], "target": ["name", "about"]}}
    desktop.open(report(nearkin.run({"source": {"data": table}, "attributes": attributes}, out=tmp_path / "r.duckdb")))
    assert sorted(desktop.texts(".entry .text")) == ["Wool cap", "soft, like a hat"]
    assert sorted(desktop.texts("mark")) == ["Wool", "hat", "soft"]


def test_a_ratings_report_has_users_and_items(screen, report, films):
    screen.open(report(films))
    assert screen.texts("#facts dd") == ["5", "5", "10", "60.00%"]
    screen.search("ann")
    screen.shows("ann")
    listed = films.show("ann").to_pylist()
    assert screen.ids() == [row["item_id"] for row in listed]
    assert listed[0]["reason"] in screen.texts(".entry")[0]
    assert {"support", "basis"} <= set(screen.texts("#meanings dt"))
    widths = screen.page.eval_on_selector_all(".entry .bar > i", "all => all.map((bar) => bar.offsetWidth)")
    assert [width > 0 for width in widths] == [row["basis"] != "popular" for row in listed] == [True, False, False]
    screen.tab("Rated")
    assert (screen.ids(), screen.texts(".entry .measure")) == (["a", "b"], ["5", "4"])

    screen.search("brazil")
    screen.shows("Brazil b")
    assert screen.ids() == films.show("b")["target_id"].to_pylist() != []
    screen.search("solo")
    screen.says("min_overlap")


def test_awkward_text_stays_text(desktop, report, awkward):
    desktop.open(report(awkward))
    for id in awkward.sql("select id from source")["id"].to_pylist():
        desktop.search(id)
        desktop.page.wait_for_function("id => document.querySelector('#chosen .id')?.textContent === id", arg=id)
    desktop.page.reload()
    desktop.page.wait_for_selector("#chosen")
    assert desktop.page.text_content("#chosen .id") == id
    assert "</script><script>window.broken = 1</script>" in desktop.page.inner_text("#list")
    assert desktop.page.evaluate("window.broken") is None
    assert desktop.page.locator("img, a:not([href^='#row='])").count() == 0


def test_where_chooses_the_rows(desktop, report, books):
    desktop.open(report(books, "title like 'Dune%'"))
    assert desktop.texts("#rows a") == ["Dune Messiah 595", "Dune (Dune, #1) 596"]
    assert "2 of the 600 rows: those where title like 'Dune%'" in desktop.texts("#notices")[0]
    desktop.page.click(".entry a")
    desktop.says("does not hold this row's list")


def test_a_result_of_format_1(desktop, report, tmp_path):
    stored = Path(__file__).parents[1] / "publish" / "format_1.xz"
    (tmp_path / "old.duckdb").write_bytes(lzma.decompress(stored.read_bytes()))
    result = nearkin.Result(tmp_path / "old.duckdb")
    desktop.open(report(result), "#row=s0")
    assert desktop.ids() == result.sql("from neighbours where source_id = 's0' order by rank")["target_id"].to_pylist()


def test_too_many_rows_are_sampled_and_the_command_says_so(desktop, cli, books, tmp_path, monkeypatch):
    monkeypatch.setattr(report_rows, "MAX_ROWS", BOOKS - 1)
    monkeypatch.setattr(report_rows, "SAMPLE_ROWS", 50)
    printed = cli("report", books.path, "--out", tmp_path / "report.html")
    assert "a sample of 50 of the 600 rows. Choose rows with --where." in printed
    desktop.open(tmp_path / "report.html")
    assert len(desktop.texts("#rows a")) == 50
    assert desktop.ids() == books.show(desktop.texts("#chosen .id")[0])["target_id"].to_pylist()
