"""CMX3600 lists from an OpenTimelineIO timeline.

The stock adapter refuses a timeline with no picture, drops a second audio track, ignores the start timecode and
takes 29.97 for drop frame, so it cannot write these.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from ..schema.text import ascii_only, one_line
from .otio_timeline import otio
from .timecode import RATES, FrameRate


def reel_name(cue_id: str, content: str, taken: set[str]) -> str:
    """Eight ASCII characters, added to `taken`: the end of the cue's id, then a hash of the clip's `content`.

    An NLE relinks by reel and timecode, so a clip that moved or changed must not keep its old reel.
    """
    prefix = re.sub(r"[^A-Z0-9]", "", ascii_only(cue_id).upper())[-4:] or "HP"
    hashes = (hashlib.sha256(f"{attempt} {content}".encode()).hexdigest().upper() for attempt in count())
    reel = next(name for digest in hashes if (name := f"{prefix}{digest}"[:8]) not in taken)
    taken.add(reel)
    return reel


def write_edl(timeline: Any) -> str:
    """One event for each clip, in record order, on the audio track that the clip has in the timeline."""
    rate = _rate(timeline)
    lines = _header(timeline.name, rate)
    events = sorted(_events(timeline), key=lambda event: event[:2])
    for number, (record, lane, clip) in enumerate(events, 1):
        source = _frames(clip.source_range.start_time)
        frames = _frames(clip.source_range.duration)
        channel = f"A{lane + 1}" if lane else "A"
        reel = clip.metadata["cmx_3600"]["reel"]
        lines.append(_event(number, reel, channel, rate, (source, source + frames, record, record + frames)))
        lines.append(f"* FROM CLIP NAME: {one_line(clip.name)}")
        markers = clip.markers
        for marker in map(markers.__getitem__, range(len(markers))):  # Its iterator ends by a slow C++ exception.
            at = record + _frames(marker.marked_range.start_time) - source
            lines.append(f"* LOC: {rate.label(at)} {marker.color:<7} {one_line(marker.name)}")
        lines.append("")
    return "\r\n".join(lines)


def write_resolve_markers(timeline: Any) -> str:
    """The timeline's markers as Resolve imports them. It keeps one marker a frame, so those that share one merge."""
    rate = _rate(timeline)
    names: dict[int, list[str]] = defaultdict(list)
    for marker in timeline.tracks.markers:
        frame = _frames(timeline.global_start_time) + _frames(marker.marked_range.start_time)
        names[frame].append(one_line(marker.name).replace("|", "/"))
    lines = _header(timeline.name, rate)
    for number, frame in enumerate(sorted(names), 1):
        lines.append(_event(number, "001", "V", rate, (frame, frame + 1) * 2))
        lines += [f" |C:ResolveColorRed |M:{' + '.join(names[frame])} |D:1", ""]
    return "\r\n".join(lines)


def write_change_edl(title: str, rate: FrameRate, stretches: Iterable[tuple[int, int, int]]) -> str:
    """Source times are the old cut's, and record times the new one's. A stretch is a new start, stop and shift."""
    lines = _header(title, rate)
    for number, (start, stop, shift) in enumerate(stretches, 1):
        lines.append(_event(number, "OLD", "B", rate, (start - shift, stop - shift, start, stop)))
    return "\r\n".join([*lines, ""])


def _events(timeline: Any) -> Iterator[tuple[int, int, Any]]:
    for lane, track in enumerate(timeline.tracks):
        record = _frames(timeline.global_start_time)
        for item in track:
            if isinstance(item, otio.schema.Clip):
                yield record, lane, item
            record += _frames(item.source_range.duration)


def _rate(timeline: Any) -> FrameRate:
    return RATES[timeline.metadata["hitpoint"]["fps"]]


def _frames(time: Any) -> int:
    return round(time.value)


def _header(title: str, rate: FrameRate) -> list[str]:
    return [f"TITLE: {one_line(title)[:70]}", f"FCM: {'DROP' if rate.dropped else 'NON-DROP'} FRAME", ""]


def _event(number: int, reel: str, channel: str, rate: FrameRate, frames: Iterable[int]) -> str:
    return f"{number:03}  {reel:<8} {channel:<5} C        {' '.join(map(rate.label, frames))}"
