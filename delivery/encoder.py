"""Writes audio files block by block. Every format gets the same samples."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from ..dsp.audio import Audio
from ..dsp.mix import Reader
from ..dsp.pcm import pack, quantise
from ..schema.file_digest import FileDigest, Part, digest_of, read_digest
from ..store.outputs.spool import write_now
from ..store.passages import Block, block_sample_bytes, hashed
from .bwf import Stamp, wav_ends

Put = Callable[[Path, Iterable[Block]], None]
_ZEROS = memoryview(bytes(2**24))
"""Longer than any passage. The system gives it no memory, since it is never written."""


@dataclass(frozen=True)
class Encoder:
    format: str
    sample_rate: int
    channels: int
    bits: int
    """32 means float."""
    dither: bool

    @property
    def suffix(self) -> str:
        return f".{self.format.lower()}"

    @property
    def mono(self) -> "Encoder":
        return replace(self, channels=1)

    def encode(self, audio: Audio, dither_seed: int) -> Block:
        """A block for `write`: the file's own bytes for WAV, and otherwise libsndfile's full-scale integers."""
        if self.bits == 32:
            return hashed(audio.astype("<f4", copy=False).tobytes())
        samples = quantise(audio, self.bits, dither_seed=dither_seed if self.dither else None)
        return hashed(pack(samples, self.bits) if self.format == "WAV" else (samples << (32 - self.bits)).tobytes())

    def silence(self, frames: int) -> Block:
        size = frames * self.channels * block_sample_bytes(self.format, self.bits)
        return Block(_zeros(size), _hash_of_zeros(size), silent=True)

    def one_channel(self, index: int, block: Block) -> Block:
        """That channel of an encoded block, as a block for `mono`."""
        sample = np.dtype((np.void, block_sample_bytes(self.format, self.bits)))
        samples = np.frombuffer(block.data, sample)[index :: self.channels]
        if block.silent or not (data := samples.copy().view(np.uint8)).any():
            return self.mono.silence(len(samples))
        return hashed(data.data)

    def write(self, path: Path, blocks: Iterable[Block], frames: int, stamp: Stamp, put: Put = write_now) -> FileDigest:
        """Write `frames` of encoded blocks. Only WAV has room for the stamp, and only WAV goes through `put`."""
        if self.format != "WAV":
            return self._write_with_libsndfile(path, blocks)
        head, tail = wav_ends(
            stamp, frames=frames, sample_rate=self.sample_rate, channels=self.channels, bits=self.bits
        )
        parts = []

        def noted() -> Iterator[Block]:
            for block in chain([hashed(head)], blocks, [hashed(tail)]):
                if block.data:
                    parts.append(Part(len(block.data), block.sha256))
                    yield block

        put(path, noted())
        return digest_of(parts)

    def _write_with_libsndfile(self, path: Path, blocks: Iterable[Block]) -> FileDigest:
        try:
            subtype = f"PCM_{self.bits}"
            with soundfile.SoundFile(path, "w", self.sample_rate, self.channels, subtype, format=self.format) as file:
                for block in blocks:
                    file.buffer_write(bytes(block.data), "int32")
        except (soundfile.LibsndfileError, AssertionError) as error:  # soundfile asserts that a write was whole.
            raise OSError(0, f"writing {path.name} failed, perhaps for lack of space") from error
        return read_digest(path, [])


def _zeros(size: int) -> memoryview:
    return _ZEROS[:size] if size <= len(_ZEROS) else memoryview(bytes(size))


@lru_cache(4096)
def _hash_of_zeros(size: int) -> bytes:
    return hashed(_zeros(size)).sha256


@contextmanager
def reading_back(path: Path) -> Iterator[Reader]:
    """Reads spans of a written file through libsndfile, which shares no code with the WAV writer."""
    with soundfile.SoundFile(path) as file:

        def read(start: int, stop: int) -> Audio:
            if start >= file.frames:
                return np.zeros((0, file.channels), np.float32)
            file.seek(start)
            audio = np.empty((min(stop, file.frames) - start, file.channels), np.float32)
            return audio[: file.buffer_read_into(audio.data, "float32")]

        yield read
