"""Where each cue's sound may start, and where it must end."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from ..schema.cue_sheet import POSITIONS, Cue
from ..schema.edge import Edge
from ..schema.errors import Faults, did_you_mean
from ..schema.text import quoted
from .clock import to_samples
from .positions import Positions


class Span(NamedTuple):
    """Seconds from the track's start, without any `offset_ms`. None for an edge that is not given, or is at fault."""

    at: Fraction | None
    start: Fraction | None = None
    stop: Fraction | None = None


def read_spans(cues: Sequence[Cue], ids: Sequence[str], positions: Positions, faults: Faults) -> list[Span]:
    """One for each cue. The edges of a disabled cue may be in any order."""
    places = [positions.seconds(cue, f"/cues/{index}") for index, cue in enumerate(cues)]
    by_id = dict(zip(ids, places, strict=True))
    spans = []
    for index, (cue, at) in enumerate(zip(cues, places, strict=True)):
        where = f"/cues/{index}"
        start = _edge(cue.starts, f"{where}/starts", by_id, positions, faults)
        stop = _edge(cue.ends, f"{where}/ends", by_id, positions, faults)
        fault = _disorder(Span(at, start, stop), positions)
        if fault and cue.enabled:
            faults.add(f"{where}/{fault[0]}", *fault[1:])
        spans.append(Span(at) if fault else Span(at, start, stop))
    return spans


def _edge(
    edge: Edge | None, where: str, places: dict[str, Fraction | None], positions: Positions, faults: Faults
) -> Fraction | None:
    if edge is None:
        return None
    given = [key for key in POSITIONS if getattr(edge, key) is not None]
    if edge.cue is None and given:
        return positions.seconds(edge, where)
    if edge.cue is None:
        faults.missing(where, field=where, message="No position.", hint=f"Give one of cue, {', '.join(POSITIONS)}.")
    elif given:
        faults.add(f"{where}/{given[0]}", f"More than one position: cue, {', '.join(given)}.", "Keep one of them.")
    elif edge.cue not in places:
        faults.add(f"{where}/cue", f"No cue has the id {quoted(edge.cue)}.", did_you_mean(edge.cue, places))
    else:
        return places[edge.cue]
    return None


def _disorder(span: Span, positions: Positions) -> tuple[str, str, str] | None:
    """The key at fault, a message and a hint. Times that round to one sample are the same."""
    at, start, stop = (None if time is None else to_samples(time, positions.clock.sample_rate) for time in span)
    say = positions.say
    if at is None:
        return None
    if start is not None and start > at:
        return "starts", f"It starts at {say(start)}, after its cue at {say(at)}.", "Start it at or before the cue."
    if stop is not None and stop < at:
        return "ends", f"It ends at {say(stop)}, before its cue at {say(at)}.", "End it at or after the cue."
    if stop is not None and stop == start:
        return "ends", f"It starts and ends at {say(stop)}, so nothing would sound.", "Move one of the two."
    return None
