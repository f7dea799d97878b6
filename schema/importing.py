"""`import_cues`: a cue sheet from a cut's markers, a marker list or a spotting spreadsheet."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Quoting, Request, spelt
from .cue_sheet import FrameRate, Timecode, TrackNames
from .handover import AssetId


class Import(Request):
    path: str | None = Field(None, min_length=1, max_length=4096, description="A cut, marker list or spreadsheet.")
    asset_id: AssetId | None = None
    fps: FrameRate = Field(None, description="Needed if the file names no frame rate. Ask; never guess.")
    points: Annotated[Literal["markers", "cuts"], spelt(str.lower)] = Field(
        "markers", description="Make a cue of each marker, or of each cut point."
    )
    ignore_tracks: TrackNames = Field([], description="Video tracks whose cuts do not count, like V3.")
    start_timecode: Timecode | None = Field(None, description="The track's start, if the file has none.")
    style: str | None = Field(None, max_length=100, description="For cues whose text describes no sound.")


class Imported(Quoting):
    sheet: dict[str, Any]
    notes: list[str]
