"""Makes room for a sheet's 2-pop at the head of its track."""

from dataclasses import replace

from ..picture.mux.reference import Reference
from ..schema.cue_sheet import CueSheet
from ..schema.errors import Faults, HitpointError
from ..timeline.clock import Clock
from ..timeline.leader import pop_frame
from ..timeline.positions import Positions


def plan_pop(sheet: CueSheet, positions: Positions, faults: Faults) -> tuple[Clock, int | None]:
    """The track's clock, which starts early enough for the pop, and the pop's frame on it."""
    clock = positions.clock
    if sheet.output.two_pop is False:
        return clock, None
    positions.require_fps("`two_pop`")
    if clock.rate and positions.length:
        try:
            frame = pop_frame(clock, positions.length, sheet.output.two_pop)
            return clock.with_head(max(0, -frame)), max(0, frame)
        except HitpointError as error:
            faults.add("/output/two_pop", error.message, error.hint)
    return clock, None


def on_clock(reference: Reference, clock: Clock) -> Reference:
    """The picture keeps its timecode when the track gains a head."""
    return replace(reference, clock=clock, first_frame=reference.first_frame + clock.head_frames)
