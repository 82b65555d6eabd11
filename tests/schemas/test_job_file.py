import json

import jsonschema
import pyarrow as pa
import pytest
from ruamel.yaml import YAML

from nearkin.cli import main
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import load_job, parse_job
from nearkin.schemas.job.ratings import RatingsJob


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "job.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return load_job(tmp_path / "job.yaml")

    return load


def test_scalars_keep_their_spelling_and_only_paths_are_anchored(load, tmp_path):
    job = load("""
source: {path: a.csv, id: ~}
target: s3://bucket/b.csv
out: out/r.duckdb
normalise: no
attributes:
  size: &size {type: ordinal, levels: [no, 007, 1.0, "null"], map: {path: no}}
  width: {<<: *size, weight: 2}
  path: numeric
""")
    assert job.attributes["width"].levels == ["no", "007", "1.0", "null"]
    assert job.attributes["size"].map == {"path": ["no"]}
    assert (job.source.id, job.normalise, job.attributes["path"].type) == (None, False, "numeric")
    assert (job.source.path, job.out) == (str(tmp_path / "a.csv"), str(tmp_path / "out/r.duckdb"))
    assert job.target.path == "s3://bucket/b.csv"
    assert parse_job(json.loads(job.model_dump_json())).model_dump() == job.model_dump()


def test_a_ratings_key_makes_a_ratings_job(load):
    assert isinstance(load("ratings: r.csv".encode("utf-16")), RatingsJob)


@pytest.mark.parametrize("same", [True, False])
def test_a_job_on_python_tables_survives_json(same):
    table = pa.table({"id": [1]})
    job = parse_job({"source": table, "target": table if same else table[:], "attributes": {"x": "numeric"}})
    assert job.source.data is table
    assert parse_job(json.loads(job.model_dump_json())).drops_self == job.drops_self == same


def test_all_faults_come_together_with_their_lines(load):
    with pytest.raises(JobError) as error:
        load("""source: {path: a.csv, shet: x}
k: 0
metric: manhatan
attributes:
  numeric: {type: numeric, wieght: 2, leniency: much}
  b: {type: catgorical}
  c: {type: ordinal}
  d: {type: categorical, weight: -1, pairs: [[a, b, 2]]}
  e: {weight: 1}
k: 0
""")
    assert error.value.faults == (
        'job.yaml, line 10: "k" is already on line 2. Keep one.',
        'job.yaml, line 1: source.shet is not a known key. Did you mean "sheet"?',
        "job.yaml, line 3: metric is \"manhatan\", and should be 'euclidean', 'manhattan' or 'supremum', or a number. "
        'Did you mean "manhattan"?',
        'job.yaml, line 5: attributes.numeric.leniency is "much", and should be a number.',
        'job.yaml, line 5: attributes.numeric.wieght is not a known key. Did you mean "weight"?',
        'job.yaml, line 6: attributes.b has the unknown type "catgorical". Did you mean "categorical"?',
        "job.yaml, line 7: attributes.c.levels is missing. Add it.",
        'job.yaml, line 8: attributes.d.weight is "-1", and should be at least 0.',
        'job.yaml, line 8: attributes.d.pairs[1][3] is "2", and should be at most 1.',
        "job.yaml, line 9: attributes.e has no type. Add one, such as `type: numeric` or `type: categorical`.",
        'job.yaml, line 10: k is "0", and should be at least 1.',
    )


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is not one job"),
        ("id,x\na,1", "is not one job"),
        ("a: 1\n---\nb: 2", "is not one job"),
        ("source:\n\tpath: a", "line 2: .* not tabs"),
        ("source: [a", "not valid YAML"),
        ("source: *.csv", "put quotes round it"),
        ("a: *.csv", "names no anchor"),
        ("a: &a [*a]", "nested more than 20"),
        ('a: "\\ud83d"', "half of a character"),
        ("a: Köln\n".encode() + b"b: caf\xe9\n", "line 1 is garbled"),
        (BOMB, "aliases expand"),
        ("a: " + "[" * 5000, "nested more than 20"),
        ("#" * 1_000_001, "over 1,000,000 bytes"),
    ],
    ids=range(13),
)
def test_a_file_that_is_no_job(load, text, words):
    with pytest.raises(JobError, match=words):
        load(text)


def test_the_published_schema_is_current_and_fits_the_examples(examples, capsys):
    published = (examples.parent / "docs" / "job.schema.json").read_text()
    assert main(["schema"]) == 0
    assert capsys.readouterr().out == published, "Run: nearkin schema > docs/job.schema.json"
    validator = jsonschema.Draft202012Validator(json.loads(published))
    for path in examples.glob("*/*.yaml"):
        validator.validate(YAML(typ="safe").load(path))
    assert validator.is_valid({"source": "a.csv", "attributes": {"price": "numeric"}})
    assert not validator.is_valid({"source": "a.csv", "attributes": {"price": {"type": "numeric", "wieght": 2}}})


@pytest.mark.parametrize("style", [{}, {"indent": "\t"}, {"separators": (",", ":")}])
def test_a_job_as_json_dump_writes_it(load, style):
    keys = {"source": "t.csv", "attributes": {"c": {"type": "ordinal", "levels": ["a/b", "😀"], "weight": 1e-05}}}
    assert load(json.dumps(keys, **style)).attributes["c"].levels == ["a/b", "😀"]


def test_a_job_in_a_code_page(load):
    text = "source: t.csv\nattributes:\n  город: {type: ordinal, levels: [Москва, Казань]}"
    assert load(text.encode("cp1251")).attributes["город"].levels == ["Москва", "Казань"]
