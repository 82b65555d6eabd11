"""The tuned job is the first job's text with new settings."""

import pytest

from nearkin.schemas.job import load_job
from nearkin.tasks.tune.job_text import JobText


def rewritten(folder, text, changes, dropped=(), to=".", encoding="utf-8", **keys):
    """Also checks that the new text, where it is meant to lie, is the changed job."""
    (folder / "job.yaml").write_text(text, encoding=encoding)
    job = load_job(folder / "job.yaml")
    specs = {name: spec.model_copy(update=changes.get(name, {})) for name, spec in job.attributes.items()}
    after = job.model_copy(update={"attributes": {name: specs[name] for name in specs if name not in dropped}} | keys)
    out = folder / to / "tuned.yaml"
    out.parent.mkdir(exist_ok=True)
    out.write_text(JobText(folder / "job.yaml").tuned(job, after, out.parent), encoding="utf-8")
    assert load_job(out).model_dump() == after.model_dump()
    return out.read_text(encoding="utf-8")


BEFORE = """\
# Cafés
source: {path: rows.csv, id: null}  # numbered
normalise: True

attributes:
    # Short and long forms
    price: numeric      # in euros
    code: {type: ordinal, levels: [007, 7, 1.10, No, '8', 1e3], weight: 2}  # as written
    group:
        type: categorical  # the label
        prevalent: none

    # Opening hours
    hours:
        type: numeric
        match: min_soft  # or later

    # The last
    size:
        type: numeric
"""
AFTER = """\
# Cafés
source: {path: rows.csv, id: null}  # numbered
normalise: True

attributes:
    # Short and long forms
    price: {type: numeric, weight: 0.0000125}  # in euros
    code: {type: ordinal, levels: [007, 7, 1.10, No, '8', 1e3], weight: 340, leniency: 0.5}  # as written
    # group:
    #     type: categorical  # the label
    #     prevalent: none

    # Opening hours
    hours:
        type: numeric
        weight: 3
        match: min_soft  # or later

    # The last
    size:
        type: numeric
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_comments_and_spelling_stay(tmp_path, encoding, newline):
    changes = {"price": {"weight": 1.25e-5}, "code": {"weight": 340, "leniency": 0.5}, "hours": {"weight": 3}}
    assert rewritten(tmp_path, BEFORE.replace("\n", newline), changes, ["group"], encoding=encoding) == AFTER


@pytest.mark.parametrize(
    "attributes",
    [
        "\n  a: &n {type: numeric, weight: 2}\n  b: *n\n  c: {<<: *n, match: min_soft}\n  label: *n",
        "\n  label: &n\n    type: numeric\n  a: *n\n  b:\n    <<: *n\n  c: *n",
        "\n  a: &n numeric\n  b: *n\n  c: {type: *n, weight: &w 2}\n  label: {type: *n, weight: *w}",
        "\n  a: {type: date, weight: &w 2}\n  b: {type: date, weight: *w}\n  c: date\n  label: {\n   type: date\n  }",
        " {a: numeric, label: categorical, b: numeric, c: {type: numeric}}",
    ],
)
def test_anchors_and_flow_style(tmp_path, attributes):
    changes = {"a": {"weight": 5, "leniency": 2}, "c": {"weight": 0.5}}
    rewritten(tmp_path, f"source: rows.csv\nattributes:{attributes}\n", changes, ["label"])


def test_paths_work_from_another_folder(tmp_path):
    text = """\
source: &rows {path: "parts/*.csv", where: kept}
target: {<<: *rows, where: "true"}
exclude: seen.csv
out: result.duckdb
attributes:
  a: {type: hierarchy, tree: ../tree.csv, map: {path: x}}
  b.c: {type: hierarchy, tree: {path: /data/tree.csv}}
  d: {type: hierarchy, tree: {path: "s3://bucket/tree.csv"}}
"""
    moved = rewritten(tmp_path, text, {"a": {"weight": 2}}, to="tuned")
    assert 'path: "../parts/*.csv"' in moved
    assert "tree: ../../tree.csv" in moved


@pytest.mark.parametrize(
    "text",
    [
        "source: t.csv\nattributes: {a: numeric}\n",
        "metric: 3  # mine\nsource: t.csv\nattributes:\n  a: numeric\n",
        '{"source": "\\ud83d\\ude00.csv", "attributes": {"a": "numeric"}}',
    ],
)
def test_any_plain_key_and_the_metric(tmp_path, text):
    tuned = rewritten(tmp_path, text, {"a": {"missing": "skip", "scale": "log"}}, metric="manhattan")
    assert tuned.count("# mine") == text.count("# mine")
