"""`analyse_music`: the key and the tempo of a piece of music."""

from typing import Literal

from pydantic import Field

from .base import Record
from .handover import AssetId, FileField
from .jobs import JobRequest
from .tool import Tool


class AnalyseMusic(JobRequest):
    path: str | None = Field(None, min_length=1, max_length=4096, description="An audio file, a movie or a MIDI file.")
    asset_id: AssetId | None = None


class Finding(Record):
    confidence: float
    """From 0 to 1: the strength of the weakest evidence. It is no probability."""
    review: bool
    """The confidence is under 0.5, so check it before you use it."""
    reason: str
    """Why it is to be reviewed."""


class KeyFinding(Finding):
    name: str
    """For a sheet's `key`, like `D minor`; or `D` alone, if no third is played."""
    runner_up: str
    tuning_cents: float | None
    """How far the music is over A = 440 Hz. None for a MIDI file."""


class TempoFinding(Finding):
    bpm: float
    """For a MIDI file, its first."""
    alternatives: list[float] = []  # noqa: RUF012
    """Half and double, which the audio cannot rule out; then the likeliest other tempo, if this is for review."""
    steady_s: tuple[float, float] | None = None
    """The part of the audio that has this pulse."""
    changes: int | None = None
    """How often a MIDI file changes its tempo or its meter."""


class BeatFinding(Finding):
    seconds: float
    """From the start of the file. It need not be the first beat of a bar."""


class Music(Record):
    type: Literal["music"] = "music"
    source: Literal["audio", "midi"]
    """For `midi`, name the file itself as `timeline.tempo`."""
    length_s: float
    key: KeyFinding | None
    """None if nothing has a pitch."""
    tempo: TempoFinding | None
    """None if nothing repeats."""
    first_beat: BeatFinding | None


ANALYSE_MUSIC = Tool(
    "analyse_music",
    AnalyseMusic,
    Music,
    "POST /music",
    "Find the key, tuning, tempo (bpm) and first beat of a music file, a movie or a MIDI file, for `defaults.key` and "
    "`timeline.tempo`. Tell the user of any that has `review`.",
    listed=False,
    files=(FileField("path", "asset_id", "document"),),
    check="sheets.music:music_file",
    label="sheets.music:job_label",
    title="Music",
)
