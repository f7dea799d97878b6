"""Writes stereo audio files block by block. Every format gets the same samples."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from ...dsp.audio import Audio
from ...dsp.mix import Reader
from ...dsp.pcm import pack, quantise
from .bwf import Stamp, wav_ends
from .encoded import Block

_BUFFER = 2**16
"""Takes a clip's header and its silence in one write."""


@dataclass(frozen=True)
class Encoder:
    format: str
    sample_rate: int
    bits: int
    """32 means float."""
    dither: bool

    @property
    def suffix(self) -> str:
        return f".{self.format.lower()}"

    def encode(self, audio: Audio, dither_seed: int) -> bytes:
        """A block for `write`: the file's own bytes for WAV, and otherwise libsndfile's full-scale integers."""
        if self.bits == 32:
            return audio.astype("<f4", copy=False).tobytes()
        samples = quantise(audio, self.bits, dither_seed=dither_seed if self.dither else None)
        return pack(samples, self.bits) if self.format == "WAV" else (samples << (32 - self.bits)).tobytes()

    def silence(self, frames: int) -> bytes:
        return bytes(frames * (self.bits // 4 if self.format == "WAV" else 8))

    def write(self, path: Path, blocks: Iterable[Block], frames: int, stamp: Stamp) -> str:
        """Write `frames` of encoded blocks, and return the file's SHA-256. Only WAV has room for the stamp."""
        if self.format != "WAV":
            return self._write_with_libsndfile(path, blocks)
        head, tail = wav_ends(stamp, frames=frames, sample_rate=self.sample_rate, bits=self.bits)
        digest = hashlib.sha256()
        with path.open("xb", _BUFFER) as file:
            for block in chain([head], blocks, [tail]):
                file.write(block)
                digest.update(block)
        return digest.hexdigest()

    def _write_with_libsndfile(self, path: Path, blocks: Iterable[Block]) -> str:
        try:
            with soundfile.SoundFile(path, "w", self.sample_rate, 2, f"PCM_{self.bits}", format=self.format) as file:
                for block in blocks:
                    file.buffer_write(bytes(block), "int32")
        except (soundfile.LibsndfileError, AssertionError) as error:  # soundfile asserts that a write was whole.
            raise OSError(0, f"writing {path.name} failed, perhaps for lack of space") from error
        with path.open("rb") as written:
            return hashlib.file_digest(written, "sha256").hexdigest()


@contextmanager
def reading_back(path: Path) -> Iterator[Reader]:
    """Reads spans of a written file through libsndfile, which shares no code with the WAV writer."""
    with soundfile.SoundFile(path) as file:

        def read(start: int, stop: int) -> Audio:
            if start >= file.frames:
                return np.zeros((0, 2), np.float32)
            file.seek(start)
            return np.asarray(file.read(stop - start, dtype="float32", always_2d=True), np.float32)

        yield read
