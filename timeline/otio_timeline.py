"""The delivery as one OpenTimelineIO timeline, from which every interchange file is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import opentimelineio

from ..schema.text import one_line
from .clock import Clock
from .placement import lanes

otio: Any = opentimelineio
"""Its classes are compiled and have no type stubs."""


@dataclass(frozen=True)
class Hit:
    cue: str
    label: str
    sample: int


@dataclass(frozen=True)
class Media:
    """An audio file whose own timecode is its place on the timeline. Frames count from the track's start."""

    path: Path
    reel: str
    first_frame: int
    stop_frame: int
    hit: Hit | None = None


def build_timeline(name: str, clock: Clock, media: Sequence[Media], hits: Sequence[Hit]) -> Any:
    """Audio tracks with no overlaps, and a marker for each HIT on the timeline and on its clip."""
    fps = float(clock.fps)

    def span(start: int, frames: int) -> Any:
        time = otio.opentime.RationalTime
        return otio.opentime.TimeRange(time(start, fps), time(frames, fps))

    def marker(hit: Hit) -> Any:
        metadata = {"hitpoint": {"cue": hit.cue, "hit_sample": hit.sample}}
        return otio.schema.Marker(one_line(hit.label), span(clock.frame_at(hit.sample), 0), "RED", metadata)

    about = {"format_version": 1, "fps": clock.rate.name if clock.rate else None, "sample_rate": clock.sample_rate}
    timeline = otio.schema.Timeline(
        one_line(name), global_start_time=span(clock.start_frame, 0).start_time, metadata={"hitpoint": about}
    )
    markers = {hit: marker(hit) for hit in sorted(hits, key=lambda hit: hit.sample)}
    timeline.tracks.markers.extend(markers.values())
    media = sorted(media, key=lambda item: (item.first_frame, item.stop_frame))
    tracks = []
    ends = {}
    for item, lane in zip(media, lanes([(item.first_frame, item.stop_frame) for item in media]), strict=True):
        if lane not in ends:
            tracks.append(otio.schema.Track(f"A{lane + 1}", kind=otio.schema.TrackKind.Audio))
        track = tracks[lane]
        if gap := item.first_frame - ends.get(lane, 0):
            track.append(otio.schema.Gap(source_range=span(0, gap)))
        whole = span(clock.start_frame + item.first_frame, item.stop_frame - item.first_frame)
        reference = otio.schema.ExternalReference(item.path.as_uri(), whole)
        clip = otio.schema.Clip(item.path.name, reference, whole, {"cmx_3600": {"reel": item.reel}})
        if item.hit:
            on_clip = markers[item.hit].clone()
            on_clip.marked_range = span(clock.start_frame + clock.frame_at(item.hit.sample), 0)
            clip.markers.append(on_clip)
        track.append(clip)
        ends[lane] = item.stop_frame
    timeline.tracks.extend(tracks)
    return timeline


def write_otio(timeline: Any) -> str:
    return otio.core.serialize_json_to_string(timeline, indent=1)
