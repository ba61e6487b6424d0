"""The file of what training changed: the encoder without its word table, and the heads."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

from notewell.shared.models.checkpoint import Floats

SHIPPED = Path(__file__).parent / "tagger.safetensors"


class Weights:
    def __init__(self, file: Path) -> None:
        opened: Any = safe_open(file, "numpy")
        self._path, self._file = file, opened
        self._names: list[str] = self._file.keys()
        self.base_fingerprint: str = self._file.metadata()["base"]

    def digest(self) -> str:
        with self._path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]

    def __getitem__(self, name: str) -> Floats:
        array: Floats = self._file.get_tensor(name).astype(np.float32)
        if f"{name}.scales" in self._names:
            array *= self._file.get_tensor(f"{name}.scales")[:, None]
        return array

    def all(self) -> dict[str, Floats]:
        return {name: self[name] for name in self._names if not name.endswith(".scales")}


def write_weights(file: Path, arrays: Mapping[str, Floats], base_fingerprint: str) -> None:
    """Stores the encoder's matrices as int8, with a scale for each row."""
    stored: dict[str, NDArray[Any]] = dict(arrays)
    for name, array in arrays.items():
        if name.startswith("encoder.") and array.ndim == 2:
            scales = stored[f"{name}.scales"] = np.abs(array).max(axis=1) / np.float32(127)
            stored[name] = np.round(array / scales[:, None]).astype(np.int8)
    draft = file.with_suffix(".part")
    draft.write_bytes(save(stored, {"base": base_fingerprint}))
    draft.replace(file)
