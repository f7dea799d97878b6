"""What a render would say against a cue's new span."""

from contextlib import suppress
from typing import NamedTuple

from ...schema.errors import Faults, HitpointError
from ...timeline.spans import Span
from ...timeline.strokes import stroke_times
from ..cue_shapes import check_work, shape_of
from ..parts import Parts
from ..span_limits import check_span
from .timed import TimedSheet


class Limit(NamedTuple):
    reason: str
    is_refused: bool


def past_its_limit(timed: TimedSheet, index: int, span: Span) -> Limit | None:
    faults = Faults()
    item = timed.sourced[index]
    short = check_span(timed.sourced, index, span, faults)
    if item.owner is not None and (times := stroke_times(item.cue, span, timed.positions, "", faults)):
        with suppress(HitpointError):  # A conform does not need the sound, so its drive may be unplugged.
            parts = Parts(timed.sourced, timed.spans, timed.sheet.defaults, Faults(), stored=False).of(index)
            check_work(parts, shape_of(item.cue, parts, span, times, timed.clock.sample_rate), "", faults)
    try:
        faults.raise_any()
    except HitpointError as error:
        return Limit(error.faults[0].message, is_refused=True)
    return Limit(short, is_refused=False) if short else None
