"""The parts from which the two XML readers put an OpenTimelineIO timeline together. Times are seconds."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import opentimelineio as otio

from .common import MOST_DEPTH, refusal, too_nested
from .flatten import OURS

MOST_ITEMS = 100_000
Mark = tuple[Fraction, str, str]
"""Time, name and note."""


class Placed(NamedTuple):
    start: Fraction
    stop: Fraction
    item: Any
    """None for a transition."""


class Timing(NamedTuple):
    first: Fraction
    speed: Fraction = Fraction(1)
    even: bool = True


class Budget:
    """A few sequences that each use the next one many times unfold to millions of clips."""

    def __init__(self) -> None:
        self._left = MOST_ITEMS

    def spend(self, depth: int, children: int) -> None:
        self._left -= 1 + children // 30
        if depth > MOST_DEPTH // 2:
            raise too_nested()
        if self._left < 0:
            raise refusal(f"It unfolds to more than {MOST_ITEMS:,} clips.", "Export one reel at a time.")


def number(text: str) -> Fraction:
    """A decimal or a ratio. `Fraction` itself would spend minutes on `1e999999999`."""
    above, _, below = text.strip().partition("/")
    try:
        return Fraction(int(above), int(below)) if below else Fraction(repr(float(above.replace(",", "."))))
    except (ValueError, ZeroDivisionError):
        raise refusal(f"It has {text[:40]!r} where a number belongs.") from None


def time(at: Fraction) -> Any:
    return otio.opentime.RationalTime(at.numerator, at.denominator)


def span(first: Fraction, length: Fraction) -> Any:
    return otio.opentime.TimeRange(time(first), time(length))


def clip(name: str, url: str, reel: str, fps: Fraction) -> Any:
    """The media's range is there only to carry its frame rate."""
    zero = otio.opentime.RationalTime(0, float(fps))
    media = otio.schema.ExternalReference(url, otio.opentime.TimeRange(zero, zero))
    return otio.schema.Clip(name, media, metadata={OURS: {"reel": reel}})


def tagged(item: Any, **facts: Any) -> Any:
    """The item, with facts that OpenTimelineIO has no field for."""
    item.metadata[OURS] = {**item.metadata.get(OURS, {}), **facts}
    return item


def along(points: Sequence[tuple[Fraction, Fraction]], first: Fraction, length: Fraction) -> Timing:
    """The straight line through a time map, over the stretch that is used."""
    points = sorted(dict(points).items())
    if len(points) < 2 or length <= 0:
        return Timing(first)

    def value(at: Fraction) -> Fraction:
        index = min(max(bisect_left(points, at, key=lambda point: point[0]), 1), len(points) - 1)
        (left, low) = points[index - 1]
        (right, high) = points[index]
        return low + (at - left) * (high - low) / (right - left)

    begin = value(first)
    speed = (value(first + length) - begin) / length
    strays = (abs(begin + (at - first) * speed - to) for at, to in points if first < at < first + length)
    return Timing(begin, speed, all(stray < Fraction(1, 100) for stray in strays))


def shown(item: Any, timing: Timing, length: Fraction, marks: Sequence[Mark], *, enabled: bool) -> Any:
    """The item trimmed and retimed. The marks' times count from its start, on the clock of its track."""
    item.source_range = span(timing.first, length)
    item.enabled = enabled
    if not timing.even:
        tagged(item, ramp=True)
    # The speed as it comes back from a float, so that the markers come back to their frames.
    speed = timing.speed.limit_denominator(10**6)
    if speed != 1:
        item.effects.append(otio.schema.LinearTimeWarp(time_scalar=float(speed)))
    return _marked(item, ((timing.first + at * (speed or 1), name, note) for at, name, note in marks))


def stack(layers: Iterable[Any], marks: Iterable[Mark] = ()) -> Any:
    return _marked(otio.schema.Stack(children=list(layers)), marks)


def _marked(item: Any, marks: Iterable[Mark]) -> Any:
    for at, name, note in marks:
        item.markers.append(otio.schema.Marker(name, span(at, Fraction(0)), comment=note))
    return item


def track(row: Iterable[Placed], kind: str = "Video") -> Any:
    """Items that overlap are joined by a gap of negative length, so that each keeps its place."""
    items = []
    end = Fraction(0)
    blend = None
    for placed in row:
        if placed.item is None:
            blend = placed
            if items and blend.start <= end <= blend.stop:
                items.append(_transition(blend, end))
                blend = None
            continue
        if placed.start != end:
            items.append(otio.schema.Gap(source_range=span(Fraction(0), placed.start - end)))
        if blend and blend.start <= placed.start <= blend.stop:
            items.append(_transition(blend, placed.start))
        items.append(placed.item)
        end = placed.stop
        blend = None
    return otio.schema.Track(children=items, kind=kind)


def _transition(blend: Placed, cut: Fraction) -> Any:
    return otio.schema.Transition(in_offset=time(cut - blend.start), out_offset=time(blend.stop - cut))


def timeline(name: str, start: Fraction, tracks: Any) -> Any:
    made = otio.schema.Timeline(name, global_start_time=time(start))
    made.tracks = tracks
    return made
