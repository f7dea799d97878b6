"""Runs the CLAP model, which gives a sound and the words for it nearly the same unit vector."""

from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import resample_poly

from ...dsp.audio import Audio
from ...schema.errors import HitpointError
from ...store import user_files
from .clap_files import DOWNLOAD, WEIGHTS, first_line

_RATE = 48_000
_WINDOW_S = 9.9
"""The model's own reader crops anything over 10 s at random."""
_MOST_WINDOWS = 3
_PEAK = 0.7
_SILENCE = 1e-3
"""Of the peak."""


class Clap:
    """It is loaded on first use, from its folder alone, and runs on the CPU."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.digest = user_files.digest(folder / WEIGHTS)

    def _load(self) -> tuple[Any, Any]:
        return _loaded(self._folder, self.digest)

    def of_words(self, words: str) -> np.ndarray:
        model, processor = self._load()
        tokens = processor.tokenizer([f"This is a sound of {words}."], return_tensors="pt", truncation=True)
        return _unit(model.get_text_features(**tokens).pooler_output[0].numpy())

    def of_sound(self, audio: Audio, sample_rate: int) -> np.ndarray | None:
        """None for silence. Level is no clue, but a long sound's louder parts count for more."""
        mono = audio.mean(axis=1)
        if (peak := np.abs(mono).max()) < _SILENCE * np.abs(audio).max():  # The channels cancel.
            mono = audio[:, np.abs(audio).max(axis=0).argmax()]
            peak = np.abs(mono).max()
        if not peak:
            return None
        sounding = np.abs(mono) > _SILENCE * peak
        mono = mono[sounding.argmax() : len(mono) - sounding[::-1].argmax()]
        length = round(_WINDOW_S * sample_rate)
        windows = [mono[start : start + length] for start in range(0, len(mono), length)]
        loudest = sorted(windows, key=lambda window: -np.linalg.norm(window))[:_MOST_WINDOWS]
        parts = (np.linalg.norm(part) * self._of_window(part, sample_rate) for part in loudest if part.any())
        return _unit(np.sum(list(parts), axis=0))

    def _of_window(self, mono: np.ndarray, sample_rate: int) -> np.ndarray:
        model, processor = self._load()
        samples = resample_poly(_PEAK * mono / np.abs(mono).max(), _RATE, sample_rate)
        inputs = processor.feature_extractor([samples], sampling_rate=_RATE, padding="pad", return_tensors="pt")
        return _unit(model.get_audio_features(**inputs).pooler_output[0].numpy())


def unload() -> None:
    _loaded.cache_clear()


@lru_cache(maxsize=1)
def _loaded(folder: Path, digest: str) -> tuple[Any, Any]:
    try:
        transformers = import_module("transformers")
        model, found = transformers.ClapModel.from_pretrained(
            str(folder), local_files_only=True, use_safetensors=True, output_loading_info=True
        )
        if found["missing_keys"]:
            raise ValueError("its weights are not those of a CLAP model")
        processor = transformers.ClapProcessor.from_pretrained(str(folder), local_files_only=True)
        return model.eval().requires_grad_(False), processor
    except Exception as error:  # Each library has errors of its own for a damaged file.
        message = f"Cannot load the model {folder.name}: {first_line(error).replace(str(folder), folder.name)}"
        raise HitpointError("feature_unavailable", message, hint=f"Delete its folder, and run {DOWNLOAD}.") from error


def _unit(vector: np.ndarray) -> np.ndarray:
    return (vector / np.linalg.norm(vector)).astype(np.float32)
