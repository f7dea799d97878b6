"""Moves cues by whole samples, so that neither they nor any other cue sounds different."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import trunc
from typing import Any

from ...schema.base import Json
from ...schema.cue_sheet import EDGES, POSITIONS, Cue, CueSheet
from ...schema.edge import Edge
from ...schema.errors import Faults
from ...timeline.clock import exact, to_samples
from ...timeline.spans import Span
from ...timeline.strokes import stroke_times
from ..cue_sounds import source_cues
from ..positions import positions_of

_MOST_OFFSET_MS = 1000
_NEAR_BARS = 32
_MOST_BEATS = 12


class Mover:
    """A move goes into the cue's position, in that position's unit, and its `starts` and `ends` go along.

    What that unit cannot hold goes into `offset_ms`. Where that would change the sound, it goes into `clip.shift_s`.
    """

    def __init__(self, sheet: CueSheet, sample_rate: int) -> None:
        self._positions = positions_of(sheet.timeline, sample_rate, Faults())
        self._clock = self._positions.clock
        self._sourced = source_cues(sheet.cues, sheet.defaults, Faults())
        self._indexes = {item.id: index for index, item in enumerate(self._sourced)}

    def patches(self, shifts: Mapping[int, int]) -> dict[int, Json]:
        """The keys to set, by the index of their cue. `shifts` are in samples. `shift_s` belongs in `clip`."""
        moves = {index: self._move(index, samples) for index, samples in shifts.items() if samples}
        steps = {index: step for index, (step, _) in moves.items()}
        patches = {index: patch for index, (_, patch) in moves.items()}
        for index, item in enumerate(self._sourced):
            step = steps.get(index, 0)
            for key in EDGES:
                edge = getattr(item.cue, key)
                if edge and step != (steps.get(self._indexes[edge.cue], 0) if edge.cue else 0):
                    patches.setdefault(index, {})[key] = self._later(self._place_of(edge), Fraction(step))
        return patches

    def _move(self, index: int, samples: int) -> tuple[Fraction, Json]:
        """How far its position goes, and its new keys."""
        cue = self._sourced[index].cue
        rate = self._clock.sample_rate
        samples += to_samples(exact(cue.clip.shift_s), rate) if cue.clip else 0
        at = self._seconds(cue)
        nudge = exact(cue.offset_ms) / 1000
        target = to_samples(at + nudge, rate) + samples
        shape = self._shape(index, Fraction(0), nudge)
        for step in self._steps(cue, samples):
            if not (position := self._later(cue, step)):
                continue
            rest = target - to_samples(at + step + nudge, rate)
            offset_ms = round(cue.offset_ms + 1000 * rest / rate, 6)
            new_nudge = exact(offset_ms) / 1000
            lands = abs(offset_ms) <= _MOST_OFFSET_MS and to_samples(at + step + new_nudge, rate) == target
            if rest and lands and self._shape(index, step, new_nudge) == shape:
                return step, (position if step else {}) | {"offset_ms": offset_ms, "shift_s": 0}
            if step and self._shape(index, step, nudge) == shape:
                return step, position | {"shift_s": round(rest / rate, 7)}
        return Fraction(0), {"shift_s": round(samples / rate, 7)}

    def _steps(self, cue: Cue, samples: int) -> Iterator[Fraction]:
        """What its position might move by, the nearest to the whole move first."""
        rate = self._clock.sample_rate
        seconds = Fraction(samples, rate)
        yield seconds
        if cue.at_seconds is not None:
            yield round(seconds, 7)
        # A frame is not always a whole number of samples, so a move of whole frames may be one sample short.
        generous = Fraction(samples + (1 if samples > 0 else -1), rate)
        yield trunc(generous * self._clock.fps) / self._clock.fps
        yield Fraction(trunc(seconds))
        yield Fraction(0)

    def _shape(self, index: int, step: Fraction, nudge: Fraction) -> Any:
        """All that a cue's times decide of its sound, after such a move. Unequal to any other if it cannot be made."""
        cue = self._sourced[index].cue
        rate = self._clock.sample_rate
        places = [edge and self._place_of(edge) for edge in (cue.starts, cue.ends)]
        if any(place and not self._later(place, step) for place in places):
            return object()
        at = self._seconds(cue) + step
        edges = [self._seconds(place) + step if place else None for place in places]
        span = Span(at, *edges)
        faults = Faults()
        strokes = stroke_times(cue, span, self._positions, "", faults)
        layers = [at + exact(layer.offset_ms) / 1000 for layer in cue.layers or ()]
        times = [*(edge for edge in edges if edge is not None), *(time + nudge for time in (*strokes, *layers))]
        offsets = [to_samples(time, rate) - to_samples(at + nudge, rate) for time in times]
        return offsets, [edge - at for edge in edges if edge is not None], len(faults)

    def _place_of(self, edge: Edge) -> Cue | Edge:
        return self._sourced[self._indexes[edge.cue]].cue if edge.cue else edge

    def _seconds(self, place: Cue | Edge) -> Fraction:
        return self._positions.seconds(place, "") or Fraction(0)

    def _later(self, place: Cue | Edge, step: Fraction) -> Json | None:
        """Its position, exactly `step` later. None if its unit cannot say that."""
        key = next(key for key in POSITIONS if getattr(place, key) is not None)
        if not step:
            return {key: getattr(place, key)}
        time = self._seconds(place) + step
        if time < 0:
            return None
        if key == "at_bar":
            return self._on_a_beat(place.at_bar or "", time)
        if key == "at_seconds":
            return {key: float(time)} if exact(float(time)) == time else None
        count = time * (self._clock.sample_rate if key == "at_samples" else self._clock.fps)
        if count.denominator != 1:
            return None
        return {key: self._clock.label(int(count)) if key == "at_timecode" else int(count)}

    def _on_a_beat(self, old: str, time: Fraction) -> Json | None:
        first = old.partition("|")[0].strip()
        near = int(first) if first.isdecimal() else 1
        bars = range(max(1, near - _NEAR_BARS), near + _NEAR_BARS + 1)
        bar = max((bar for bar in bars if self._seconds(Edge.model_validate({"at_bar": bar})) <= time), default=1)
        beats = ({"at_bar": f"{bar}|{beat}"} for beat in range(1, _MOST_BEATS + 1))
        return next((beat for beat in beats if self._positions.seconds(Edge.model_validate(beat), "") == time), None)
