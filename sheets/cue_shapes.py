"""A cue's layers, strokes and edges, in samples from its target."""

from collections.abc import Sequence
from fractions import Fraction

from ..schema import limits
from ..schema.cue_sheet import Cue
from ..schema.errors import Faults
from ..sounds.shaped import Entry, Shape
from ..timeline.clock import exact, to_samples
from ..timeline.spans import Span
from .parts import Part


def shape_of(cue: Cue, parts: Sequence[Part], span: Span, times: Sequence[Fraction], sample_rate: int) -> Shape:
    """`times` are those of its strokes, if it is a pattern. Each place is rounded once, from the track's start."""
    assert span.at is not None
    nudge = exact(cue.offset_ms) / 1000
    target = to_samples(span.at + nudge, sample_rate)

    def offset(time: Fraction) -> int:
        return to_samples(time, sample_rate) - target

    layers = tuple(Entry(offset(span.at + nudge + exact(part.offset_ms) / 1000), part.gain_db) for part in parts)
    start, stop = (None if edge is None else offset(edge) for edge in (span.start, span.stop))
    if not (cue.repeat and times):
        return Shape(layers, start=start, stop=stop)
    gains_db = _swell(cue.repeat.swell_db, times)
    strokes = tuple(Entry(offset(time + nudge), gain_db) for time, gain_db in zip(times, gains_db, strict=True))
    return Shape(layers, strokes, cue.repeat.vary, start, stop)


def _swell(swell_db: float, times: Sequence[Fraction]) -> list[float]:
    """Steady in time. The loudest stroke is at its sound's own level."""
    if not (swell_db and times[1:]):
        return [0.0] * len(times)
    return [round(swell_db * float((time - times[0]) / (times[-1] - times[0])) - max(swell_db, 0), 6) for time in times]


def longest_s(parts: Sequence[Part], shape: Shape, sample_rate: int) -> float:
    """The most that the shaped sound can last."""
    if not shape.mixes and shape.start is shape.stop is None:
        return parts[0].seconds
    before_s = max(0, *(part.lead_s - part.offset_ms / 1000 for part in parts))
    whole_s = _stroke_s(parts) + shape.strokes[-1].offset / sample_rate
    if shape.start is not None:
        before_s = min(before_s, max(0, -shape.start / sample_rate))
    return whole_s if shape.stop is None else min(whole_s, before_s + max(0, shape.stop / sample_rate))


def _stroke_s(parts: Sequence[Part]) -> float:
    if len(parts) == 1:
        return parts[0].seconds + abs(parts[0].offset_ms) / 1000
    before_s = max(0, *(part.lead_s - part.offset_ms / 1000 for part in parts))
    return before_s + max(0, *(part.seconds + part.offset_ms / 1000 for part in parts))


def check_work(parts: Sequence[Part], shape: Shape, where: str, faults: Faults) -> None:
    stroke_s = _stroke_s(parts)
    if len(shape.strokes) * stroke_s > limits.STROKES_TOTAL_SECONDS:
        asked = f"{len(shape.strokes)} strokes of {stroke_s:.1f} s"
        message = f"{asked} add up to over {limits.STROKES_TOTAL_SECONDS:,} s, which is the limit."
        faults.add(f"{where}/repeat", message, "Use fewer strokes, or a shorter sound.")
