"""`nearkin tune` finds planted weights, learns nothing from held-out rows, and refuses bad input."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest
from ruamel.yaml import YAML

from nearkin.cli import main
from nearkin.schemas.job import load_job

COLUMNS = ["a", "b", "c", "noise", "static"]
PLANTED = np.array([16, 4, 1, 0, 0])


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, points=None, **columns):
    if points is not None:
        columns = {"id": np.arange(len(points)), **dict(zip(COLUMNS, points.T, strict=True)), **columns}
    pyarrow.csv.write_csv(pa.table(columns), name)


def save_job(**keys):
    attributes = {name: {"type": "numeric", "range": [0, 1]} for name in COLUMNS} | keys.pop("attributes", {})
    YAML().dump({"source": "source.csv", "attributes": attributes, **keys}, Path("job.yaml"))


def tuned(tmp_path, *words):
    assert main(["tune", "job.yaml", "--out", "tuned.yaml", "--force", *words]) == 0
    return load_job(tmp_path / "tuned.yaml").attributes


def weights(attributes):
    return np.array([attributes[name].weight for name in COLUMNS])


def is_held_out(ids):
    digests = (hashlib.md5(f"0:{id}".encode()).digest()[8:] for id in ids)
    return np.array([int.from_bytes(digest, "little") / 2**64 < 0.2 for digest in digests])


def two_tables(sources=300, targets=300):
    """Saves them, and gives each pair's differences."""
    random = np.random.default_rng(0)
    source, target = random.random((sources, 5)), random.random((targets, 5))
    save("source.csv", source)
    save("target.csv", target)
    return abs(source[:, None] - target)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "supremum"])
def test_planted_weights_are_recovered_from_pairs(tmp_path, metric):
    gaps = two_tables()
    totals = {"euclidean": gaps**2 @ PLANTED, "manhattan": gaps @ PLANTED, "supremum": (gaps * PLANTED).max(axis=2)}
    best = totals[metric].argmin(axis=1)
    best[::10] = best[::-10]  # some clicks are stray
    save("clicks.csv", source_id=np.arange(300), target_id=best)
    save_job(target="target.csv", metric=metric, exclude="clicks.csv")

    found = weights(tuned(tmp_path, "--pairs", "clicks.csv"))
    assert found[:3] / found[2] == pytest.approx(PLANTED[:3], rel=0.35)
    assert found[3:].max() < found[2] / 4


def test_planted_leniency_is_recovered(tmp_path):
    gaps = two_tables(400, 60)
    gaps[..., 0] = np.minimum(1, gaps[..., 0] / 0.1 - 9 * gaps[..., 0] ** 2)
    save("clicks.csv", source_id=np.arange(400), target_id=(gaps @ [0.3, 1, 1, 1, 0]).argmin(axis=1))
    save_job(target="target.csv", metric="manhattan", attributes={"b": {"type": "numeric", "required": 0.9}})

    found = tuned(tmp_path, "--pairs", "clicks.csv")
    assert 0.05 < found["a"].leniency < 0.2
    assert found["b"].leniency == 1


def test_ratings_of_the_targets(tmp_path):
    totals = two_tables(200, 100) ** 2 @ PLANTED
    users, items = np.nonzero(np.random.default_rng(1).random(totals.shape) < 0.2)
    stars = np.where(totals[users, items] < 0.5, 5, 1) + users % 3 * 10  # some users rate everything higher
    save("ratings.csv", stars=stars, film=items, person=users)
    save_job(target="target.csv")
    found = weights(tuned(tmp_path, "--ratings", "ratings.csv", "--columns", "person,film,stars"))
    assert found[0] > 2 * found[1] > 4 * found[3:].max()


def one_table(rows=400):
    points = np.random.default_rng(0).random((rows, 5))
    return points, np.where((points[:, 0] * 4).astype(int) % 2 == (points[:, 1] > 0.5), "odd", "even")


def test_a_label_is_never_an_attribute(tmp_path, capsys):
    points, labels = one_table()
    save("source.csv", points, kind=np.where(np.arange(400) % 9, labels, ""), town=np.arange(400) % 2)
    save_job(attributes={"sort": {"type": "categorical", "source": "Kind", "target": "Kind"}}, within=["town"])
    found = tuned(tmp_path, "--label", "kind")
    assert list(found) == COLUMNS
    assert weights(found)[:2].min() > 10 * weights(found)[2:].max()
    assert '"sort" reads the label' in capsys.readouterr().out


