"""Finds a pretrained model's files, on the hub or in a folder, and maps its weights without reading them."""

import hashlib
import json
import math
import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notewell.shared.errors import SetupError

Floats = NDArray[np.float32]

GRANITE = "ibm-granite/granite-embedding-107m-multilingual"
WORD_TABLE = "embeddings.word_embeddings.weight"

# Stored vectors and the tagger's weights fit one revision, so the default model must not move under them.
_REVISIONS = {GRANITE: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"}
_REQUIRED = ("config.json", "model.safetensors")
_VOCABULARIES = ("sentencepiece.bpe.model", "tokenizer.json")
_OPTIONAL = ("1_Pooling/config.json", "sentence_bert_config.json")
# numpy has no bfloat16; it is the upper half of a float32.
_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class ModelError(SetupError):
    """A model cannot be found, or is not of a kind that Notewell runs."""


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    config: dict[str, Any]
    tensors: dict[str, NDArray[Any]]

    @classmethod
    def open(cls, model: str) -> "Checkpoint":
        """Opens a folder or a hub model. The network is used only if the model was never downloaded."""
        folder = Path(model).expanduser()
        if not folder.is_dir():
            folder = _from_hub(model)
        if not _is_complete(folder):
            raise ModelError(f"{model} must hold {', '.join(_REQUIRED)} and {' or '.join(_VOCABULARIES)}")
        config = json.loads((folder / "config.json").read_text("utf-8"))
        if config.get("model_type") not in ("bert", "xlm-roberta") or config.get("hidden_act") != "gelu":
            raise ModelError(f"{model} is not a BERT or XLM-RoBERTa encoder")
        return cls(folder, config, _map_tensors(folder / "model.safetensors"))

    def settings(self, name: str) -> dict[str, Any]:
        """One of the optional JSON files, or nothing."""
        file = self.folder / name
        return dict(json.loads(file.read_text("utf-8"))) if file.exists() else {}

    def word_vectors(self, ids: list[int]) -> Floats:
        return _as_floats(self.tensors[WORD_TABLE][ids])

    def encoder_weights(self) -> dict[str, Floats]:
        """Everything but the word table, with one table of positions that starts at zero."""
        weights = {
            name: _as_floats(tensor)
            for name, tensor in self.tensors.items()
            if name.startswith(("encoder.", "embeddings.LayerNorm"))
        }
        first = self.config["pad_token_id"] + 1 if self.config["model_type"] == "xlm-roberta" else 0
        positions = _as_floats(self.tensors["embeddings.position_embeddings.weight"][first:])
        weights["positions"] = positions + _as_floats(self.tensors["embeddings.token_type_embeddings.weight"][0])
        return weights

    def fingerprint(self) -> str:
        """Tells models apart by a sample of each tensor, since reading them whole would slow every start."""
        digest = hashlib.sha256()
        for name in sorted(self.tensors):
            digest.update(_as_floats(self.tensors[name].reshape(-1)[:64]).tobytes())
        return digest.hexdigest()[:16]


def _is_complete(folder: Path) -> bool:
    return all((folder / name).exists() for name in _REQUIRED) and any((folder / v).exists() for v in _VOCABULARIES)


def _from_hub(model: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    revision = _REVISIONS.get(model)
    try:
        cached = try_to_load_from_cache(model, "config.json", revision=revision)
        if isinstance(cached, str) and _is_complete(Path(cached).parent):
            return Path(cached).parent
        # The weights come last, so an interrupted download never looks complete.
        snapshot_download(model, revision=revision, allow_patterns=["config.json", *_VOCABULARIES, *_OPTIONAL])
        return Path(str(snapshot_download(model, revision=revision, allow_patterns=["model.safetensors"])))
    except (OSError, ValueError, EntryNotFoundError) as error:
        raise ModelError(f"{model} is not a folder, and could not be downloaded from the model hub") from error


def _map_tensors(file: Path) -> dict[str, NDArray[Any]]:
    """Views into a safetensors file. Its own library cannot give numpy a bfloat16 tensor, or a view."""
    try:
        with file.open("rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        start = 8 + int.from_bytes(data[:8], "little")
        return {
            name.removeprefix("bert.").removeprefix("roberta."): np.frombuffer(
                data, _STORED_AS[entry["dtype"]], math.prod(entry["shape"]), start + entry["data_offsets"][0]
            ).reshape(entry["shape"])
            for name, entry in json.loads(data[8:start]).items()
            if entry.get("dtype") in _STORED_AS
        }
    except ValueError as error:
        raise ModelError(f"{file} is damaged; delete it and download it again") from error


def _as_floats(stored: NDArray[Any]) -> Floats:
    if stored.dtype == np.uint16:
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32)
