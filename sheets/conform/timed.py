"""A sheet's times as a conform counts them. Frames count from midnight."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from ...schema.base import Json
from ...schema.cue_sheet import EDGES, Cue, CueSheet
from ...schema.errors import Faults
from ...schema.validation import salvage_sheet
from ...timeline.clock import Clock
from ...timeline.positions import Positions
from ...timeline.spans import Span, read_spans
from ..cue_sounds import SourcedCue, cue_ids, source_cues
from ..positions import positions_of
from ..reviews import EDGE_ROUNDING_S, edge_frame, has_new_length
from ..span_limits import is_bed


@dataclass(frozen=True)
class TimedSheet:
    """A sheet whose times are sound. Its sounds are not opened: a conform needs none of them."""

    data: Json
    sheet: CueSheet
    clock: Clock
    length: int
    frames: list[int]
    bars: dict[int, Fraction]
    """The time of each cue that has `at_bar`, by its index."""
    spans: list[Span]
    positions: Positions

    @cached_property
    def sourced(self) -> list[SourcedCue]:
        return source_cues(self.sheet.cues, self.sheet.defaults, Faults())

    @cached_property
    def indexes(self) -> dict[str, int]:
        return {cue_id: index for index, cue_id in enumerate(cue_ids(self.sheet.cues, Faults()))}

    def edges(self, index: int) -> dict[str, Fraction]:
        """The times of a cue's `starts` and `ends`. One that is switched off may have them in any order."""
        span = self.spans[index]
        times: dict[str, Fraction | None] = dict(zip(EDGES, (span.start, span.stop), strict=True))
        for key in (key for key, time in times.items() if time is None):
            if edge := getattr(self.sheet.cues[index], key):
                times[key] = self.spans[self.indexes[edge.cue]].at if edge.cue else self.positions.seconds(edge, "")
        return {key: time for key, time in times.items() if time is not None}

    def bed(self, index: int) -> range:
        """The frames that a cue plays under, if it belongs to all of them and not just to its own."""
        stop = self.spans[index].stop
        if stop is None or not is_bed(self.sourced, index):
            return range(0)
        return range(self.frames[index], self.outer_frame("ends", stop) + 1)

    def edge_frame(self, time: Fraction) -> int:
        return edge_frame(time, self.clock)

    def opens_frame(self, time: Fraction) -> bool:
        return self.edge_frame(time - 2 * EDGE_ROUNDING_S) != self.edge_frame(time)

    def outer_frame(self, key: str, time: Fraction) -> int:
        """The outermost frame that the sound has at this edge."""
        return self.edge_frame(time) - (key == "ends" and self.opens_frame(time))


def time_reel(data: Json, default_sample_rate: int) -> TimedSheet:
    """A reel of a show may have no cue."""
    if data.get("cues") != []:
        return time_sheet(data, default_sample_rate)
    timed = time_sheet(data | {"cues": [{"at_samples": 0}]}, default_sample_rate)
    return replace(timed, data=data, sheet=timed.sheet.model_copy(update={"cues": []}), frames=[], spans=[])


def time_sheet(data: Json, default_sample_rate: int) -> TimedSheet:
    faults = Faults()
    sheet = salvage_sheet(data, faults)
    positions = positions_of(sheet.timeline, default_sample_rate, faults)
    positions.require_fps("A conform")
    ids = cue_ids(sheet.cues, faults)
    frames = [positions.frame(cue, f"/cues/{index}") for index, cue in enumerate(sheet.cues)]
    faults.raise_any()
    spans = read_spans(sheet.cues, ids, positions, faults)
    faults.raise_any()
    sheet = sheet.model_copy(update={"cues": [_settled(cue, positions) for cue in sheet.cues]})
    bars = {index: spans[index].at or Fraction(0) for index, cue in enumerate(sheet.cues) if cue.at_bar}
    return TimedSheet(data, sheet, positions.clock, positions.length or 0, frames, bars, spans, positions)


def _settled(cue: Cue, positions: Positions) -> Cue:
    if not (cue.was and has_new_length(cue, positions)):
        return cue
    was = cue.was.model_copy(update={"review": False})
    return cue.model_copy(update={"was": was})
