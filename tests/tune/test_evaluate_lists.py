"""`nearkin evaluate` on a neighbours job, against figures worked out by hand."""

import json
from math import log2

import pytest

from nearkin.cli import main

JOB = "source: rows.csv\nk: 2\nmetric: manhattan\nattributes: {x: numeric}\n"


@pytest.fixture
def evaluated(tmp_path, monkeypatch, capsys):
    """The lists are a: b c, b: a c, c: b a, d: e c and e: d c."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("id,x,kind\na,0,p\nb,1,P\nc,3,q\nd,9,q\ne,10,\n")

    def evaluated(*words, job=JOB, pairs=""):
        (tmp_path / "job.yaml").write_text(job)
        (tmp_path / "pairs.csv").write_text("source_id,target_id\n" + pairs)
        assert main(["evaluate", "job.yaml", "--format", "json", *words]) == 0
        return {each["title"]: each for each in json.loads(capsys.readouterr().out)["sections"]}

    return evaluated


def test_the_shape_of_neighbours_and_picks(evaluated):
    """The picks are a: b e, b: a e, c: b e, d: e a and e: d a."""
    found = evaluated(job=JOB + "diversity: 1\n")["lists"]["methods"]
    bits = {listings: -log2((listings + 1) / 6) for listings in (1, 2, 4)}
    assert found["neighbours"] == pytest.approx(
        {"distance": 0.27, "diversity": 0.38, "novelty": (4 * bits[2] + 4 * bits[4] + 2 * bits[1]) / 10, "coverage": 1}
    )
    assert found["picks"] == pytest.approx(
        {"distance": 0.51, "diversity": 0.94, "novelty": (5 * bits[2] + 5 * bits[1]) / 10, "coverage": 0.8}
    )


def test_a_label(evaluated):
    found = evaluated("--label", "kind", job=JOB.replace("numeric", "numeric, kind: categorical"))["all"]
    assert (found["sources"], found["methods"]) == (4, {"neighbours": {"same label": (0.5 + 0.5 + 0 + 1) / 4}})


def test_pairs(evaluated):
    found = evaluated("--pairs", "pairs.csv", pairs="a,c\na,c\na,a\nd,e\nd,a\nd,b\n")["all"]
    ndcg = (1 / log2(3) + 1 / (1 + 1 / log2(3))) / 2
    assert found["sources"] == 2
    assert found["methods"]["neighbours"] == pytest.approx({"nDCG@2": ndcg, "precision@2": 0.5, "recall@2": 2 / 3})


def test_pairs_of_rows_that_where_leaves_out_are_passed_over(evaluated):
    job = JOB.replace("rows.csv", "{path: rows.csv, where: x < 10}")
    found = evaluated("--pairs", "pairs.csv", "--k", "1", job=job, pairs="a,b\nd,e\ne,d\n")["all"]
    assert (found["sources"], found["methods"]["neighbours"]["nDCG@1"]) == (1, 1)


def test_a_large_source_is_sampled_with_its_known_rows_first(evaluated, monkeypatch):
    monkeypatch.setattr("nearkin.tasks.tune.study.MAX_SOURCES", 2)
    found = evaluated("--pairs", "pairs.csv", pairs="a,b\ne,d\n")
    assert found["all"]["sources"] == found["lists"]["sources"] == 2


def test_it_holds_out_what_tune_does(flats, capsys):
    assert main(["tune", "job.yaml", "--pairs", "viewings.csv", "--seed", "3", "--out", "tuned/job.yaml"]) == 0
    printed = capsys.readouterr().out
    for job, word in {"job.yaml": "before", "tuned/job.yaml": "after"}.items():
        assert main(["evaluate", job, "--pairs", "viewings.csv", "--seed", "3", "--format", "json"]) == 0
        held_out = json.loads(capsys.readouterr().out)["sections"][1]
        assert f"{held_out['methods']['neighbours']['nDCG@5']:.4f} {word}" in printed


def test_options_of_the_other_kind_of_job(examples, capsys):
    assert main(["evaluate", str(examples / "flats/job.yaml"), "--split", "time"]) == 2
    assert main(["evaluate", str(examples / "films/job.yaml"), "--label", "x"]) == 2
    assert capsys.readouterr().err.count("ratings") == 3
