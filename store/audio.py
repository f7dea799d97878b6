"""Stereo float32 audio, stored as NumPy files under its SHA-256."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import xxhash

from ..dsp.audio import Audio
from ..schema.errors import HitpointError
from ..schema.home import Home
from .atomic import replacing
from .unchanged import while_unchanged

_HEADER_BYTES = 128
_FRAME_BYTES = 8


class CacheDamaged(HitpointError):
    """What is lost can be made again."""


@dataclass(frozen=True)
class AudioStore:
    folder: Path
    durable: bool

    def put(self, audio: Audio) -> str:
        audio = np.ascontiguousarray(audio, "<f4")
        digest = _digest(audio)
        try:
            with replacing(self.path(digest), durable=self.durable) as file:
                np.save(file, audio)
        except FileNotFoundError as error:  # Its folder was removed meanwhile.
            raise self.damaged(digest) from error
        return digest

    def path(self, digest: str) -> Path:
        return _path(self.folder, digest)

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
        audio = np.empty((stop - start, 2), "<f4")
        try:
            with open(f"{self.folder}/{digest[:2]}/{digest}.npy", "rb", 0) as file:  # noqa: PTH123 (the hottest path)
                file.seek(_HEADER_BYTES + start * _FRAME_BYTES)
                complete = file.readinto(audio.data) == audio.nbytes
        except OSError:
            complete = False
        if not complete:
            raise self.damaged(digest)
        return audio

    def damaged(self, digest: str) -> HitpointError:
        message = f"{self.path(digest)} is missing or damaged."
        if self.durable:
            return HitpointError("damaged_audio", message, hint="Restore the file from a backup of the home folder.")
        return CacheDamaged("damaged_audio", message, hint="Run the job again.")


def take_audio() -> AudioStore:
    return AudioStore(Home.current().take_audio, durable=True)


def cached_audio() -> AudioStore:
    return AudioStore(Home.current().cached_audio, durable=False)


def checksum(audio: Audio) -> str:
    return xxhash.xxh3_128_hexdigest(np.ascontiguousarray(audio, "<f4").data)


@lru_cache(4096)
def _path(folder: Path, digest: str) -> Path:
    return folder.joinpath(digest[:2], f"{digest}.npy")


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
    """The header is passed over, as `read` passes over it, so the digest covers all that is used."""
    try:
        return np.fromfile(path, "<f4", offset=_HEADER_BYTES).reshape(-1, 2)
    except (OSError, ValueError):
        return None


def _digest(audio: Audio) -> str:
    return hashlib.sha256(np.ascontiguousarray(audio).data).hexdigest()
