"""The hand-offs: the files that carry a delivery into a DAW or an editing program. A format is a row here."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from . import limits


@dataclass(frozen=True)
class Embedding:
    """The cost of a file that holds the delivery's audio: its clips, its stems, or else its track."""

    limit_bytes: int | None
    fixed_bytes: int
    bytes_per_mono_clip: int
    bytes_per_audio_byte: float
    seconds_per_gb: float
    seconds_per_cue: float


@dataclass(frozen=True)
class Handoff:
    name: str
    """What a sheet's `markers` asks for, and the key in the result's `files`."""
    label: str
    writer: str | None
    """A module of `delivery/handoffs/`. None for what goes inside the audio files, and for the movies."""
    always: bool = False
    needs_fps: bool = False
    needs_wav: bool = False
    needs_clips: bool = False
    only_markers: bool = False
    """It goes with the full track, so it has every cue in a delivery of changes too."""
    needs_picture: bool = False
    """It is a movie, which `delivery/movies.py` writes."""
    bit_depths: tuple[str, ...] = ("16", "24", "32f")
    embeds: Embedding | None = None


MOVIE = "movie"
REVIEW_MOVIE = "review_movie"
# The container adds a dictionary, each cue's objects, and 4 bytes for each sector of 4,096.
_AAF = Embedding(limits.AAF_BYTES, 500_000, 16_000, 1.001, seconds_per_gb=4.0, seconds_per_cue=0.001)
_LINKED_AAF = replace(_AAF, limit_bytes=None)
_ROWS = (
    Handoff("otio", "OTIO", "otio", always=True),
    Handoff("edl", "EDL", "edl", needs_fps=True, needs_wav=True, needs_clips=True),
    Handoff("resolve_markers", "Markers", "resolve_markers", needs_fps=True, only_markers=True),
    Handoff("wav_cues", "WAV cue points", None, needs_wav=True),
    Handoff("aaf", "AAF", "aaf", needs_fps=True, bit_depths=("16", "24"), embeds=_AAF),
    Handoff("aaf_linked", "Linked AAF", "aaf.linked", needs_fps=True, bit_depths=("16", "24"), embeds=_LINKED_AAF),
    Handoff("reaper", "Reaper", "reaper"),
    Handoff("midi", "MIDI", "midi", only_markers=True),
    Handoff(MOVIE, "Movie", None, needs_fps=True, needs_picture=True),
    Handoff(REVIEW_MOVIE, "Review movie", None, needs_fps=True, needs_picture=True),
)
HANDOFFS = {row.name: row for row in _ROWS}
HandoffName: Any = Literal[tuple(row.name for row in _ROWS if not row.always)]
