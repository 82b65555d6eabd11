"""A result of format 1 has words and tags that today's rules would split otherwise. Never write its file again."""

import lzma
from pathlib import Path

import pytest
from pytest import approx

import nearkin
from nearkin.cli import main
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.words import casefolded, path_parts


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "words.duckdb"
    path.write_bytes(lzma.decompress((Path(__file__).parent / "format_1_words.xz").read_bytes()))
    return path


def test_query_and_explain_agree_with_the_stored_lists(stored):
    with nearkin.Result(stored) as result:
        rows, pairs = result["source"].to_pylist(), result.neighbours.to_pylist()
        assert [row["about"] for row in rows] == ["<p>C++ developer</p>", "C# developer 牛奶", "İzmir p 奶牛"]
        for row in rows:
            id = row.pop("id")
            listed = {pair["target_id"]: pair["distance"] for pair in pairs if pair["source_id"] == id}
            assert {near["target_id"]: near["distance"] for near in result.query(row).to_pylist()} == listed | {id: 0}
            assert {other: result.explain(id, other).distance for other in listed} == approx(listed)


@pytest.mark.parametrize("words", [["show", "a"], ["report", "--out", "r.html"], ["export", "--out", "e.csv"]])
def test_the_other_commands_work(stored, words, monkeypatch):
    monkeypatch.chdir(stored.parent)
    assert main([words[0], str(stored), *words[1:]]) == 0


@pytest.mark.parametrize("kind", ["spelling", "hierarchy"])
def test_a_query_keeps_turkish_i_apart_as_that_format_did(tmp_path, monkeypatch, kind):
    rows = {"id": ["a", "b"], "x": ["İzmir", "izmir"]}
    with monkeypatch.context() as old:
        old.setattr("nearkin.tasks.publish.record.FORMAT_VERSION", 1)
        old.setattr(Encoder, "fold", staticmethod(casefolded))
        old.setattr(path_parts, "__defaults__", (casefolded,))
        nearkin.run({"source": {"data": rows}, "attributes": {"x": kind}}, out=tmp_path / "r.duckdb").close()
    with nearkin.Result(tmp_path / "r.duckdb") as result:
        assert result.query({"x": "İzmir"}, k=1).to_pylist() == [{"target_id": "a", "rank": 1, "distance": 0}]
