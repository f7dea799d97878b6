"""An OpenTimelineIO timeline: audio tracks in whole frames, and a marker for each HIT on the timeline and its clip.

It is written as plain JSON, which takes a fifth of the time that the library's objects do.
"""

from pathlib import Path
from typing import Any

from pydantic_core import to_json

from ...schema.base import Json
from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ...timeline.clock import Clock
from ..session import Hit, Region, Session, SessionTrack

_MEDIA = "DEFAULT_MEDIA"


def write(session: Session, folder: DeliveryFolder) -> Path:
    clock = session.clock
    about = {"format_version": 1, "fps": clock.rate.name if clock.rate else None, "sample_rate": clock.sample_rate}
    markers = [_marker(hit, 0, clock) for hit in session.hits]
    tracks = [_track(track, clock) for track in session.tracks]
    timeline = _named(
        "Timeline.1",
        one_line(session.name),
        {"hitpoint": about},
        global_start_time=_time(clock.start_frame, float(clock.fps)),
        tracks=_item("Stack.1", "tracks", {}, markers=markers, children=tracks),
    )
    return folder.write_text(session.name, ".otio", to_json(timeline, indent=1).decode())


def _track(track: SessionTrack, clock: Clock) -> Json:
    children = []
    end = 0
    for region in track.regions:
        if gap := region.frames.start - end:
            children.append(_item("Gap.1", "", {}, source_range=_span(0, gap, clock)))
        children.append(_clip(region, clock))
        end = region.frames.stop
    red, green, blue = (part / 255 for part in track.colour)
    colour = {"OTIO_SCHEMA": "Color.1", "r": red, "g": green, "b": blue, "a": 1.0, "name": ""}
    about = {"hitpoint": {"group": track.group}}
    return _item("Track.1", one_line(track.name), about, color=colour, children=children, kind="Audio")


def _clip(region: Region, clock: Clock) -> Json:
    whole = _span(clock.start_frame + region.frames.start, len(region.frames), clock)
    path = region.slot.final
    media = _named(
        "ExternalReference.1", "", {}, available_range=whole, available_image_bounds=None, target_url=path.as_uri()
    )
    return _item(
        "Clip.2",
        path.name,
        {"cmx_3600": {"reel": region.reel}},
        source_range=whole,
        markers=[_marker(region.hit, clock.start_frame, clock)] if region.hit else [],
        media_references={_MEDIA: media},
        active_media_reference_key=_MEDIA,
    )


def _marker(hit: Hit, first_frame: int, clock: Clock) -> Json:
    about = {"hitpoint": {"cue": hit.cue, "hit_sample": hit.sample}}
    place = _span(first_frame + clock.frame_at(hit.sample), 0, clock)
    return _named("Marker.2", one_line(hit.label), about, color="RED", marked_range=place, comment="")


def _item(schema: str, name: str, metadata: Json, **fields: Any) -> Json:
    plain = _named(schema, name, metadata, source_range=None, effects=[], markers=[], enabled=True, color=None)
    return plain | fields


def _named(schema: str, name: str, metadata: Json, **fields: Any) -> Json:
    return {"OTIO_SCHEMA": schema, "metadata": metadata, "name": name, **fields}


def _span(start: int, frames: int, clock: Clock) -> Json:
    fps = float(clock.fps)
    return {"OTIO_SCHEMA": "TimeRange.1", "duration": _time(frames, fps), "start_time": _time(start, fps)}


def _time(frames: int, fps: float) -> Json:
    return {"OTIO_SCHEMA": "RationalTime.1", "rate": fps, "value": float(frames)}
