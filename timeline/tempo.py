"""From bars and beats to exact seconds after bar 1."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, Self

from ..schema.errors import HitpointError
from ..schema.tempo import MIDI_KEYS, PLACE_KEYS, TempoChange
from ..schema.text import quoted
from .clock import exact
from .midi import Score

TICKS_PER_QUARTER = 960
_POSITION = re.compile(r"(\d+)(?: *[|:] *(\d+(?:\.\d+)?)(?: *[|:] *(\d+))?)?")
_METER = re.compile(r"([1-9]\d?) */ *(1|2|4|8|16|32|64)")


class Section(NamedTuple):
    """From a time on, with one tempo and one meter."""

    seconds: Fraction
    bpm: Fraction
    beats: int
    unit: int
    beats_into_bar: Fraction
    """Where it starts; 0 is a bar line."""

    @property
    def beat_s(self) -> Fraction:
        return 240 / (self.unit * self.bpm)


@dataclass(frozen=True)
class _Stretch:
    """From a bar and beat on, with one tempo and one meter."""

    bar: int
    beat: Fraction
    seconds: Fraction
    bpm: Fraction
    beats: int
    unit: int

    def time_of(self, bar: int, beat: Fraction) -> Fraction:
        quarters = ((bar - self.bar) * self.beats + beat - self.beat) * Fraction(4, self.unit)
        return self.seconds + quarters * 60 / self.bpm

    def require_beat(self, bar: int, beat: Fraction, field: str) -> None:
        if not 1 <= beat < self.beats + 1:
            message = f"Bar {bar} is in {self.beats}/{self.unit}, and has no beat {float(beat):g}."
            raise _fault(field, message, f"Its beats are 1 to {self.beats}.")


class TempoMap:
    """The fields of its faults start at the list of changes."""

    def __init__(self, changes: Sequence[TempoChange]) -> None:
        self._stretches: list[_Stretch] = []
        self._short_bars: dict[int, Fraction] = {}
        """The beat at which a new meter breaks each of them off."""
        for index, change in enumerate(changes):
            self._stretches.append((self._later if index else _first)(change, f"/{index}"))

    @classmethod
    def of_score(cls, score: Score) -> Self:
        """A new meter inside a bar starts the next bar."""
        self = cls([])
        tempos = dict(score.tempos)
        meters = {tick: (beats, unit) for tick, beats, unit in score.meters}
        last = _Stretch(1, Fraction(1), Fraction(0), Fraction(120), *meters[0])
        last_tick = 0
        for tick in sorted(tempos.keys() | meters.keys()):
            beats_on = Fraction((tick - last_tick) * last.unit, 4 * score.ticks_per_quarter)
            bars, into_bar = divmod(last.beat - 1 + beats_on, last.beats)
            bar = last.bar + bars
            beat = into_bar + 1
            seconds = last.time_of(bar, beat)
            if (meter := meters.get(tick)) and meter != (last.beats, last.unit):
                last = replace(last, beats=meter[0], unit=meter[1])
                if into_bar:
                    self._short_bars[bar] = beat
                    bar += 1
                    beat = Fraction(1)
            bpm = Fraction(60_000_000, tempos[tick]) if tick in tempos else last.bpm
            last = _Stretch(bar, beat, seconds, bpm, last.beats, last.unit)
            last_tick = tick
            self._stretches.append(last)
        return self

    def seconds(self, position: str) -> Fraction:
        if not (match := _POSITION.fullmatch(position.strip())):
            hint = "Write bar, bar|beat or bar|beat|tick, like 5, 5|2.5 or 5|3|480."
            raise _fault("", f"{quoted(position)} is not a place in the music.", hint)
        bar = int(match[1])
        beat = Fraction(match[2] or 1)
        tick = int(match[3] or 0)
        if bar < 1:
            raise _fault("", "There is no bar 0.", "Bars count from 1.")
        meter = self._at(bar, Fraction(1))
        if tick >= (ticks := 4 * TICKS_PER_QUARTER // meter.unit):
            message = f"A beat of {meter.beats}/{meter.unit} has no tick {tick}."
            raise _fault("", message, f"Its ticks are 0 to {ticks - 1}, at {TICKS_PER_QUARTER} a quarter note.")
        meter.require_beat(bar, beat, "")
        meter.require_beat(bar, beat := beat + Fraction(tick, ticks), "")
        if bar in self._short_bars and beat >= (end := self._short_bars[bar]):
            message = f"Bar {bar} ends at beat {float(end):g}, where the MIDI file changes its meter."
            raise _fault("", message, f"Count from bar {bar + 1}, which starts there.")
        return self._at(bar, beat).time_of(bar, beat)

    def sections(self, bar_one_s: Fraction) -> list[Section]:
        """One for each change, in a time in which bar 1 falls at `bar_one_s`."""
        return [
            Section(bar_one_s + part.seconds, part.bpm, part.beats, part.unit, part.beat - 1)
            for part in self._stretches
        ]

    def _at(self, bar: int, beat: Fraction) -> _Stretch:
        return self._stretches[bisect_right(self._stretches, (bar, beat), key=lambda s: (s.bar, s.beat)) - 1]

    def _later(self, change: TempoChange, where: str) -> _Stretch:
        if change.names_midi:
            raise _fault(where, "A MIDI file gives the whole tempo map.", "Write `tempo: score.mid`, and no list.")
        last = self._stretches[-1]
        bar = change.bar
        beat = exact(change.beat)
        if (bar, beat) <= (last.bar, last.beat):
            message = f"This change is not after the one before it, in bar {last.bar}."
            raise _fault(f"{where}/bar", message, "Give each its `bar`, in order, and one change for each place.")
        if placed := change.model_fields_set & {*PLACE_KEYS}:
            raise _fault(f"{where}/{min(placed)}", "Only bar 1 is given a time.", "Put it on the first change.")
        if change.meter and beat != 1:
            raise _fault(f"{where}/meter", "A meter cannot change inside a bar.", "Change it on beat 1.")
        if change.bpm is None and not change.meter:
            raise _fault(where, "This change changes nothing.", "Give `bpm` or `meter`.")
        last.require_beat(bar, beat, f"{where}/beat")
        meter = _meter(change.meter, where) if change.meter else (last.beats, last.unit)
        return _Stretch(bar, beat, last.time_of(bar, beat), exact(change.bpm) if change.bpm else last.bpm, *meter)


def require_midi_alone(changes: Sequence[TempoChange]) -> None:
    """For a map whose first change names a MIDI file."""
    given = changes[0].model_fields_set
    if changes[1:] or given - {*MIDI_KEYS, *PLACE_KEYS}:
        where = "/1" if changes[1:] else f"/0/{min(given - {*MIDI_KEYS, *PLACE_KEYS})}"
        raise _fault(where, "A MIDI file gives the whole tempo map.", "Beside it, give only where bar 1 falls.")
    for keys in (MIDI_KEYS, PLACE_KEYS):
        if given.issuperset(keys):
            raise _fault(f"/0/{keys[1]}", f"The tempo has both {' and '.join(keys)}.", "Keep one of them.")


def _first(change: TempoChange, where: str) -> _Stretch:
    if (change.bar, change.beat) != (1, 1):
        field = f"{where}/{'beat' if change.bar == 1 else 'bar'}"
        raise _fault(field, "The tempo map does not start with bar 1.", "Put a change like {bar: 1, bpm: 120} first.")
    if change.bpm is None:
        raise _fault(f"{where}/bpm", "Bar 1 has no tempo.", "Give `bpm`, in quarter notes a minute.")
    if change.at_timecode is not None and change.at_seconds is not None:
        raise _fault(f"{where}/at_seconds", "Bar 1 has two times: at_timecode, at_seconds.", "Keep one of them.")
    return _Stretch(1, Fraction(1), Fraction(0), exact(change.bpm), *_meter(change.meter or "4/4", where))


def _meter(text: str, where: str) -> tuple[int, int]:
    if not (match := _METER.fullmatch(text.strip())):
        hint = "Write it like 3/4 or 7/8. The lower number is 1, 2, 4, 8, 16, 32 or 64."
        raise _fault(f"{where}/meter", f"{quoted(text)} is not a meter.", hint)
    return int(match[1]), int(match[2])


def _fault(field: str, message: str, hint: str) -> HitpointError:
    return HitpointError("invalid_request", message, field, hint)
