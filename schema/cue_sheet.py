"""The cue sheet. Rules that span fields are checked in `sheets/plan.py`, so that all faults come out together."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from . import limits
from .base import NUMERIC, Name, Request, SampleRate, spelt
from .clip_edit import ClipEdit
from .cue_layer import CueLayers
from .edge import Edge
from .edit import Edit
from .finish import Finish
from .groups import Group
from .handoffs import HandoffName
from .handover import AssetId
from .jobs import JobRequest
from .output import Output
from .pan import LfeSend, WrittenPan
from .repeat import Repeat
from .roles import Role
from .sound import SoundFields, Variation
from .tempo import TempoChanges
from .times import Count, Seconds, Timecode


def _standard_fps(text: str) -> str:
    """`24.0`, `23.98`, `29.97 DF` and `25 fps` as the names of the rates they mean."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:fps)? ?(?:(df)|ndf)?", text.lower())
    if not match:
        return text
    number = f"{float(match[1]):g}"
    return ("23.976" if number == "23.98" else number) + (match[2] or "")


Fps = Literal["23.976", "24", "25", "29.97", "29.97df", "30", "48", "50", "59.94", "59.94df", "60"]
FrameRate = Annotated[Fps | None, spelt(_standard_fps)]
_Frame = Annotated[int, Field(ge=-(10**12), le=10**12), NUMERIC]
TrackNames = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=200), spelt(str.strip)]], Field(max_length=100)
]
_LOWER = spelt(str.lower)
REASON_LENGTH = 600


class Timeline(Request):
    fps: Annotated[FrameRate, Role.CLOCK] = Field(
        None, description="Needed for timecodes, frames and EDLs. Ask; never guess."
    )
    start_timecode: Annotated[Timecode | None, Role.CLOCK] = Field(
        None, description="Of the first sample. Default: 00:00:00:00."
    )
    end_timecode: Annotated[Timecode | None, Role.LENGTH] = Field(
        None, description="Exclusive. Give this or one duration."
    )
    duration_seconds: Annotated[Seconds | None, Role.LENGTH] = None
    duration_frames: Annotated[Count | None, Role.LENGTH] = None
    duration_samples: Annotated[Count | None, Role.LENGTH] = None
    sample_rate: Annotated[SampleRate | None, Role.CLOCK] = Field(None, description="Hz. Default: the setting.")
    tail: Annotated[Literal["truncate", "extend"], _LOWER] = Field(
        "truncate", description="extend lets tails ring up to 30 s past the end."
    )
    tempo: Annotated[TempoChanges | None, Role.CLOCK] = Field(
        None, description="Tempo and meter changes, from bar 1. Needed for at_bar."
    )


class EdgeWas(Request):
    """The same as `Was`, for a cue's start or end."""

    cut: str = Field(max_length=40)
    frame: _Frame
    over: str = ""
    left_at: _Frame
    action: bool = False
    cue: str = Field("", max_length=64)
    """The cue that it named, until a conform had to give it a time of its own."""


class Was(Request):
    """What a conform leaves on a cue so that a later one can undo its loss. Record frames count from midnight."""

    cut: str = Field(max_length=40)
    """The digest of an earlier cut, in which the cue was at `frame`."""
    frame: _Frame
    over: str = ""
    """What the picture there was called. Two cuts that differ only in their footage have one digest."""
    left_at: _Frame
    disabled: bool = False
    """The conform switched the cue off."""
    left_out: bool = False
    """Somebody has agreed that it stays off for as long as its picture is out of the cut."""
    review: bool = False
    """Its place is a guess that nobody has accepted yet."""
    reason: str = Field("", max_length=REASON_LENGTH)
    """Why it is a guess."""
    action: bool = False
    """It came to a shot's first frame by chance, and goes on following its action."""
    clip: str = ""
    reel: str = ""
    file: str = ""
    movie: str = Field("", max_length=40)
    """The digest of the movie in which `source_frame` counts, if the cue was lost by comparing movies."""
    source_frame: _Frame | None = None
    source_last: _Frame | None = None
    after_cut: Count | None = None
    """For a cue that follows a cut. Its shot ran from `source_frame` to `source_last`."""
    starts: EdgeWas | None = None
    ends: EdgeWas | None = None
    only_length: bool = False
    """Its place is sure, and only its length is to be reviewed."""
    max_tail_s: Seconds | None = None
    """The cue's own, when its length came into doubt."""

    @model_validator(mode="before")
    @classmethod
    def _only_a_removed_cue_is_left_out(cls, was: Any) -> Any:
        if isinstance(was, dict) and was.get("left_out") and not was.get("disabled"):
            raise ValueError("only a cue that a conform removed can be left out; give any other `enabled: false`")
        return was


