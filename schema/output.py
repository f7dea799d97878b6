"""How audio is written to a file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .base import FROM_TEXT, NUMERIC, Request, SampleRate, spelt
from .layouts import LAYOUTS, Layout
from .loudness_presets import PRESETS, preset_name

MP3_RATES = (44100, 48000)
STEREO = 2
"""The channels of every take."""
MOVIE_KEYS = {"guide", "guide_db"}
"""The keys of `Output` that leave the track and its clips as they are."""
NEW_SHEET_OUTPUT = {"handles_frames": 2, "trim_tails": True}
"""What the sheets that Hitpoint writes ask for, so that their clips survive a DAW."""


class Encoding(Request):
    bit_depth: Annotated[Literal["16", "24", "32f"], spelt(str.lower)] = Field("24", description="32f is WAV only.")
    ceiling_db: Annotated[float, Field(ge=-20, le=0), NUMERIC] = Field(-1, description="True peak, dBTP.")
    dither: bool | None = Field(None, description="Default: on at 16 bits, otherwise off.")

    @property
    def dithered(self) -> bool:
        return self.bit_depth != "32f" and (self.bit_depth == "16" if self.dither is None else self.dither)

    @property
    def bits(self) -> int:
        return int(self.bit_depth[:2])

    @property
    def channel_count(self) -> int:
        return STEREO

    @property
    def frame_bytes(self) -> int:
        return self.channel_count * self.bits // 8


class Output(Encoding):
    """For a track and its clips."""

    format: Annotated[Literal["WAV", "AIFF", "FLAC"], spelt(str.upper)] = "WAV"
    normalize: Annotated[Literal["ceiling", "none"], spelt(str.lower)] = "ceiling"
    loudness_lufs: Annotated[float, Field(ge=-60, le=-5), NUMERIC] | None = None
    preset: Annotated[Literal["ebu_r128", "atsc_a85", "streaming"] | None, spelt(preset_name)] = None
    channels: Annotated[Literal["stereo", "5.1", "7.1"], spelt(str.lower)] = "stereo"
    split_mono: bool = False
    group_stems: bool = False
    handles_frames: Annotated[int, Field(ge=0, le=240), NUMERIC] = 0
    trim_tails: bool = False
    two_pop: bool | Annotated[str, Field(max_length=40)] = Field(
        False, description="true, or its timecode.", union_mode="left_to_right"
    )
    guide: bool = Field(True, description="false leaves the picture's own sound out of the movie.")
    guide_db: Annotated[float, Field(ge=-60, le=12), NUMERIC] = Field(-6.0, description="That sound's gain.")

    @model_validator(mode="after")
    def _fill_from_preset(self) -> Self:
        """The keys stay unset, so a stored reel keeps only what was written, and follows a change of preset."""
        if self.preset:
            values = PRESETS[self.preset]._asdict()
            vars(self).update({key: value for key, value in values.items() if key not in self.model_fields_set})
        return self

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.channels]

    @property
    def channel_count(self) -> int:
        return len(self.layout.channels)


class SoundOutput(Encoding):
    """For a single sound."""

    format: Annotated[Literal["WAV", "AIFF", "FLAC", "MP3"], spelt(str.upper)] = "WAV"
    sample_rate: SampleRate | None = Field(None, description="The file's rate, Hz. Default: the session's.")
    bitrate: Annotated[
        Literal[96, 112, 128, 160, 192, 224, 256, 320], FROM_TEXT, spelt(lambda text: text.lower().rstrip("kbps "))
    ] = Field(320, description="MP3 only, kbit/s.")
