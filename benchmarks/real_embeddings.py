"""Sentence embeddings of the Debian packages' descriptions. They are made once and kept in the user's cache folder."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.measure import DATA

MODEL = "Xenova/all-MiniLM-L6-v2"
KEPT = Path.home() / ".cache" / "nearkin-benchmarks" / "debian_descriptions.npy"


def _embed(texts: list[str]) -> np.ndarray:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Padding, Tokenizer

    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = Padding()
    encoder = tokenizer.compile()
    vectors = np.empty((len(texts), 384), np.float32)
    for rows in np.array_split(np.argsort([len(text) for text in texts]), len(texts) // 64 + 1):
        encoded = encoder.encode_batch([texts[row] for row in rows])
        ids, mask = np.array([e.ids for e in encoded]), np.array([e.attention_mask for e in encoded])
        tokens = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors[rows] = (tokens * mask[..., None]).sum(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def debian_embeddings() -> np.ndarray:
    if not KEPT.exists():
        texts = pq.read_table(DATA / "debian_packages.parquet")["description"].fill_null("").to_pylist()
        KEPT.parent.mkdir(parents=True, exist_ok=True)
        np.save(KEPT, _embed(texts))
    return np.load(KEPT)
