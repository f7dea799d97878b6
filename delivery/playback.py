"""Audio that a browser cannot play as it is stored, presented as a WAV file that is never written."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..dsp.audio import SAMPLE_BYTES, Audio
from ..dsp.fold_down import fold_down
from ..schema.output import STEREO
from ..schema.samples import Picked
from ..schema.take import Take
from ..sounds.take_audio import load_mix
from ..store import user_files
from .waveforms import open_track

_HEADER_BYTES = 44
_BLOCK = 2**16


@dataclass(frozen=True)
class Wav:
    """In 32-bit floats."""

    rate: int
    frames: int
    channels: int
    read: Callable[[int, int], Audio]

    @property
    def frame_bytes(self) -> int:
        return SAMPLE_BYTES * self.channels

    @property
    def size(self) -> int:
        return _HEADER_BYTES + self.frames * self.frame_bytes

    def chunks(self, start: int, stop: int) -> Iterator[bytes]:
        """The bytes `[start, stop)` of the file."""
        shape = struct.pack(
            "<IHHIIHH", 16, 3, self.channels, self.rate, self.rate * self.frame_bytes, self.frame_bytes, 32
        )
        sizes = [struct.pack("<I", self.size - before) for before in (8, _HEADER_BYTES)]
        yield b"".join([b"RIFF", sizes[0], b"WAVEfmt ", shape, b"data", sizes[1]])[start:stop]
        start, stop = max(0, start - _HEADER_BYTES), stop - _HEADER_BYTES
        for frame in range(start // self.frame_bytes, -(-stop // self.frame_bytes), _BLOCK):
            block = self.read(frame, min(frame + _BLOCK, self.frames))
            at = frame * self.frame_bytes
            yield block.astype("<f4").tobytes()[max(0, start - at) : stop - at]


def take_wav(take: Take) -> Wav:
    mix = load_mix(take)
    return Wav(take.sample_rate, take.frames, mix.shape[1], lambda start, stop: mix[start:stop])


def sample_wav(sample: Picked) -> Wav:
    audio, rate = user_files.decode(sample.path)
    return Wav(rate, len(audio), audio.shape[1], lambda start, stop: audio[start:stop])


def file_wav(path: str, gain: float = 1) -> Wav:
    """A surround file is folded down."""

    def read(start: int, stop: int) -> Audio:
        with open_track(path) as file:
            file.seek(start)
            audio = file.read(stop - start, "float32", always_2d=True).astype("<f4", copy=False)
        return gain * (fold_down(audio) if audio.shape[1] > STEREO else audio)

    with open_track(path) as file:
        return Wav(file.samplerate, file.frames, min(file.channels, STEREO), read)
