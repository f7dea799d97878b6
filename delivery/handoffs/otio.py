"""An OpenTimelineIO timeline: audio tracks in whole frames, and a marker for each HIT on the timeline and its clip."""

from pathlib import Path
from typing import Any

import opentimelineio

from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ..session import Hit, Session

otio: Any = opentimelineio
"""Its classes are compiled and have no type stubs."""


def write(session: Session, folder: DeliveryFolder) -> Path:
    clock = session.clock
    fps = float(clock.fps)

    def span(start: int, frames: int) -> Any:
        time = otio.opentime.RationalTime
        return otio.opentime.TimeRange(time(start, fps), time(frames, fps))

    def marker(hit: Hit) -> Any:
        metadata = {"hitpoint": {"cue": hit.cue, "hit_sample": hit.sample}}
        return otio.schema.Marker(one_line(hit.label), span(clock.frame_at(hit.sample), 0), "RED", metadata)

    about = {"format_version": 1, "fps": clock.rate.name if clock.rate else None, "sample_rate": clock.sample_rate}
    timeline = otio.schema.Timeline(
        one_line(session.name), global_start_time=span(clock.start_frame, 0).start_time, metadata={"hitpoint": about}
    )
    markers = {hit: marker(hit) for hit in session.hits}
    timeline.tracks.markers.extend(markers.values())
    for lane in session.tracks:
        track = otio.schema.Track(one_line(lane.name), kind=otio.schema.TrackKind.Audio)
        track.color = otio.core.Color(*(part / 255 for part in lane.colour))
        track.metadata["hitpoint"] = {"group": lane.group}
        end = 0
        for region in lane.regions:
            if gap := region.frames.start - end:
                track.append(otio.schema.Gap(source_range=span(0, gap)))
            whole = span(clock.start_frame + region.frames.start, len(region.frames))
            reference = otio.schema.ExternalReference(region.slot.final.as_uri(), whole)
            clip = otio.schema.Clip(region.slot.final.name, reference, whole, {"cmx_3600": {"reel": region.reel}})
            if region.hit:
                on_clip = markers[region.hit].clone()
                on_clip.marked_range = span(clock.start_frame + clock.frame_at(region.hit.sample), 0)
                clip.markers.append(on_clip)
            track.append(clip)
            end = region.frames.stop
        timeline.tracks.append(track)
    return folder.write_text(session.name, ".otio", otio.core.serialize_json_to_string(timeline, indent=1))
