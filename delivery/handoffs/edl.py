"""CMX3600 lists with an event for each clip, in record order.

A list's `A` and `A2` are a source's channels and not tracks, so every event has both, as `AA`. An editing program lets
a later event overwrite an earlier one, so each track also gets a list of its own, in which none overlap.
"""

from pathlib import Path

from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ...timeline.edl import event_line, header_lines
from ..session import Session, SessionTrack

_FOLDER = "EDLs"


def write(session: Session, folder: DeliveryFolder) -> Path:
    return folder.write_text(session.name, ".edl", _list(session.name, session.tracks, session))


def write_by_track(session: Session, folder: DeliveryFolder) -> dict[str, str]:
    """The lists' paths by track; none if one list holds the only track."""
    paths = {}
    for track in session.tracks if session.tracks[1:] else ():
        slot = folder.claim(track.name, ".edl", inside=_FOLDER)
        slot.staged.write_bytes(_list(f"{track.name} - {session.name}", [track], session).encode())
        paths[track.name] = str(slot.final)
    return paths


def _list(title: str, tracks: list[SessionTrack], session: Session) -> str:
    clock = session.clock
    assert clock.rate
    lines = header_lines(title, clock.rate)
    events = [(track, region) for track in tracks for region in track.regions]
    for number, (track, region) in enumerate(sorted(events, key=lambda event: event[1].frames.start), 1):
        times = (clock.start_frame + region.frames.start, clock.start_frame + region.frames.stop)
        lines.append(event_line(number, region.reel, "AA", clock.rate, times * 2))
        lines.append(f"* FROM CLIP NAME: {one_line(region.slot.final.name)}")
        lines.append(f"* COMMENT: ON TRACK {one_line(track.name)}")
        if hit := region.hit:
            lines.append(f"* LOC: {clock.timecode(hit.sample)} RED     {one_line(hit.label)}")
        lines.append("")
    return "\r\n".join(lines)
