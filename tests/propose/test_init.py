import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa
import pytest

import nearkin
from nearkin.cli import main
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import load_job, parse_job
from nearkin.tasks.pipeline.steps import rank_in_memory
from nearkin.tasks.propose import guess_job
from nearkin.tasks.propose.job_text import without_password

ROWS = range(12)
SHEET = {
    "SKU": [f"{n:03}" for n in ROWS],
    "Name": [f"Lamp number {n}" for n in ROWS],
    "Price": [f"{n},50 €" for n in ROWS],
    "weight": [n if n % 5 else "?" for n in ROWS],
    "added": [f"{n + 10}.03.2026" for n in ROWS],
    "in stock": ["YN"[n % 2] for n in ROWS],
    "size": ["SML"[n % 3] for n in ROWS],
    "colour: #1": [["red", "blue"][n % 2] for n in ROWS],
    "zip": [10001 + n % 3 for n in ROWS],
    "aisle": [f"Home > Lights > {n % 4}" for n in ROWS],
    "shelf": [n % 4 * "x" + "y" for n in ROWS],
    "features": [["dim|usb", "usb", "dim|led|usb"][n % 3] for n in ROWS],
    "about": [f"A lamp with {n} bulbs for the desk" for n in ROWS],
    "embedding": [f"[{n}, 1.5]" for n in ROWS],
    "Lat": [f"5{n % 9},5" for n in ROWS],
    "Lng": [f"-{n},25" for n in ROWS],
    "shop": ["ours" for _ in ROWS],
    "notes": ["" for _ in ROWS],
    "serial": [f"x{n}y" for n in ROWS],
    "height": [n or "about 3" for n in ROWS],
}
TYPES = {
    "Name": "text",
    "Price": "numeric",
    "weight": "numeric",
    "added": "date",
    "in stock": "boolean",
    "size": "ordinal",
    "colour: #1": "categorical",
    "zip": "categorical",
    "aisle": "hierarchy",
    "shelf": "categorical",
    "features": "tags",
    "about": "text",
    "embedding": "vector",
    "place": "location",
    "height": "numeric",
}


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def init(*texts):
        for name, text in zip(("a.csv", "b.csv"), texts, strict=False):
            (tmp_path / name).write_text(text)
        assert main(["init", *("a.csv", "b.csv")[: len(texts)], "--out", "jobs/a.yaml"]) == 0
        return load_job(tmp_path / "jobs/a.yaml")

    return init


def types(job):
    return {name: attribute.type for name, attribute in job.attributes.items()}


def test_a_product_sheet_gets_a_job_that_runs(init, capsys):
    job = init("\n".join(";".join(map(str, row)) for row in [SHEET, *zip(*SHEET.values(), strict=True)]))
    assert (job.source.id, job.source.label, types(job)) == ("SKU", "Name", TYPES)
    text = capsys.readouterr().out
    for why in ("the same value", "it is empty", "a value of its own"):
        assert why in text.partition("Left out:")[2]
    assert len(rank_in_memory(job)["neighbours"]) == 120


def test_an_ambiguous_column_is_left_out_with_the_key_that_settles_it(init, capsys):
    assert types(init("x,day\n1,03/04/2026\n1,04/05/2026\n3,04/05/2026")) == {"x": "numeric"}
    assert "Add `date_order: dmy`" in capsys.readouterr().out


def test_two_tables_share_columns_or_bounds(init):
    job = init("who,Max Price,TOWN,age\nann,5,a,old\nbob,7,b,new", "id,price,town,age\n1,4,a,1\n2,8,b,2")
    assert (job.source.id, job.target.id, types(job)) == ("who", "id", {"price": "numeric", "town": "categorical"})
    assert (job.attributes["price"].source, job.attributes["price"].match) == ("Max Price", "max_soft")
    assert len(rank_in_memory(job)["neighbours"]) == 4


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("userId,movieId,stars\n1,a,5\n1,b,3\n2,a,4", {"user": "userId", "item": "movieId", "rating": "stars"}),
        ("customer,sku,qty\n1,a,5\n1,b,3\n2,a,4", {"user": "customer", "item": "sku", "count": "qty"}),
        ("order_id,sku\n1,a\n1,b\n2,a", {"user": "order_id", "item": "sku"}),
        (",Up,Jaws,Big\nann,5,-1,3\nbob,-1,2,4", {"layout": "wide", "missing_value": ["-1"]}),
        ("who,Up,Jaws,Big\nann,5,,3\nbob,,2,4", {"layout": "wide"}),
    ],
)
def test_ratings_are_recognised(init, text, keys):
    assert init(text).ratings.model_dump(exclude_unset=True, exclude={"path"}) == keys


def test_no_file_is_replaced_unasked(init, tmp_path):
    init("x\n1\n2")
    (tmp_path / "a.yaml").write_text("mine")
    assert main(["init", "a.csv"]) == main(["init", "a.csv", "--out", "a.csv", "--force"]) == 2
    assert ((tmp_path / "a.yaml").read_text(), (tmp_path / "a.csv").read_text()) == ("mine", "x\n1\n2")
    assert main(["init", "a.csv", "--force"]) == 0
    assert load_job(tmp_path / "a.yaml").source.id is None


def test_a_database_is_not_its_own_result(init, tmp_path):
    with duckdb.connect("shop.duckdb") as db:
        db.execute("create table t as select range * 2 as x from range(3)")
    assert main(["init", "shop.duckdb"]) == 0
    assert load_job(tmp_path / "shop.yaml").out.endswith("shop-result.duckdb")


