"""Runs a sentence model on ONNX Runtime. A text's vector depends on that text alone, to the last bit."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from nearkin.schemas.errors import JobError
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.attributes.meaning.files import POOLING, SETTINGS, TOKENIZER, ModelFiles

BATCH_TOKENS = 384
"""Enough for the matrix products to run at full speed, and few enough to stay in the processor's cache."""
USUAL_WINDOW, MAX_WINDOW = 256, 512


class SentenceModel:
    def __init__(self, files: ModelFiles) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # each of our threads runs whole batches
        try:
            pooling, settings = (_json(files, name) for name in (POOLING, SETTINGS))
            tokenizer = Tokenizer.from_file(files.folder / TOKENIZER)
            window = settings.get("max_seq_length") or (tokenizer.truncation and tokenizer.truncation.max_length)
            tokenizer.padding = tokenizer.truncation = None
            self.tokenizer = tokenizer.compile()
            self.before, self.after = self._special_tokens()
            self.window = min(window or USUAL_WINDOW, MAX_WINDOW) - len(self.before) - len(self.after)
            self.pools_first_token = bool(pooling.get("pooling_mode_cls_token"))
            self.session = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
            outputs = [output.name for output in self.session.get_outputs()]
            self.output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.length = self._run([[0]]).shape[1]
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise JobError(f"The model in {files.folder} cannot be run: {error}\nReplace its files.") from error

    def embed(self, texts: Sequence[str], threads: int) -> np.ndarray:
        """A unit vector for each text, or zeros for one with no tokens.

        A text that is too long for the model is cut into even windows, and their vectors are averaged.
        """
        windows: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for row, encoding in enumerate(self.tokenizer.encode_batch(list(texts), add_special_tokens=False)):
            ids, count = encoding.ids, -(-len(encoding) // self.window)
            for part in range(count):
                window = ids[part * len(ids) // count : (part + 1) * len(ids) // count]
                windows[len(window)].append((row, window))
        # Padding would change a vector's last bits, so a batch has windows of one length.
        batches = []
        for length, alike in sorted(windows.items(), reverse=True):
            size = 1 + BATCH_TOKENS // length if self._may_batch else 1
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        sums = np.zeros((len(texts), self.length))
        found = in_parallel(lambda batch: self._run([window for _, window in batch]), batches, threads)
        for batch, vectors in zip(batches, found, strict=True):
            np.add.at(sums, [row for row, _ in batch], vectors)
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        return (sums / np.where(lengths, lengths, 1)).astype(np.float32)

    @cached_property
    def _may_batch(self) -> bool:
        """False where a vector depends on the rest of its batch, as in most quantised models."""
        probes = np.random.default_rng(0).integers(self.tokenizer.get_vocab_size(False), size=(7, 3)).tolist()
        return np.array_equal(self._run(probes), np.concatenate([self._run([probe]) for probe in probes]))

    def _run(self, windows: list[list[int]]) -> np.ndarray:
        ids = np.array([self.before + window + self.after for window in windows], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {wanted.name: known[wanted.name] for wanted in self.session.get_inputs()}
        [vectors] = self.session.run([self.output], inputs)
        if vectors.ndim == 3:  # one for each token
            return vectors[:, 0].copy() if self.pools_first_token else vectors.mean(axis=1)
        return vectors

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        """Those that the tokenizer puts before a text and after it, such as [CLS] and [SEP]."""
        framed, bare = (self.tokenizer.encode("a", add_special_tokens=add).ids for add in (True, False))
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]


load_model = lru_cache(maxsize=2)(SentenceModel)


def _json(files: ModelFiles, name: str) -> dict[str, Any]:
    path = files.folder / name
    return json.loads(path.read_bytes()) if path.exists() else {}
