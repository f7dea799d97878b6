"""OpenTimelineIO's own files."""

import json
from fractions import Fraction
from typing import Any

import opentimelineio as otio

from ..cut import Cut
from ..timecode import FrameRate
from . import build
from .common import MOST_DEPTH, chosen, rate_of, refusal, too_nested
from .cut_file import CutFile
from .flatten import children, exact_rate, flatten, seconds


def recognises(head: str) -> bool:
    return head.startswith(("{", "[")) and '"OTIO_SCHEMA"' in head


def read(file: CutFile) -> Cut:
    try:
        document = json.loads(file.text, object_hook=_readable)
    except json.JSONDecodeError as error:
        raise refusal(f"Line {error.lineno}: it is not valid JSON ({error.msg}).") from None
    _check_depth(document)
    try:
        found = otio.core.deserialize_json_from_string(json.dumps(document))
    except otio.exceptions.UnsupportedSchemaError:
        raise refusal("It is in a newer form of OpenTimelineIO than can be read.") from None
    timeline, notes = main_timeline(found)
    _mend_edl_import(timeline)
    return flatten(timeline, _rate(timeline, file.rate, notes), notes)


def main_timeline(read: Any) -> tuple[Any, list[str]]:
    """The timeline with the most clips, and a note if there were others."""
    if isinstance(read, otio.core.Composition):
        read = otio.schema.Timeline(read.name, [read])
    timelines = _timelines(read)
    if not timelines:
        raise refusal("It holds no sequence.")
    timeline = max(timelines, key=lambda each: len(each.find_clips()))
    return timeline, chosen(timeline.name, len(timelines))


def own_rate(timeline: Any) -> float | None:
    if timeline.global_start_time is not None and timeline.global_start_time.rate > 1:
        return timeline.global_start_time.rate
    items = (item for track in (*timeline.video_tracks(), timeline.tracks) for item in track.find_children())
    return next((i.source_range.duration.rate for i in items if getattr(i, "source_range", None) is not None), None)


def _timelines(read: Any) -> list[Any]:
    if isinstance(read, list | otio.schema.SerializableCollection):
        return [timeline for each in read for timeline in _timelines(each)]
    return [read] if isinstance(read, otio.schema.Timeline) else []


def _readable(node: dict[str, Any]) -> dict[str, Any]:
    schema = str(node.get("OTIO_SCHEMA"))
    if schema.startswith("SerializableObjectRef"):
        raise too_nested()
    if schema == "Marker.3":
        # It differs from the version before only in how it writes its colour.
        return node | {"OTIO_SCHEMA": "Marker.2", "color": "RED"}
    return node


def _check_depth(document: Any) -> None:
    """The library recurses in C++, where too deep a file ends the process."""
    level = [document]
    for _ in range(3 * MOST_DEPTH):
        inside = (node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list))
        level = [child for each in inside for child in each]
    if level:
        raise too_nested()


def _mend_edl_import(timeline: Any) -> None:
    """The stock EDL reader keeps a track's record start as a negative trim, and a locator at its record time."""
    tracks = [track for track in timeline.tracks if isinstance(track, otio.schema.Track)]
    leads = [-seconds(t.source_range.start_time) if t.source_range is not None else Fraction(0) for t in tracks]
    if (late := min(filter(None, leads), default=Fraction(0))) > 0:
        # A track that was added later has no such trim. It starts with the others if it would end before them.
        ends = (max((stop for _, _, stop in children(track)), default=0) for track in tracks)
        leads = [late if not lead and end < late else lead for lead, end in zip(leads, ends, strict=True)]
    first = max(min(leads, default=Fraction(0)), Fraction(0))
    origin = 0 if timeline.global_start_time is None else seconds(timeline.global_start_time)
    for track, lead in zip(tracks, leads, strict=True):
        for item, start, stop in children(track):
            for index, marker in reversed(list(enumerate(getattr(item, "markers", ())))):
                at = seconds(marker.marked_range.start_time) - origin - lead
                if "cmx_3600" in marker.metadata and start <= at < stop:
                    del item.markers[index]
                    marker.marked_range = build.span(at + lead - first, Fraction(0))
                    timeline.tracks.markers.append(marker)
    if first:
        fps = own_rate(timeline) or 1
        frames = round((origin + first) * exact_rate(fps))
        timeline.global_start_time = otio.opentime.RationalTime(frames, fps)
    for track, lead in zip(tracks, leads, strict=True):
        if lead > 0:
            track.source_range = None
            track.insert(0, otio.schema.Gap(source_range=build.span(Fraction(0), lead - first)))


def _rate(timeline: Any, given: FrameRate | None, notes: list[str]) -> FrameRate:
    """The format cannot say drop frame. The user's rate settles that, or else a start on a whole minute does."""
    fps = own_rate(timeline)
    if fps is None:
        if given is None:
            raise refusal("It names no frame rate.", "Give the rate of the sequence, like 23.976.", "/fps")
        return given
    plain = rate_of(exact_rate(fps))
    drop = rate_of(exact_rate(fps), drop=True)
    if given in (plain, drop) or plain == drop:
        return drop if given == drop else plain
    start = 0 if timeline.global_start_time is None else round(seconds(timeline.global_start_time) * plain.fps)
    rate = drop if start % (60 * plain.base) and drop.label(start).endswith(":00;00") else plain
    notes.append(f"The file does not say whether its timecode is drop frame. It is read as {rate.name}.")
    return rate
