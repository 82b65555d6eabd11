"""`predict --label` against sums worked out here, `tune` and `evaluate` on amounts, and `tune` with no evidence."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import nearkin
from nearkin.cli import main
from nearkin.schemas.job import load_job

KNOWN = "id,x,price,kind,class,note\na,0,10,Red,1,\nb,2,40,blue,2,\nc,3,,BLUE,2,\nd,10,70,red,3,\n"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estimate")
    (folder / "known.csv").write_text(KNOWN)
    (folder / "new.csv").write_text("id,x\nr,0.9\nq,2\np,\n")
    job = {"source": folder / "new.csv", "target": folder / "known.csv", "attributes": {"x": "numeric"}, "k": 3}
    nearkin.run(job, out=folder / "job.duckdb").close()
    return str(folder / "job.duckdb")


@pytest.mark.parametrize(
    ("words", "predictions", "support"),
    [
        ("Price", [pytest.approx((10 / 0.9 + 40 / 1.1) / (1 / 0.9 + 1 / 1.1)), 40, None], [2, 2, 0]),
        ("kind", ["blue", "blue", None], [3, 3, 0]),  # 1 / 1.1 + 1 / 2.1 outvotes 1 / 0.9
        ("class", [2, 2, None], [3, 3, 0]),
        ("price --categories", [10, 40, None], [2, 2, 0]),
    ],
)
def test_neighbours_give_their_mean_or_their_vote(result, words, predictions, support):
    assert main(["predict", result, "--out", "p.jsonl", "--label", *words.split()]) == 0
    rows = [tuple(json.loads(line).values()) for line in Path("p.jsonl").read_text().splitlines()]
    assert rows == list(zip("rqp", predictions, support, strict=True))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--label prize", 'Did you mean "price"'),
        ("--label note", "is blank"),
        ("", "Give either"),
        ("p.csv", "ratings job"),
    ],
)
def test_bad_input(result, capsys, words, message):
    assert main(["predict", result, *words.split(), "--out", "p.csv"]) == 2
    assert message in capsys.readouterr().err
    assert not Path("p.csv").exists()


def test_weights_are_fitted_to_the_error_of_the_estimate(capsys):
    points = np.random.default_rng(0).random((400, 3))
    prices = 1000 * points[:, 0] + 200 * points[:, 1]
    table = pa.table(
        {"id": np.arange(400), "size": points[:, 0], "age": points[:, 1], "noise": points[:, 2], "price": prices}
    )
    pyarrow.csv.write_csv(table, "known.csv")
    pyarrow.csv.write_csv(table.drop_columns("price")[:5], "new.csv")
    attributes = "{size: numeric, age: numeric, noise: numeric}"
    Path("job.yaml").write_text(f"source: new.csv\ntarget: known.csv\nmetric: manhattan\nattributes: {attributes}\n")

    assert main(["tune", "job.yaml", "--label", "price", "--out", "tuned.yaml"]) == 0
    assert "mean absolute error" in capsys.readouterr().out
    job = load_job(Path("tuned.yaml"))
    weights = np.array([spec.weight for spec in job.attributes.values()])
    assert job.source.path.endswith("new.csv")
    assert weights[0] > weights[1] > 3 * weights[2]

    assert main(["evaluate", "job.yaml", "--label", "price", "--format", "json"]) == 0
    distances = (abs(points[:, None] - points) / np.ptp(points, axis=0)).mean(axis=2)
    nearest = distances.argsort(axis=1)[:, 1:11]
    estimates = np.average(prices[nearest], axis=1, weights=1 / np.take_along_axis(distances, nearest, 1))
    figures = json.loads(capsys.readouterr().out)["sections"][0]["methods"]["neighbours"]
    assert figures == {"mean absolute error": pytest.approx(abs(estimates - prices).mean())}


def test_with_no_evidence_the_weights_are_balanced():
    random = np.random.default_rng(0)
    sales = np.exp(random.normal(5, 2, 300))
    columns = {"sales": sales, "kept": sales[::-1], "even": random.random(300), "off": random.random(300)}
    pyarrow.csv.write_csv(
        pa.table({"id": np.arange(300), "colour": random.choice(list("rgb"), 300)} | columns), "a.csv"
    )
    lines = ["sales: numeric  # mine", "kept: {type: numeric, scale: range, required: true}", "even: numeric"]
    lines += ["colour: {type: categorical, weight: 50}", "off: {type: numeric, weight: 0}"]
    Path("job.yaml").write_text("source: a.csv\nattributes:\n  " + "\n  ".join(lines) + "\n")

    assert main(["tune", "job.yaml", "--out", "tuned.yaml"]) == main(["tune", "tuned.yaml", "--out", "again.yaml"]) == 0
    job = load_job(Path("tuned.yaml"))
    sales, kept, even, colour, off = job.attributes.values()
    assert (job.metric, sales.scale, kept.scale, kept.required, even.scale) == ("manhattan", "log", "range", 0, "range")
    assert (even.weight, colour.weight, off.weight) == (pytest.approx(4.5, rel=0.1), 1, 0)
    assert "# mine" in Path("tuned.yaml").read_text() == Path("again.yaml").read_text()
