"""A result of format 1 has words and tags that today's rules would split otherwise. Never write its file again."""

import lzma
from pathlib import Path

import pytest
from pytest import approx

import nearkin
from nearkin.cli import main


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
