"""`type: meaning` on banking77's questions, beside the script that a user would write for the same model."""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow.csv

import nearkin
from benchmarks.measure import DATA, Row, call
from nearkin.schemas.job.attributes import DEFAULT_MODEL
from nearkin.tasks.neighbours.attributes.meaning.files import TOKENIZER, find_model


def plain_script(texts: list[str]) -> np.ndarray:
    """Each text's 10 nearest: padded batches of texts of like length, mean pooling, and one matrix product."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from tokenizers import Padding, Tokenizer

    files = find_model(DEFAULT_MODEL)
    tokenizer, session = (
        Tokenizer.from_file(files.folder / TOKENIZER).compile(),
        onnxruntime.InferenceSession(files.graph),
    )
    order, vectors = np.argsort(list(map(len, texts))), np.zeros((len(texts), 384), np.float32)
    for start in range(0, len(texts), 32):
        rows = order[start : start + 32]
        batch = tokenizer.encode_batch([texts[row] for row in rows], padding=Padding())
        ids, mask = np.array([text.ids for text in batch]), np.array([text.attention_mask for text in batch])
        [tokens] = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})
        vectors[rows] = (tokens * mask[..., None].astype(np.float32)).sum(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -1)
    return np.argpartition(-cosines, 10)[:, :10]


def rows(folder: Path) -> Iterator[Row]:
    table = pyarrow.csv.read_csv(DATA / "banking77.csv")
    texts, caches = table["text"].to_pylist(), count()
    intents = dict(zip(table["id"].to_pylist(), table["category"].to_pylist(), strict=True))

    def ours(kind: str, cache: object) -> pyarrow.Table:
        with patch.dict(os.environ, NEARKIN_CACHE=str(folder / f"cache{cache}")):
            return nearkin.neighbours(table, attributes={"text": kind})

    def same_intent(kind: str) -> float:
        pairs = ours(kind, "kept").to_pylist()
        return sum(intents[pair["source_id"]] == intents[pair["target_id"]] for pair in pairs) / len(pairs)

    note = f"{same_intent('meaning'):.3f} of the 10 neighbours share the intent; by `text`, {same_intent('text'):.3f}"
    theirs, peer = call(lambda: plain_script(texts), patience=15), "onnxruntime and NumPy"
    first = call(lambda: ours("meaning", next(caches)), patience=15)
    yield Row(f"banking77, {len(texts):,} questions", first, peer, theirs, note=note)
    yield Row("the same again, from the cache", call(lambda: ours("meaning", "kept")), peer, theirs)
