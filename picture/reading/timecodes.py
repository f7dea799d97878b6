"""The time of day at which a movie or a guide track starts."""

import re
from fractions import Fraction
from math import floor
from pathlib import Path
from typing import NamedTuple

from av.container import InputContainer
from av.stream import Stream

from ...schema.errors import HitpointError
from ...schema.text import quoted
from ...store.formats.container import MOVIE_FORMATS, format_of, open_container
from ...timeline.timecode import RATES, FrameRate
from .picture_track import PictureTrack

_LABEL = re.compile(r"([0-9]{1,3})[:;]([0-9]{2})[:;]([0-9]{2})([:;.])([0-9]{2,3})")
_COUNTER_BYTES = 4
_ROUNDING_FRAMES = Fraction(1, 20)
"""An edit list may give a start to the nearest millisecond."""
_LONGEST_DAY_S = 86_400 * Fraction(1001, 1000)


class Start(NamedTuple):
    rate: FrameRate | None
    stamp_s: Fraction | None
    notes: tuple[str, ...] = ()


def start_of_picture(path: Path, container: InputContainer, track: PictureTrack) -> Start:
    """Its rate is the picture's, with the timecode's drop flag."""
    timecode_track = next((stream for stream in container.streams.data if _label(stream)), None)
    label = _label(container.streams[track.stream]) or (timecode_track and _label(timecode_track)) or _label(container)
    if not label:
        return Start(track.rate, None)
    if not (found := _frame_of(label, track.rate, _counter(path, container, timecode_track))):
        note = f"{path.name} has the timecode {quoted(label)}, which does not exist at {track.rate.name} fps."
        return Start(track.rate, None, (f"{note} It was not used.",))
    rate, frame = found
    late = 0
    if timecode_track and len(timecode_track.index_entries):
        begins_s = _begins_s(path, timecode_track)
        late = floor((track.origin_s - track.lead_s - begins_s) * rate.fps + _ROUNDING_FRAMES)
    frame = (frame + late) % rate.frames_per_day
    note = f"{path.name} has timecode from {label} on, but its picture starts at {rate.label(frame)}."
    return Start(rate, frame / rate.fps, (note,) if late else ())


def start_of_sound(path: Path, container: InputContainer) -> Start:
    """A BWF stamp of 0 is what a program writes when it knows none."""
    reference = container.metadata.get("time_reference", "") if format_of(container) in ("wav", "w64") else ""
    if reference.isdecimal() and int(reference):
        stamp_s = Fraction(int(reference), container.streams.audio[0].sample_rate)
        if stamp_s < _LONGEST_DAY_S:
            return Start(None, stamp_s)
        return Start(None, None, (f"{path.name} has a BWF stamp past the end of the day. It was not used.",))
    if label := next(filter(None, map(_label, (container, *container.streams))), None):
        return Start(None, None, (f"{path.name} has no picture, so its timecode, {quoted(label)}, was not used.",))
    return Start(None, None)


def _label(owner: InputContainer | Stream) -> str | None:
    return next((text.strip() for key, text in owner.metadata.items() if key.lower() == "timecode"), None)


def _begins_s(path: Path, timecode_track: Stream) -> Fraction:
    """When the track's label holds. An edit may put that before the movie, which FFmpeg's own index does not show."""
    first = timecode_track.index_entries[0]
    with open_container(path, MOVIE_FORMATS, advanced_editlist="0") as unedited:
        entries = unedited.streams[timecode_track.index].index_entries
        stamp = next((entry.timestamp for entry in entries if entry.pos == first.pos), first.timestamp)
    return stamp * (timecode_track.time_base or Fraction(0))


def _counter(path: Path, container: InputContainer, timecode_track: Stream | None) -> int | None:
    """A QuickTime timecode track holds a number of frames, at a rate of its own."""
    if format_of(container) != "mov" or not timecode_track or not len(timecode_track.index_entries):
        return None
    with path.open("rb") as file:
        file.seek(timecode_track.index_entries[0].pos)
        return int.from_bytes(file.read(_COUNTER_BYTES))


def _frame_of(label: str, picture_rate: FrameRate, counter: int | None) -> tuple[FrameRate, int] | None:
    """A picture at 50 or 59.94 fps may have timecode that counts pairs of frames."""
    if not (parts := _LABEL.fullmatch(label)):
        return None
    hours, minutes, seconds, mark, frames = parts.groups()
    kinds = [rate for rate in RATES.values() if bool(rate.dropped) == (mark != ":")]
    clock = f"{int(hours) % 24:02}:{minutes}:{seconds}"
    try:
        rate = next(rate for rate in kinds if rate.fps == picture_rate.fps)
        frame = int(frames)
        half = next((half for half in kinds if 2 * half.fps == rate.fps and frame < half.base), None)
        if half and counter and half.frame(f"{clock}:{frame:02}") == counter and clock != "00:00:00":
            return rate, 2 * counter
        return rate, rate.frame(f"{clock}:{frame:02}")
    except (StopIteration, HitpointError):
        return None