class CueDefaults(SoundFields):
    variations: Annotated[Annotated[int, Field(ge=1, le=2), NUMERIC] | None, Role.MAKING] = Field(
        None, description="2 makes A and B."
    )
    pick: Annotated[Variation, spelt(str.upper), Role.MAKING] = Field("A", description="The one that is placed.")
    finish: Annotated[Finish, Role.SHARED, Role.TABLE] = Field(default_factory=lambda: Finish.model_validate({}))
    gain_db: Annotated[float, Field(ge=-60, le=12), NUMERIC, Role.UNHEARD] = 0.0
    group: Annotated[Name | None, Role.UNHEARD, Role.SHARED] = Field(
        None, description="Its stem and tracks. Default: by kind."
    )
    pan: Annotated[WrittenPan | None, Role.UNHEARD] = Field(None, description="Like -0.5, rear left, left to right.")
    lfe_db: Annotated[LfeSend, Role.UNHEARD] = Field(0.0, description="-60 is none.")
    offset_ms: Annotated[float, Field(ge=-1000, le=1000), NUMERIC, Role.UNHEARD] = Field(
        0.0, description="Added to the position."
    )
    sync: Annotated[Literal["hit", "start", "end"], _LOWER, Role.SHARED] = Field(
        "hit", description="What lands on the cue."
    )
    sync_at_s: Annotated[Seconds | None, Role.SHARED] = Field(
        None, description="Land this point of the sound, seconds from its start."
    )
    enabled: Annotated[bool, Role.UNHEARD, Role.FOLLOWED] = Field(
        True, description="false keeps the cue out of the audio."
    )
    anchor: Annotated[Literal["action", "cut", "fixed"] | None, _LOWER, Role.UNHEARD, Role.FOLLOWED] = Field(
        None, description="What it follows in a conform. Default: cut on a shot's first frame, else action."
    )
    from_pack: Annotated[str | None, Role.SHARED] = Field(None, max_length=64, description="Written by pack.")


class Cue(CueDefaults):
    id: str | None = Field(None, min_length=1, max_length=64, description="Keep it between cuts.")
    name: Annotated[str | None, Role.UNHEARD] = Field(None, max_length=200, description="Default: from its sound.")
    at_timecode: Annotated[Timecode | None, Role.POSITION] = Field(
        None, description="HH:MM:SS:FF on the timeline's clock. Give one at_ key."
    )
    at_seconds: Annotated[Seconds | None, Role.POSITION] = Field(None, description="Seconds from the track's start.")
    at_frame: Annotated[Count | None, Role.POSITION] = Field(None, description="Frames from the track's start.")
    at_samples: Annotated[Count | None, Role.POSITION] = Field(None, description="Samples from the track's start.")
    at_bar: Annotated[str | None, Role.POSITION] = Field(
        None, max_length=40, description="bar|beat|tick, like 5 or 5|3, by timeline.tempo."
    )
    take_id: Annotated[str | None, Role.SOURCE] = Field(None, max_length=64, description="Place this take.")
    sample_id: Annotated[str | None, Role.SOURCE, Role.FILE] = Field(
        None, max_length=64, description="Place this sample of the user's."
    )
    audio_path: Annotated[str | None, Role.SOURCE, Role.FILE, Role.PATH] = Field(
        None, min_length=1, max_length=4096, description="Place this sound file."
    )
    asset_id: Annotated[AssetId | None, Role.SOURCE, Role.FILE] = None
    same_as: Annotated[str | None, Role.SOURCE] = Field(
        None, max_length=64, description="Play the sound of the cue with this id."
    )
    edit: Annotated[Edit | None, Role.SHARED, Role.TABLE] = Field(None, description="For a file, sample or take.")
    starts: Annotated[Edge | None, Role.FOLLOWED] = Field(None, description="Silent before this. A riser is fitted.")
    ends: Annotated[Edge | None, Role.FOLLOWED] = Field(None, description="Silent from here. A drone holds to it.")
    repeat: Repeat | None = Field(None, description="A pattern of strokes. to_ is the last interval.")
    layers: Annotated[CueLayers | None, Role.SHARED] = Field(
        None,
        description="More sounds, each with a cue's source, gain_db, offset_ms, sync, edit and finish.",
    )
    clip: ClipEdit | None = Field(None, description="A mixer's edit; times from the HIT.")
    known_as: str | None = Field(None, max_length=210, description="Written by a reel. Send it back as it is.")
    was: Annotated[Was | None, Role.UNHEARD, Role.FOLLOWED] = Field(
        None, description="Written by a conform. Send it back as it is."
    )


