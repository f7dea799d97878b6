"""Reads the user's own audio files. They are never changed."""

import hashlib
import os
import stat
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import soundfile

from ..dsp.audio import Audio
from ..schema import limits
from ..schema.errors import HitpointError
from ..schema.layouts import Layout
from ..schema.own_file import Flaw
from .formats import wholeness
from .formats.container import HEAD_BYTES, unreadable
from .formats.layouts import Fold
from .formats.sound_file import Bw64File, fold_of_file, read_span
from .formats.sound_track import WHOLE, SoundTrack, Span, may_hold_picture, read_sound_track, tags
from .unchanged import while_unchanged

_NEEDS = (
    "Use a WAV, AIFF, FLAC, CAF, M4A, OGG or MP3 file, or a movie, of "
    f"{limits.AUDIO_FILE_RATES[0] // 1000} to {limits.AUDIO_FILE_RATES[1] // 1000} kHz, "
    f"{limits.AUDIO_FILE_SECONDS[0]:g} to {limits.AUDIO_FILE_SECONDS[1]:g} s. "
    f"Only a movie may be over {limits.AUDIO_FILE_BYTES // 10**9} GB."
)
_LOUDEST = 1000.0
"""+60 dBFS. Float files may go over full scale, but numbers past this are not audio."""
UNREAD_FORMATS = {".ncw": "Kontakt", ".rx2": "REX", ".rex": "REX", ".wem": "Wwise"}
"""Sound files that neither libsndfile nor FFmpeg reads, by their usual endings."""


class Header(NamedTuple):
    seconds: float
    flaws: frozenset[Flaw]
    fold_down: str | None = None
    speakers: tuple[str, ...] = ()
    guessed_order: str | None = None
    """These three are as in `OwnFile`."""


def seconds(path: Path, span: tuple[float, float] = limits.AUDIO_FILE_SECONDS) -> float:
    """The length of a file that is within the limits. Where libsndfile reads it, only its header is read."""
    length = header(path).seconds
    if not span[0] <= length <= span[1]:
        hint = f"Use {span[0]:g} to {span[1]:g} s of it."
        raise HitpointError("unsupported_audio", f"{path} is {length:.3f} s long.", hint=hint)
    return length


def flaws(path: Path) -> frozenset[Flaw]:
    """What deserves a warning in a file that can be used."""
    return header(path).flaws


@while_unchanged
def header(path: Path) -> Header:
    if isinstance(file := _open(path, (0, 0)), SoundTrack):
        return _header(file.frames / file.sample_rate, file.flaws, file.fold)
    with file, path.open("rb") as raw:
        return _header(file.frames / file.samplerate, wholeness.flaws(raw, file.format), fold_of_file(path, file))


def _header(length_s: float, flaws: frozenset[Flaw], fold: Fold | None) -> Header:
    if not fold:
        return Header(length_s, flaws)
    told = f"The file's {len(fold.gains)} channels are folded down to stereo {fold.how}."
    return Header(length_s, flaws, told, fold.speakers, fold.guessed_order)


@while_unchanged
def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(path, error) from error


def decode(
    path: Path, expected_digest: str | None = None, span_s: Span = WHOLE, layout: Layout | None = None
) -> tuple[Audio, int]:
    """The audio, or a span of it, and its sample rate. It is mono or stereo, unless it has channels for `layout`."""
    track = sound_track(path, span_s, layout)
    if expected_digest and digest(path) != expected_digest:
        raise HitpointError("unsupported_audio", f"{path} changed while it was read.", hint="Run the job again.")
    return track.audio, track.sample_rate


def sound_track(path: Path, span_s: Span = WHOLE, layout: Layout | None = None) -> SoundTrack:
    file = _open(path, span_s, layout)
    track = file if isinstance(file, SoundTrack) else _read(path, file, span_s, layout)
    audio = track.audio
    if len(audio) + 1 < limits.AUDIO_FILE_SECONDS[0] * track.sample_rate:
        raise _unsupported(path, "is damaged (it holds less audio than its header says)")
    if not -_LOUDEST <= audio.min() <= audio.max() <= _LOUDEST:
        raise _unsupported(path, "holds samples that are infinite, not numbers, or over +60 dBFS")
    return track


def _read(path: Path, file: soundfile.SoundFile, span_s: Span, layout: Layout | None) -> SoundTrack:
    with file:
        fold = fold_of_file(path, file)
        fold = fold.into(layout) if fold else None
        try:
            audio = read_span(file, span_s, fold)
        except soundfile.LibsndfileError as error:
            raise _unsupported(path, f"is damaged ({error.error_string.rstrip('.')})") from error
        return SoundTrack(audio, file.samplerate, frozenset(), file.frames, file.channels, fold)


def _open(path: Path, span_s: Span, layout: Layout | None = None) -> soundfile.SoundFile | SoundTrack:
    """What only FFmpeg reads is decoded at once, and the span of it is kept."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise _unsupported(path, "is not a file")
        with path.open("rb") as raw:
            if may_hold_picture(raw.read(HEAD_BYTES)):
                return _decoded(path, span_s, layout)
            if status.st_size > limits.AUDIO_FILE_BYTES:
                raise _unsupported(path, f"is {status.st_size / 1e9:.2f} GB")
            return _open_whole(path, raw, span_s, layout)
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from error


def _open_whole(path: Path, raw: BinaryIO, span_s: Span, layout: Layout | None) -> soundfile.SoundFile | SoundTrack:
    if problem := wholeness.broken_container(raw):
        raise _unsupported(path, problem)
    raw.seek(0)
    source: Any = os.fsencode(path) if os.name == "posix" else path
    magic = raw.read(4)
    try:
        file = Bw64File(path) if magic == b"BW64" else soundfile.SoundFile(source)
    except (soundfile.LibsndfileError, TypeError) as error:
        if magic == b"fLaC" or path.suffix.lower() in UNREAD_FORMATS or tags(path) is None:
            raise _unsupported(path, _why_unread(path, magic)) from error
        return _decoded(path, span_s, layout)
    problem = _out_of_limits(file.frames, file.samplerate) or wholeness.broken_stream(raw, file)
    if problem:
        file.close()
        raise _unsupported(path, problem)
    return file


def _why_unread(path: Path, magic: bytes) -> str:
    if magic == b"fLaC":
        return "is cut short or damaged in its header"
    known = UNREAD_FORMATS.get(path.suffix.lower())
    return f"is {known}, which Hitpoint cannot read" if known else "is not audio in a known format"


def _decoded(path: Path, span_s: Span, layout: Layout | None) -> SoundTrack:
    track = read_sound_track(path, _NEEDS, span_s, layout)
    if problem := _out_of_limits(track.frames, track.sample_rate):
        raise _unsupported(path, problem)
    return track


def _out_of_limits(frames: int, sample_rate: int) -> str | None:
    length = frames / sample_rate
    if not frames:
        return "is empty or cut short"
    if not limits.AUDIO_FILE_RATES[0] <= sample_rate <= limits.AUDIO_FILE_RATES[1]:
        return f"has a sample rate of {sample_rate} Hz"
    if not limits.AUDIO_FILE_SECONDS[0] <= length <= limits.AUDIO_FILE_SECONDS[1]:
        return f"is {length:.3f} s long"
    return None


def _unsupported(path: Path, problem: str) -> HitpointError:
    return HitpointError("unsupported_audio", f"{path} {problem}.", hint=_NEEDS)


def _unreadable(path: Path, error: OSError | ValueError) -> HitpointError:
    return unreadable(path, error, "A relative path starts at the sheet's own folder.")
