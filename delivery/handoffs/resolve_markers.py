"""The HITs as Resolve imports markers. It keeps one marker a frame, so those that share one merge."""

from itertools import groupby
from pathlib import Path

from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ...timeline.edl import event_line, header_lines
from ..session import Session


def write(session: Session, folder: DeliveryFolder) -> Path:
    clock = session.clock
    assert clock.rate
    lines = header_lines(session.name, clock.rate)
    by_frame = groupby(session.hits, lambda hit: clock.start_frame + clock.frame_at(hit.sample))
    for number, (frame, hits) in enumerate(by_frame, 1):
        names = " + ".join(one_line(hit.label).replace("|", "/") for hit in hits)
        lines.append(event_line(number, "001", "V", clock.rate, (frame, frame + 1) * 2))
        lines += [f" |C:ResolveColorRed |M:{names} |D:1", ""]
    return folder.write_text(f"{session.name} markers", ".edl", "\r\n".join(lines))
