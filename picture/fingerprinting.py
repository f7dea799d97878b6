"""Reads a movie once, and makes its fingerprint."""

import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import av
import xxhash
from av.container import InputContainer

from ..store.code_version import code_version
from ..store.formats import mpeg
from ..store.formats.container import MOVIE_FORMATS, format_of, open_container, unreadable, unusable
from ..store.formats.matroska import first_damage
from ..store.progress import report
from .fingerprint import GUIDE_RATE, Fingerprint
from .fingerprint_file import Facts, Writer, blocks_of, mapped
from .movie import Movie, open_movie, sound_streams
from .reading.mixdown import Mixdown
from .reading.picture_track import PictureTrack
from .reading.pictures import shown, shown_from, video_of
from .reading.rates import varying_note
from .reading.thumbnails import Thumbnailer

CODE_VERSION = code_version(__name__)
_REPORT_EVERY_S = 0.1
_HASHED_BYTES = 1 << 20
_SHORTCUTS = {"h264": {"skip_loop_filter": "noref"}}
"""Block edges are left unsmoothed only in frames that no other is built on, so the error cannot grow."""
_SHORTFALL_S = Fraction(6, 100)
"""Encoders differ on whether an MP3's header counts two of its frames."""


def make_fingerprint(path: Path) -> Fingerprint:
    """It uses no home folder: the arrays are in a temporary file, which goes when they do."""
    movie = open_movie(path)
    with TemporaryFile() as file:
        write_fingerprint_of(movie, content_digest(path), file)
        return mapped(file)


def content_digest(path: Path) -> str:
    """Reads the whole file, with progress in megabytes."""
    digest = xxhash.xxh3_128()
    try:
        with path.open("rb") as file:
            progress = _Progress(f"Identifying {path.name}", path.stat().st_size // _HASHED_BYTES)
            for number, block in enumerate(iter(lambda: file.read(_HASHED_BYTES), b"")):
                progress.tell(number)
                digest.update(block)
    except OSError as error:
        raise unreadable(path, error) from error
    return digest.hexdigest()


def write_fingerprint_of(movie: Movie, digest: str, file: BinaryIO, scratch: Path | None = None) -> None:
    """In one pass, with progress in frames, or in seconds for a guide track. Working files go to `scratch`."""
    writer = Writer(file)
    track = movie.picture
    with open_container(movie.path, MOVIE_FORMATS) as container, TemporaryFile(dir=scratch) as mix:
        if format_of(container) == "matroska":
            _refuse_lost_blocks(movie.path)
        mixdown = Mixdown(movie.path, sound_streams(container), movie.origin_s, mix)
        mixdown.read_edited()
        if track:
            notes = _write_picture(movie.path, track, container, mixdown, writer, scratch)
            seconds = movie.seconds
            if movie.has_sound and not mixdown.heard_s:
                notes.append(f"{movie.path.name} has a sound track with nothing in it that can be decoded.")
        else:
            seconds, notes = _read_guide_track(movie, container, mixdown)
        guide_samples = round(seconds * GUIDE_RATE) if mixdown.heard_s else 0
        for block in mixdown.guide(guide_samples):
            writer.write(block.tobytes())
    facts = Facts(
        digest=digest,
        name=movie.path.stem,
        rate=movie.rate and movie.rate.name,
        stamp_s=None if movie.stamp_s is None else movie.stamp_s.as_integer_ratio(),
        aspect=float(track.orientation.aspect) if track else 0.0,
        notes=tuple(dict.fromkeys((*movie.notes, *notes))),
        frames=track.frames if track else 0,
        guide_samples=guide_samples,
        code_version=CODE_VERSION,
    )
    writer.finish(facts)


def _write_picture(
    path: Path, track: PictureTrack, container: InputContainer, mixdown: Mixdown, writer: Writer, scratch: Path | None
) -> list[str]:
    """Writes the luma and the chroma, feeds the sound to the mixdown on the way, and returns notes."""
    video = video_of(container, track)
    video.codec_context.options = dict(_SHORTCUTS.get(video.codec_context.name, {}))

    def packets() -> Iterator[av.Packet]:
        for packet in container.demux(video, *sound_streams(container)):
            if packet.stream is video:
                yield packet
            else:
                mixdown.feed(packet)

    thumbnailer = Thumbnailer(track.orientation)
    progress = _Progress(f"Reading {path.name}", track.frames)
    if track.edits:
        for _ in packets():  # Only the sound is taken from this pass.
            progress.tell(0)
    pictures = shown_from(path, track, 0) if track.edits else shown(path, track, packets())
    varies = False
    with TemporaryFile(dir=scratch) as chromas:
        for picture, start, stop in pictures:
            varies |= stop != start + 1
            luma, chroma = thumbnailer.of(picture)
            for frame in range(start, stop):
                progress.tell(frame)
                writer.write(luma)
                chromas.write(chroma)
        size = chromas.tell()
        chromas.seek(0)
        for block in blocks_of(chromas, size):
            writer.write(block)
    progress.finish()
    return [varying_note(path, track.rate)] if varies else []


def _read_guide_track(movie: Movie, container: InputContainer, mixdown: Mixdown) -> tuple[Fraction, list[str]]:
    """Feeds the sound to the mixdown, and returns its length and notes."""
    progress = _Progress(f"Reading {movie.path.name}", int(movie.seconds))
    for packet in container.demux(sound_streams(container)):
        mixdown.feed(packet)
        if progress.is_due:
            progress.tell(int(mixdown.end_s))
    progress.finish()
    kind = format_of(container)
    declares_length = kind in ("flac", "mxf")
    notes = []
    if kind == "mp3":
        with movie.path.open("rb") as file:
            stream = mpeg.read_stream(file)
        declares_length = bool(stream and stream.declared_samples)
        if not (stream and stream.gapless):
            notes.append(f"{movie.path.name} has no record of its encoder's delay, so it may be about 25 ms late.")
    if not mixdown.heard_s or (declares_length and mixdown.heard_s < movie.seconds - _SHORTFALL_S):
        held = f"{float(mixdown.heard_s):.1f} s of the {float(movie.seconds):.1f} s"
        raise unusable(movie.path, f"is cut short or damaged: it holds {held} that its header declares")
    # The last block of AAC is filled up, and the container says where the sound ends.
    return min(mixdown.end_s, movie.seconds) if kind == "mov" else mixdown.end_s, notes


def _refuse_lost_blocks(path: Path) -> None:
    """FFmpeg steps over damage in a Matroska file, which would then pass for dropped frames."""
    with path.open("rb") as file:
        if (place := first_damage(file)) is not None:
            raise unusable(path, f"is damaged about {place / path.stat().st_size:.0%} of the way through")


class _Progress:
    """Reports a few times a second, and stops there if the job is cancelled."""

    def __init__(self, stage: str, total: int) -> None:
        self._stage = stage
        self._total = total
        self._due = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def tell(self, done: int) -> None:
        if self.is_due:
            report(self._stage, min(max(done, 0), self._total), self._total)
            self._due = time.monotonic() + _REPORT_EVERY_S

    def finish(self) -> None:
        report(self._stage, self._total, self._total)
