"""`type: meaning`, on a tiny model of the tests' own."""

import json
import re
import shutil

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx
from support.models import WORDS, tiny_model, word_vectors, write_model

import nearkin
from nearkin.schemas.errors import JobError
from nearkin.tasks.neighbours.attributes.meaning import files
from nearkin.tasks.neighbours.attributes.meaning.model import SentenceModel, load_model

JOBS = ["truck driver", "ward nurse", "java code", "cook", None]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NEARKIN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the model."""
    seen, embed = [], SentenceModel.embed
    monkeypatch.setattr(SentenceModel, "embed", lambda self, texts, n: (seen.extend(texts), embed(self, texts, n))[1])
    return seen


def job(texts, model=None):
    table = pa.table({"id": list("abcdefg")[: len(texts)], "x": texts})
    return {"source": table, "attributes": {"x": {"type": "meaning", "model": model or tiny_model()}}}


def test_the_distance_is_one_less_the_cosine_and_at_most_one(distances):
    def unit(text):
        total = np.sum([word_vectors()[word] for word in ["[CLS]", *text.split()]], axis=0)
        return total / np.linalg.norm(total)

    cosines = [unit("lorry driver") @ unit(text) for text in JOBS[:4]]
    assert min(cosines) < 0
    found = distances("<p>Lorry driver</p>", JOBS, type="meaning", model=tiny_model())
    assert found == approx([0, *(1 - max(cosine, 0) for cosine in cosines[1:]), 1], abs=1e-6)


def test_the_end_of_a_long_text_counts():
    model, start = load_model(files.find_model(tiny_model())), "java " * 50
    plain, nurse, chef = model.embed([start, start + "nurse", start + "chef"], 1)
    assert not np.allclose(plain, nurse, atol=1e-3) and not np.allclose(nurse, chef, atol=1e-3)


@pytest.mark.parametrize("leaks", [False, True])
def test_a_vector_does_not_depend_on_its_batch(tmp_path, leaks):
    model = load_model(files.find_model(write_model(tmp_path, leaks_across_batch=leaks)))
    texts = [f"{a} {b}" for a in WORDS[3:] for b in ("", "ward")]
    assert np.array_equal(model.embed(texts, 2), np.concatenate([model.embed([text], 1) for text in texts]))


def test_a_rerun_embeds_only_new_texts_and_the_cache_holds_none(embedded, cache):
    first = nearkin.neighbours(**job([*JOBS, "cook"]))
    assert sorted(embedded) == sorted(JOBS[:4])
    embedded.clear()
    assert nearkin.neighbours(**job([*JOBS, "cook"])) == first
    nearkin.neighbours(**job([*JOBS, "chef"]))
    assert embedded == ["chef"]
    [file] = (cache / "embeddings").iterdir()
    assert b"nurse" not in file.read_bytes() and file.parent.stat().st_mode & 0o077 == 0


def test_a_damaged_or_unwritable_cache_stops_nothing(cache):
    expected = nearkin.neighbours(**job(JOBS))
    [file] = (cache / "embeddings").iterdir()
    file.write_bytes(b"not a database" * 100)
    assert nearkin.neighbours(**job(JOBS)) == expected
    shutil.rmtree(cache)
    cache.write_text("a file in the folder's place")
    assert nearkin.neighbours(**job(JOBS)) == expected


def test_a_result_shows_text_takes_text_and_knows_its_model(tmp_path):
    model = write_model(tmp_path / "model")
    with nearkin.run(job(JOBS, model), out=tmp_path / "jobs.duckdb") as result:
        assert set(result["contributions"]["target_value"].to_pylist()) == set(JOBS)
        assert result.query({"x": "chef"}, k=1).select(["target_id", "distance"]).to_pylist() == [
            {"target_id": "d", "distance": 0}
        ]
        [version] = result["models"].to_pylist()
        assert version["attribute"] == "x" and re.fullmatch("[0-9a-f]{64}", version["sha256"])
    write_model(tmp_path / "model", seed=1)
    with nearkin.Result(tmp_path / "jobs.duckdb") as result:
        assert result.explain("a", "b").distance > 0
        with pytest.raises(JobError, match="has changed since the result was made"):
            result.query({"x": "nurse"})


def test_a_changed_model_makes_the_result_stale(tmp_path):
    (tmp_path / "jobs.csv").write_text("id,x\na,cook\nb,chef nurse\n")
    (tmp_path / "job.yaml").write_text("source: jobs.csv\nattributes: {x: {type: meaning, model: model}}")
    found = []
    for seed in (0, 1):
        write_model(tmp_path / "model", seed)
        with nearkin.run(tmp_path / "job.yaml") as result:
            found.append(result.neighbours["distance"].to_pylist())
    assert found[0] != found[1]


def test_a_model_may_ask_for_its_first_token(tmp_path):
    folder = write_model(tmp_path)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / files.POOLING).write_text(json.dumps({"pooling_mode_cls_token": True}))
    assert load_model(files.find_model(folder)).embed(["nurse"], 1)[0] == approx([6**-0.5] * 6)


def test_a_missing_model_or_extra_is_named(tmp_path, monkeypatch):
    with pytest.raises(JobError, match="neither a folder nor a Hugging Face name"):
        nearkin.neighbours(**job(JOBS, str(tmp_path / "absent")))
    with pytest.raises(JobError, match="holds no sentence model"):
        nearkin.neighbours(**job(JOBS, str(tmp_path)))
    write_model(tmp_path)
    (tmp_path / "model.onnx").write_text("cut short")
    with pytest.raises(JobError, match="cannot be run"):
        nearkin.neighbours(**job(JOBS, str(tmp_path)))
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    with pytest.raises(JobError, match=r"nearkin\[meaning\]"):
        nearkin.neighbours(**job(JOBS))


def test_a_hub_name_is_found_in_its_cache_with_no_network(tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(JobError, match='"us/tiny" could not be downloaded'):
        files.find_model("us/tiny")
    commit, repository = "ab" * 20, tmp_path / "models--us--tiny"
    write_model(repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    assert files.find_model("us/tiny").commit == files.find_model(f"us/tiny@{commit}").commit == commit