def test_held_out_rows_have_no_say(tmp_path):
    points, labels = one_table()
    held, random = is_held_out(range(400)), np.random.default_rng(5)
    save_job()
    save("source.csv", points, kind=labels)
    first = tuned(tmp_path, "--label", "kind")

    points[held, 1:] = random.random((held.sum(), 4))
    labels = np.where((points[:, 0] * 4).astype(int) % 2 == (points[:, 1] > 0.5), "odd", "even")
    labels[np.flatnonzero(held)[::8]] = "new"
    save("source.csv", points, kind=labels)
    assert tuned(tmp_path, "--label", "kind") == first != load_job(tmp_path / "job.yaml").attributes


def test_ratings_of_one_table_and_its_held_out_rows(tmp_path):
    points, _ = one_table(200)
    save("source.csv", points)
    save_job()
    users, items = np.nonzero(abs(np.linspace(0, 1, 150)[:, None] - points[:, 1]) < 0.1)
    stars = np.where(abs(users / 149 - points[items, 1]) < 0.05, 5, 1)
    save("ratings.csv", user_id=users, item_id=items, rating=stars)
    first = tuned(tmp_path, "--ratings", "ratings.csv")
    assert weights(first)[1] > 50 * np.delete(weights(first), 1).max()

    save("ratings.csv", user_id=users, item_id=items, rating=stars + 20 * is_held_out(items) * (users % 2))
    assert tuned(tmp_path, "--ratings", "ratings.csv") == first


def test_the_weights_stay_if_nothing_is_to_be_learnt(tmp_path, capsys):
    save("source.csv", one_table()[0], coin=np.random.default_rng(2).integers(2, size=400))
    save_job()
    tuned(tmp_path, "--label", "coin")
    assert "keeps the job's own weights" in capsys.readouterr().out
    assert (tmp_path / "tuned.yaml").read_text() == (tmp_path / "job.yaml").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--categories", "--categories says how"),
        ("--label area --pairs viewings.csv", "only one of"),
        ("--label colour", 'has no column "colour", which --label needs'),
        ("--label area --holdout 1", "--holdout must"),
        ("--label area --columns a,b", "--columns names"),
        ("--pairs nowhere.csv", "nowhere.csv"),
        ("--pairs bad.csv", 'has 1 value that is not an id of the source: "s999" (row 3)'),
        ("--pairs bad.csv", 'column "flat_id" has 2 values that are not ids of the target: "f1" (rows 2, 4)'),
        ("--pairs few.csv", "each needs at least 5"),
        ("--pairs viewings.csv --columns flat_id,flat_id", "different columns"),
        ("--ratings viewings.csv", "--columns USER,ITEM,RATING"),
        ("--pairs viewings.csv --out job.yaml", "job.yaml exists"),
        ("--pairs viewings.csv --out viewings.csv --force", "one of the files that are read"),
        ("--pairs viewings.csv --out flats.csv --force", "one of the files that are read"),
    ],
)
def test_bad_input(tmp_path, flats, capsys, words, message):
    save("bad.csv", seeker_id=["s001", "s999", "s002"], flat_id=["f1", "f01", "f1"])
    save("few.csv", seeker_id=["s001"], flat_id=["f01"])
    files = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["tune", "job.yaml", *words.split(), *([] if "--out" in words else ["--out", "tuned.yaml"])]) == 2
    assert message in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    ("labels", "keys", "message"),
    [
        (["Same", "same ", ""] * 10, {}, 'has only the value "same"'),
        ([""] * 30, {}, "is blank"),
        (list(range(30)), {}, "no value that a source shares"),
        ([1, 2] * 15, {"within": ["kind"]}, "is in the job's `within`"),
    ],
)
def test_useless_labels(capsys, labels, keys, message):
    save("source.csv", one_table(30)[0], kind=labels)
    save_job(**keys)
    assert main(["tune", "job.yaml", "--label", "kind", "--out", "tuned.yaml"]) == 2
    assert message in capsys.readouterr().err


def test_quarantine_passes_over_unknown_ids_and_says_so(flats, capsys):
    for name, line in {"job.yaml": "on_bad_rows: quarantine\n", "viewings.csv": "s001,gone\n"}.items():
        with (flats / name).open("a") as file:
            file.write(line)
    tuned(flats, "--pairs", "viewings.csv")
    assert "set aside: 1." in capsys.readouterr().out
