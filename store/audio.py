"""Float32 audio, frames by channels, stored as NumPy files under its SHA-256."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from ..dsp.audio import SAMPLE_BYTES, Audio
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.output import STEREO
from .atomic import replacing
from .database import transaction
from .unchanged import while_unchanged

_HEADER_BYTES = 128
_CHANNELS = re.compile(rb"'shape': \(\d+, ([1-9]\d{0,3})\)")


class CacheDamaged(HitpointError):
    """What is lost can be made again."""


def is_cache_loss(error: BaseException | None) -> bool:
    """Whether an error, or one that led to it, is about something that has gone from the cache."""
    if error is None:
        return False
    if isinstance(error, FileNotFoundError | FileExistsError):  # `mkdir` gives either, if its folder goes meanwhile.
        return Path(str(error.filename)).is_relative_to(Home.current().cache)
    return isinstance(error, CacheDamaged) or is_cache_loss(error.__cause__ or error.__context__)


@dataclass(frozen=True)
class AudioStore:
    folder: Path
    durable: bool

    def put(self, audio: Audio) -> str:
        """Stores the audio, and gives the digest that names it."""
        audio = np.ascontiguousarray(audio, "<f4")
        if audio.ndim != 2 or not audio.shape[1]:
            raise ValueError(f"Audio is frames by channels, and this has the shape {audio.shape}.")
        if self.durable:
            with transaction():  # The database comes first, so audio without one always means that it was lost.
                pass
        digest = _digest(audio)
        try:
            with replacing(self.path(digest), durable=self.durable) as file:
                np.save(file, audio)
        except FileNotFoundError as error:  # Its folder was removed meanwhile.
            raise self.damaged(digest) from error
        return digest

    def path(self, digest: str) -> Path:
        return self.folder.joinpath(digest[:2], f"{digest}.npy")

    def holds(self, digest: str, frames: int) -> bool:
        """Whether the file is there and is what its name says."""
        return _intact_frames(self.path(digest)) == frames

    def still_holds(self, digest: str, checksum: str) -> bool:
        """Like `holds`, and several times faster, for one who has seen the audio. `read` checks nothing."""
        return _checksum_of_file(self.path(digest)) == checksum

    def load(self, digest: str) -> Audio:
        """All of it, checked against its digest."""
        if (audio := _checked(self.path(digest))) is None:
            raise self.damaged(digest)
        return audio

    def read(self, digest: str, start: int, stop: int) -> Audio:
        """The frames `[start, stop)`. They are read and not mapped, so they never pile up in memory."""
        try:
            with open(f"{self.folder}/{digest[:2]}/{digest}.npy", "rb", 0) as file:  # noqa: PTH123 (the hottest path)
                channels = _channels(file.read(_HEADER_BYTES))
                audio = np.empty((stop - start, channels), "<f4")
                file.seek(_HEADER_BYTES + start * channels * SAMPLE_BYTES)
                if file.readinto(audio.data) == audio.nbytes:
                    return audio
        except OSError as error:
            raise self.damaged(digest) from error
        raise self.damaged(digest)

    def damaged(self, digest: str) -> HitpointError:
        message = f"{self.path(digest)} is missing or damaged."
        if self.durable:
            return HitpointError("damaged_audio", message, hint="Restore the file from a backup of the home folder.")
        return CacheDamaged("damaged_audio", message, hint="Run the job again.")


def take_audio() -> AudioStore:
    return AudioStore(Home.current().take_audio, durable=True)


def cached_audio() -> AudioStore:
    return AudioStore(Home.current().cached_audio, durable=False)


def audio_in(content: bytes, digest: str) -> Audio | None:
    """The audio of a stored file's bytes, if it has this digest and every sample is a number."""
    try:
        audio = np.frombuffer(content, "<f4", offset=_HEADER_BYTES).reshape(-1, _channels(content[:_HEADER_BYTES]))
    except ValueError:
        return None
    return audio if _digest(audio) == digest and np.isfinite(audio).all() else None


def checksum(audio: Audio) -> str:
    """A quick sum of the samples and the number of channels."""
    total = xxhash.xxh3_128(_channel_mark(audio))
    total.update(np.ascontiguousarray(audio, "<f4").data)
    return total.hexdigest()


@while_unchanged
def _checksum_of_file(path: Path) -> str | None:
    return None if (audio := _read(path)) is None else checksum(audio)


@while_unchanged
def _intact_frames(path: Path) -> int | None:
    return None if (audio := _checked(path)) is None else len(audio)


def _checked(path: Path) -> Audio | None:
    audio = _read(path)
    return audio if audio is not None and _digest(audio) == path.stem else None


def _read(path: Path) -> Audio | None:
    """Only the number of channels is taken from the header, as in `read`, so the digest covers all that is used."""
    try:
        with path.open("rb", 0) as file:
            channels = _channels(file.read(_HEADER_BYTES))
            return np.fromfile(file, "<f4").reshape(-1, channels)
    except (OSError, ValueError):
        return None


def _channels(header: bytes) -> int:
    """A damaged header is taken for a stereo one, which the digest then confirms or refutes."""
    found = _CHANNELS.search(header)
    return int(found[1]) if found else STEREO


def _digest(audio: Audio) -> str:
    digest = hashlib.sha256(_channel_mark(audio))
    digest.update(np.ascontiguousarray(audio).data)
    return digest.hexdigest()


def _channel_mark(audio: Audio) -> bytes:
    """Keeps the same numbers in another shape apart. Stereo has none: its digests are part of the store's format."""
    return b"" if audio.shape[1] == STEREO else b"%4d channels" % audio.shape[1]
