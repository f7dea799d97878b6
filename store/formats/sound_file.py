"""Reads a span of a file that libsndfile knows, folded down if it has more than two channels."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from ...dsp.audio import Audio
from ..progress import stop_if_asked
from .layouts import VORBIS_ORDER, Fold, fold_of
from .sound_track import Span, frames_of, stated_speakers

_BLOCK_SAMPLES = 2**21
_EXACT_SEEKS = ("PCM", "FLOAT", "DOUBLE")
"""Coded sound is decoded from its start, as a jump into it may give other samples."""


class _AsRf64(io.FileIO):
    def readinto(self, buffer: Any) -> int:
        at = self.tell()
        count = super().readinto(buffer) or 0
        if magic := b"RF64"[at : at + count]:
            buffer[: len(magic)] = magic
        return count


class Bw64File(soundfile.SoundFile):
    """BW64 is RF64 under another name, which libsndfile does not know."""

    def __init__(self, path: Path) -> None:
        self._raw = _AsRf64(path)
        super().__init__(self._raw)

    def close(self) -> None:
        super().close()
        self._raw.close()


def fold_of_file(path: Path, file: soundfile.SoundFile) -> Fold | None:
    if file.channels <= 2:
        return None
    speakers = stated_speakers(path)
    if len(speakers) != file.channels:
        speakers = [""] * file.channels
    elif file.format == "OGG" and file.channels in VORBIS_ORDER and speakers[0] == "FL":
        speakers = VORBIS_ORDER[file.channels].split()  # FFmpeg names them as it would sort them.
    return fold_of(speakers, path.name, is_fuma="Ambisonic B" in file.extra_info)


def read_span(file: soundfile.SoundFile, span_s: Span, fold: Fold | None) -> Audio:
    start, stop = frames_of(span_s, file.samplerate, file.frames)
    first = file.seek(start) if start and file.subtype.startswith(_EXACT_SEEKS) and file.seekable() else 0
    if not fold:
        return np.asarray(file.read(stop - first, dtype="float32", always_2d=True), np.float32)[start - first :]
    audio = np.empty((stop - first, fold.channels), np.float32)
    at = 0
    while len(block := file.read(min(len(audio) - at, _BLOCK_SAMPLES // file.channels), dtype="float32")):
        stop_if_asked()
        audio[at : at + len(block)] = fold.apply(np.asarray(block, np.float32))
        at += len(block)
    return audio[start - first : at]
