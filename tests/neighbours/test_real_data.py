"""Public data sets through `nearkin run` on the index: samples of their rows equal the brute-force reference."""

import random

import duckdb
import pyarrow.parquet as pq
import pytest
from ruamel.yaml import YAML
from support.example_jobs import read_rows
from support.reference import Reference, listed

from nearkin.cli import main


def typed(kind, *columns):
    return {column: {"type": kind} for column in columns}


def ordinal(levels):
    return {"type": "ordinal", "levels": levels.split(",")}


JOBS = {
    "adult.csv": (
        "id",
        typed("numeric", "age", "education_num", "capital_gain", "capital_loss", "hours_per_week")
        | typed("categorical", "workclass", "marital_status", "occupation", "relationship", "race", "sex")
        | {"native_country": {"type": "categorical", "prevalent": "United-States"}},
    ),
    "diamonds.csv": (
        "id",
        typed("numeric", "carat", "depth", "table", "price", "x", "y", "z")
        | {
            "cut": ordinal("Fair,Good,Very Good,Premium,Ideal"),
            "color": ordinal("D,E,F,G,H,I,J"),
            "clarity": ordinal("I1,SI2,SI1,VS2,VS1,VVS2,VVS1,IF"),
        },
    ),
    "grocery_products.parquet": (
        "product_id",
        typed("hierarchy", "category_path") | typed("categorical", "manufacturer_id", "brand", "package_size"),
    ),
    "bestbuy_stores.csv": (
        "id",
        {"place": {"type": "location", "max_km": 200}} | typed("tags", "services") | typed("hierarchy", "place_path"),
    ),
    "movietweetings_100k_movies.csv": ("movie_id", typed("text", "title") | typed("tags", "genres")),
}


@pytest.mark.parametrize("file", JOBS)
def test_a_sample_equals_the_reference(real_data, tmp_path, file):
    id_column, attributes = JOBS[file]
    path, job = real_data / file, tmp_path / "job.yaml"
    YAML().dump({"source": {"path": str(path), "id": id_column}, "attributes": attributes}, job)
    rows = pq.read_table(path).to_pylist() if path.suffix == ".parquet" else read_rows(path)
    sample = random.Random(0).sample(rows, min(20, 200_000 // len(rows) + 1))

    assert main(["run", str(job), "--direct", "--engine", "index"]) == 0

    with duckdb.connect(job.with_suffix(".duckdb"), read_only=True) as db:
        assert db.sql("select count(*) from neighbours").fetchall() == [(10 * len(rows),)]
        ids = [str(row[id_column]) for row in sample]
        found = db.sql("from neighbours where source_id in ?", params=[ids]).to_arrow_table()
    assert listed(found) == Reference(sample, rows, id=id_column, attributes=attributes, exclude_self=True).neighbours()