def test_python_tables_are_guessed_alike():
    table = pa.table({"x": [1.0, 1.0, 5.0], "tags": [["a"], ["a", "b"], []], "v": [[1.0, 0], [0, 1.0], None]})
    job = parse_job(guess_job({"source": {"data": table.to_reader()}, "k": 1}))
    assert types(job) == {"x": "numeric", "tags": "tags", "v": "vector"}
    assert rank_in_memory(job)["neighbours"]["target_id"].to_pylist()[:2] == ["2", "1"]
    with pytest.raises(JobError, match="no column to compare"):
        guess_job({"source": {"data": {"id": [1, 2], "same": ["a", "a"]}}})


def test_real_stores(real_data):
    job = parse_job(guess_job({"source": {"path": real_data / "bestbuy_stores.csv"}}))
    expected = {"type": "categorical", "services": "tags", "place_path": "hierarchy", "place": "location"}
    assert types(job) == expected | {"hours": "tags", "name": "text"}


def test_small_numbers_with_gaps_need_not_be_ratings(tmp_path):
    table, job = tmp_path / "flats.csv", tmp_path / "job.yaml"
    table.write_text("id,beds,baths,floor\na,1,1,\nb,2,,3\nc,3,2,1\nd,2,1,4\n")
    assert main(["init", str(table), "--out", str(job)]) == 0
    assert "--neighbours" in job.read_text()
    assert main(["init", str(table), "--out", str(job), "--neighbours", "--force"]) == 0
    assert list(load_job(job).attributes) == ["beds", "baths", "floor"]


@pytest.mark.parametrize("between", [",", "\t", "::"])
def test_ratings_with_no_header(init, between):
    rows = [("A1", "B1", 5), ("A1", "B2", 3), ("A2", "B1", 4), ("A2", "B2", 1), ("A3", "B1", 2)]
    job = init("".join(between.join(map(str, [*row, 900_000_000 + n])) + "\n" for n, row in enumerate(rows)))
    ratings = job.ratings
    assert (
        ratings.header
        == [ratings.user, ratings.item, ratings.rating, ratings.time]
        == ["user", "item", "rating", "time"]
    )


def test_every_column_of_a_log_is_used_or_named(init, capsys):
    rows = [f"{n % 3},p{n % 2},{['view', 'buy'][n % 2]},2026-01-0{n + 1},web" for n in range(6)]
    job = init("\n".join(["visitorid,itemid,event,day,channel", *rows]))
    assert (job.ratings.user, job.ratings.item, job.ratings.time) == ("visitorid", "itemid", "day")
    text = capsys.readouterr().out
    assert 'Left out: "event" ("view", "buy")' in text and 'Left out: "channel"' in text


@pytest.mark.parametrize("order", [1, -1])
def test_ratings_and_their_items_are_one_job(init, order):
    tables = ["user_id,film_id,rating\n1,1,5\n1,2,3\n2,1,4\n2,2,-1", "film_id,title\n1,Up\n2,Jaws\n3,Big"]
    job = init(*tables[::order])
    assert (job.items.id, job.items.label, job.ratings.missing_value) == ("film_id", "title", ["-1"])


def test_variants_are_folded_into_products(init):
    rows = ["hat,Wool Hat,S,20", "hat,,L,9", "pan,Steel Pan,,40", "cap,Wool Cap,,18", "cap,,M,100"]
    job = init("\n".join(["Handle,Title,Option1 Value,Variant Price", *rows]))
    assert (job.source.id, types(job)) == ("Handle", {"Title": "text", "Variant Price": "numeric"})
    with nearkin.run(job.model_dump(exclude_unset=True), out="a.duckdb") as result:
        assert result.sql('select Handle, "Variant Price" from source').to_pydict() == {
            "Handle": ["cap", "hat", "pan"],
            "Variant Price": [18, 9, 40],
        }


def test_a_guessed_encoding_is_written_down(init, tmp_path):
    (tmp_path / "a.csv").write_bytes("id,city\n1,Москва\n2,Казань\n3,Новосибирск\n4,Москва\n".encode("cp1251"))
    assert main(["init", "a.csv"]) == 0
    assert load_job(tmp_path / "a.yaml").source.encoding == "cp1251"


def test_two_tables_of_one_database(init, tmp_path):
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript(
            "create table wishes (id, max_price); insert into wishes values (1, 5), (2, 9);"
            "create table products (id, price); insert into products values (1, 4), (2, 8);"
        )
    assert main(["init", "shop.db", "--table", "wishes", "--target-table", "products"]) == 0
    job = load_job(tmp_path / "shop.yaml")
    assert (job.source.table, job.target.table, job.attributes["price"].match) == ("wishes", "products", "max_soft")


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("me:p%40ss@db:5432/shop", "me@db:5432/shop"),
        ("db:5432/shop?password=x&sslmode=require", "db:5432/shop?sslmode=require"),
    ],
)
def test_a_password_stays_out_of_the_job(given, kept):
    assert without_password(f"postgresql://{given}") == f"postgresql://{kept}"


def test_any_column_name_survives_the_job_file(init):
    names = ["null", "a: b", "# c", "[d]", "007", "x" * 200, "line\nbreak", "yes", "'"]
    rows = [names, *([n * place for place in range(2, 11)] for n in (1, 2, 4))]
    job = init("\n".join(",".join(f'"{cell}"' for cell in row) for row in rows))
    assert list(job.attributes) == names
