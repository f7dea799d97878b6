"""The onset check of a cue that is layered, repeated or cut, from those of its sources."""

from collections.abc import Sequence

from ..dsp.stops import STOP_S
from ..schema.delivery import OnsetCheck
from ..schema.sound_kinds import KINDS
from ..schema.take import Take
from .onsets import off_its_cue
from .placeable import SoundOrder
from .shaped import Shape

_WORSE = ("n/a", "ok", "review")


def shaped_onset(
    orders: Sequence[SoundOrder], checks: Sequence[OnsetCheck], shape: Shape, frame_ms: float
) -> OnsetCheck:
    """The worst of the layers' checks. A pattern's strokes are all that one sound, moved by whole samples."""
    layers = zip(orders, checks, shape.layers, strict=True)
    judged = [_if_cut(_if_off_frame(check, frame_ms), order, at.offset, shape) for order, check, at in layers]
    worst = max(judged, key=lambda check: (_WORSE.index(check.status), abs(check.measured_offset_ms or 0)))
    if worst.status != "review" or len(checks) == 1:
        return worst
    reason = f"Sound {judged.index(worst) + 1} of {len(checks)}: {worst.reason}"
    return worst.model_copy(update={"reason": reason})


def swells(order: SoundOrder) -> bool:
    """Whether it lands by something other than an attack."""
    return order.is_backwards or (isinstance(order.source, Take) and not KINDS[order.source.kind].attack)


def _if_off_frame(check: OnsetCheck, frame_ms: float) -> OnsetCheck:
    """A sound is checked once for all sheets, and this one may have shorter frames."""
    if check.status != "ok" or not check.point or abs(offset_ms := check.measured_offset_ms or 0) <= frame_ms:
        return check
    return check.model_copy(update={"status": "review", "reason": off_its_cue("sound", check.point, offset_ms)})


def _if_cut(check: OnsetCheck, order: SoundOrder, offset: int, shape: Shape) -> OnsetCheck:
    """A sound that swells up to its sync point may stop there. Any other needs the time after it."""
    if shape.stop is not None and shape.stop <= offset and (order.edge == "start" or check.point == "start"):
        return OnsetCheck(status="review", reason="The cue's `ends` cuts off its start, so it is silent.")
    starts_after = shape.start is not None and shape.start > offset
    stops_before = shape.stop is not None and shape.stop < offset + (0 if swells(order) else STOP_S * order.sample_rate)
    if check.status != "ok" or not (starts_after or stops_before):
        return check
    reason = f"The cue's `{'starts' if starts_after else 'ends'}` cuts off its {check.point or 'HIT'}."
    return check.model_copy(update={"status": "review", "measured_offset_ms": None, "reason": reason})
