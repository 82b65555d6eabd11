"""Finds a sentence model's files: in a folder, in Hugging Face's cache or, failing those, on its hub."""

import hashlib
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import AttributeOptions, Meaning

TOKENIZER, POOLING, SETTINGS = "tokenizer.json", "1_Pooling/config.json", "sentence_bert_config.json"
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?")
_LAYOUT = f"{TOKENIZER} and {' or '.join(_GRAPHS)}"


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    graph: Path
    commit: str | None
    """On the hub. A folder has none."""
    sha256: str
    """Of all the files that decide a vector."""


def model_versions(attributes: Mapping[str, AttributeOptions]) -> list[str]:
    """The digests of the models that these attributes name. A result is stale when one changes."""
    return [find_model(spec.model).sha256 for spec in attributes.values() if isinstance(spec, Meaning)]


def find_model(name: str, commit: str | None = None) -> ModelFiles:
    """`name` is a folder, or `owner/model` with an optional `@revision`. A model once downloaded needs no network."""
    if missing := [module for module in ("onnxruntime", "tokenizers", "huggingface_hub") if not find_spec(module)]:
        raise JobError(f"type: meaning needs {', '.join(missing)}. Install the extra: pip install 'nearkin[meaning]'")
    folder = Path(name).expanduser()
    if folder.is_dir():
        commit = None
    elif on_hub := _HUB_NAME.fullmatch(name):
        folder = _from_hub(on_hub[1], commit or on_hub[2])
        commit = folder.name
    else:
        raise JobError(f'The model "{name}" is neither a folder nor a Hugging Face name such as owner/model.')
    graphs = [folder / graph for graph in _GRAPHS if (folder / graph).is_file()] or list(folder.glob("*.onnx"))[:2]
    if not (folder / TOKENIZER).is_file() or not graphs or (len(graphs) > 1 and graphs[0].name != "model.onnx"):
        raise JobError(f'The folder "{name}" holds no sentence model. It needs {_LAYOUT}.')
    weights = sorted(graphs[0].parent.glob(f"{graphs[0].name}?data"))
    paths = filter(Path.exists, [graphs[0], *weights, folder / TOKENIZER, folder / POOLING, folder / SETTINGS])
    digests = b"".join(_digest(path, path.stat().st_size, path.stat().st_ctime_ns) for path in paths)
    return ModelFiles(folder, graphs[0], commit, hashlib.sha256(digests).hexdigest())


@cache
def _digest(path: Path, size: int, changed: int) -> bytes:
    """`size` and `changed` only keep an old answer from being reused."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _from_hub(repository: str, revision: str | None) -> Path:
    """The folder of the model's commit in Hugging Face's cache."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, TOKENIZER, revision=revision), str):
        folder = Path(cached).parent
        if any((folder / graph).is_file() for graph in _GRAPHS):
            return folder
    logging.getLogger(__name__).warning("Downloading the model %s from Hugging Face. Later runs skip this.", repository)
    try:
        folder = Path(hf_hub_download(repository, TOKENIZER, revision=revision)).parent
    except Exception as error:  # the hub's errors and those of its HTTP client share no other base
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise JobError(
            f'The model "{repository}" could not be downloaded: {cause}\n'
            f"Check its name and the network, or set `model` to a folder with {_LAYOUT}."
        ) from error
    # The graph comes last, so that a download which is cut short is taken up again.
    for file in (POOLING, SETTINGS, *_GRAPHS):
        with suppress(OSError):
            hf_hub_download(repository, file, revision=folder.name)
            if file in _GRAPHS:
                return folder
    raise JobError(
        f'The model "{repository}" has no {" or ".join(_GRAPHS)} that could be downloaded.\n'
        "Check the network, name a model that has an ONNX export, or set `model` to a folder."
    )
