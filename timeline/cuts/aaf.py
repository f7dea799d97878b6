"""AAF, by the stock adapter. It loses the drop flag and misplaces some markers, so those are read here."""

from fractions import Fraction
from math import ceil
from pathlib import Path
from typing import Any

import aaf2
import opentimelineio as otio
from otio_aaf_adapter.adapters.advanced_authoring_format import read_from_file

from ..cut import Cut
from . import build
from .common import rate_of, refusal
from .flatten import exact_rate, flatten
from .otio_json import main_timeline, own_rate

_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")


def read_aaf(path: Path) -> Cut:
    with path.open("rb") as file:
        if file.read(len(_SIGNATURE)) != _SIGNATURE:
            raise refusal("It is not an AAF file.")
    timeline, notes = main_timeline(read_from_file(str(path), attach_markers=False))
    for item in (timeline.tracks, *timeline.find_children()):
        if isinstance(item, otio.core.Item):
            _mend_speed(item)
            if not isinstance(item, otio.schema.Clip):
                del item.markers[:]
    with aaf2.open(str(path)) as container:
        content: Any = container.content
        wanted = timeline.metadata.get("AAF", {}).get("MobID")
        slots = [slot for mob in content.mobs if str(mob.mob_id) == wanted for slot in mob.slots]
        slots.sort(key=lambda slot: slot["PhysicalTrackNumber"].value != 1)
        timeline.tracks.markers.extend(marker for slot in slots for marker in _markers(slot))
        clocks = [part for slot in slots for part in _parts(slot) if isinstance(part, aaf2.components.Timecode)]
        drop = bool(clocks and clocks[0].drop)
        pictures = [Fraction(slot.edit_rate) for slot in slots if slot.media_kind in ("Picture", "LegacyPicture")]
    fps = pictures[0] if pictures else exact_rate(own_rate(timeline) or 0.0)
    return flatten(timeline, rate_of(fps, drop=drop), notes)


def _parts(slot: Any) -> list[Any]:
    return list(getattr(slot.segment, "components", [slot.segment]))


def _markers(slot: Any) -> list[Any]:
    markers = []
    for part in (part for part in _parts(slot) if isinstance(part, aaf2.components.CommentMarker)):
        values = {field.name: field for field in part.properties()}
        at = values["Position"].value / exact_rate(float(slot.edit_rate))
        name = values["Comment"].value if "Comment" in values else ""
        markers.append(otio.schema.Marker(name, build.span(at, Fraction(0))))
    return markers


def _mend_speed(item: Any) -> None:
    """Give a ramp its mean speed, and start a reversed clip, which AAF names by its lowest frame, at its highest."""
    speed = 1.0
    for effect in list(item.effects):
        if isinstance(effect, otio.schema.LinearTimeWarp):
            speed *= effect.time_scalar
        elif isinstance(effect, otio.schema.TimeEffect):
            offsets = effect.metadata.get("AAF", {}).get("Parameters", {}).get("PARAM_SPEED_OFFSET_MAP_U", {})
            points = list(offsets.get("keyframe_values", ()))
            if len(points) > 1 and points[-1][0] != points[0][0]:
                mean = (points[-1][1] - points[0][1]) / (points[-1][0] - points[0][0])
                item.effects.append(otio.schema.LinearTimeWarp(time_scalar=mean))
                speed *= mean
    if speed < 0 and (span := item.source_range) is not None:
        reach = otio.opentime.RationalTime(ceil(round(-speed * span.duration.value, 6)) - 1, span.duration.rate)
        item.source_range = otio.opentime.TimeRange(span.start_time + reach, span.duration)