class CueSheet(JobRequest):
    name: str = Field("Cue sheet", min_length=1, max_length=80, description="Names the folder and the track.")
    timeline: Timeline
    picture: Annotated[str | None, Role.PATH] = Field(
        None, min_length=1, max_length=4096, description="The movie that the sheet fits."
    )
    picture_id: AssetId | None = None
    defaults: Annotated[CueDefaults, Role.TABLE] = Field(
        default_factory=lambda: CueDefaults.model_validate({}), description="For every cue; its keys are as in cues."
    )
    cues: list[Cue] = Field(min_length=1, max_length=limits.CUES)
    groups: Annotated[dict[Name, Group], Role.TABLE] = Field(
        {}, max_length=limits.CUES, description="Like {Hits: {gain_db: -3}}."
    )
    output: Annotated[Output, Role.TABLE] = Field(default_factory=lambda: Output.model_validate({}))
    stems: Annotated[Literal["clips", "full_length", "none"], _LOWER] = "clips"
    markers: list[Annotated[HandoffName, _LOWER]] = Field([], max_length=16)  # pyright: ignore[reportInvalidTypeForm]
    on_cue_error: Annotated[Literal["stop", "skip"], _LOWER] = Field("stop", description="skip delivers the rest.")
    destination: str | None = Field(None, max_length=400, description="1 to 3 folder names in the exports folder.")
    since: Annotated[str | None, Role.PATH] = Field(
        None, min_length=1, max_length=4096, description="A delivery's folder: write only what differs."
    )
    changes: bool = Field(False, description="Likewise, since the last delivery.")
    keep_gain: bool = Field(False, description="Of the last delivery. Use it after a conform.")
    dry_run: bool = Field(False, description="Only check the sheet and estimate the work.")

    @property
    def keeps_gain(self) -> bool:
        return bool(self.since) or self.changes or self.keep_gain


class Render(CueSheet):
    """The tool's arguments: a sheet, or a stored reel with any of the keys that say how it is delivered."""

    timeline: Timeline | None = None  # pyright: ignore[reportIncompatibleVariableOverride]
    cues: list[Cue] = Field([], max_length=limits.CUES)
    reel: Name | None = Field(None, description="A stored reel, in place of timeline and cues.")
    base_version: Count | None = Field(None, description="Refuse a reel that is past it.")


POSITIONS = Role.POSITION.keys(Cue)
LENGTHS = Role.LENGTH.keys(Timeline)
EDGES = ("starts", "ends")
SOURCES = Role.SOURCE.keys(Cue)
PICTURES = ("picture", "picture_id")
"""Two ways to name one movie: setting either clears the other."""
FILE_KEYS = Role.FILE.keys(Cue)
MAKING = (*SoundFields.model_fields, *Role.MAKING.keys(Cue))
GIVEN_SOUNDS = tuple(key for key in SOURCES if key not in MAKING)
"""The sources that name a sound, and do not describe one."""
