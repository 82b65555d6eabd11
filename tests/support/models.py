"""A tiny sentence model for tests: each word has a fixed vector, of eighths so that sums are exact."""

import atexit
import json
import random
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

WORDS = ["[UNK]", "[CLS]", "[SEP]", "lorry", "truck", "driver", "nurse", "ward", "chef", "cook", "java", "code"]
WINDOW = 8
"""Words that the model takes at once."""


def word_vectors(seed=0):
    """A lorry is a truck, and a chef is a cook."""
    rng = random.Random(seed)
    vectors = {word: [rng.randint(-8, 8) / 8 for _ in range(6)] for word in WORDS}
    return vectors | {"truck": vectors["lorry"], "cook": vectors["chef"], "[CLS]": [0.125] * 6, "[SEP]": [0.0] * 6}


def write_model(folder, seed=0, leaks_across_batch=False):
    from onnx import TensorProto, helper, numpy_helper, save

    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["own"])]
    if leaks_across_batch:  # as the scale of a quantised model does
        nodes += [helper.make_node("ReduceMax", ["own"], ["top"]), helper.make_node("Add", ["own", "top"], ["tokens"])]
    else:
        nodes.append(helper.make_node("Identity", ["own"], ["tokens"]))
    graph = helper.make_graph(
        nodes,
        "words",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["b", "n"])
            for name in ("input_ids", "attention_mask")
        ],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["b", "n", 6])],
        [numpy_helper.from_array(np.array(list(word_vectors(seed).values()), np.float32), "table")],
    )
    folder.mkdir(parents=True, exist_ok=True)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {word: i for i, word in enumerate(WORDS)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": WINDOW + 2}))
    return str(folder)


@cache
def tiny_model():
    """The folder of a model that all of a process's tests share."""
    folder = tempfile.mkdtemp(prefix="tiny-model-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return write_model(Path(folder))
