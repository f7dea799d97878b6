"""A CMX3600 list with an event for each clip, in record order, on the audio track that it has in the OTIO timeline."""

from pathlib import Path

from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ...timeline.edl import event_line, header_lines
from ..session import Session


def write(session: Session, folder: DeliveryFolder) -> Path:
    clock = session.clock
    assert clock.rate
    lines = header_lines(session.name, clock.rate)
    events = [(lane, region) for lane, track in enumerate(session.tracks) for region in track.regions]
    for number, (lane, region) in enumerate(sorted(events, key=lambda event: event[1].frames.start), 1):
        times = (clock.start_frame + region.frames.start, clock.start_frame + region.frames.stop)
        lines.append(event_line(number, region.reel, f"A{lane + 1}" if lane else "A", clock.rate, times * 2))
        lines.append(f"* FROM CLIP NAME: {one_line(region.slot.final.name)}")
        if hit := region.hit:
            lines.append(f"* LOC: {clock.timecode(hit.sample)} RED     {one_line(hit.label)}")
        lines.append("")
    return folder.write_text(session.name, ".edl", "\r\n".join(lines))
