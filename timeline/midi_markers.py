"""Writes a Standard MIDI File of markers and a tempo map. Its first tick is the track's first sample."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import mido

from .clock import Clock
from .tempo import TICKS_PER_QUARTER, Section

SLOWEST_BPM = 6
"""A tempo event holds 3.6 bpm at the least, and a pickup bar may be slower than the music."""
_NO_MUSIC = (Section(Fraction(0), Fraction(120), 4, 4, Fraction(0)),)
_SHORTEST_BEAT = 64


class _Change(NamedTuple):
    tick: int
    quarter_us: int
    meter: tuple[int, int]
    seconds: Fraction = Fraction(0)
    """When a player reaches the tick."""

    @property
    def tick_s(self) -> Fraction:
        return Fraction(self.quarter_us, 1_000_000 * TICKS_PER_QUARTER)


def write_markers(
    name: str, clock: Clock, length: int, markers: Sequence[tuple[int, str]], music: Sequence[Section]
) -> bytes:
    """A marker is a sample and a text. Each gets the nearest tick by the tempos as written, in whole microseconds."""
    changes = _timed(_changes(music or _NO_MUSIC, Fraction(length, clock.sample_rate)))

    def tick_at(sample: int) -> int:
        seconds = Fraction(sample, clock.sample_rate)
        change = changes[bisect_right(changes, seconds, key=lambda change: change.seconds) - 1]
        return change.tick + round((seconds - change.seconds) / change.tick_s)

    events = [(0, mido.MetaMessage("track_name", name=name)), *_offset(clock), *_tempo_events(changes)]
    events += [(tick_at(sample), mido.MetaMessage("marker", text=text)) for sample, text in markers]
    events.sort(key=lambda event: event[0])
    events.append((max(tick_at(length), events[-1][0]), mido.MetaMessage("end_of_track")))
    before = [0, *(tick for tick, _ in events)]
    track = mido.MidiTrack(event.copy(time=tick - last) for (tick, event), last in zip(events, before, strict=False))
    content = io.BytesIO()
    mido.MidiFile(type=1, ticks_per_beat=TICKS_PER_QUARTER, charset="utf-8", tracks=[track]).save(file=content)
    return content.getvalue()


def _changes(music: Sequence[Section], end_s: Fraction) -> Iterator[_Change]:
    """The map from the track's first bar line on, after a pickup bar that fills the time up to it."""
    index, seconds = _first_bar_line(music)
    section = music[index]
    quarters = Fraction(0)
    if seconds:
        beats, unit = _pickup_meter(seconds, section)
        quarters = Fraction(4 * beats, unit)
        yield _Change(0, max(1, round(1_000_000 * seconds / quarters)), (beats, unit))
    for later in (section._replace(seconds=seconds), *music[index + 1 :]):
        if later.seconds > end_s and quarters:
            break
        quarters += (later.seconds - seconds) * section.bpm / 60
        section, seconds = later, later.seconds
        yield _Change(round(quarters * TICKS_PER_QUARTER), round(60_000_000 / later.bpm), (later.beats, later.unit))


def _first_bar_line(music: Sequence[Section]) -> tuple[int, Fraction]:
    """Its section and its time. Before bar 1, bars of the first tempo and meter are counted back."""
    index = max(0, bisect_right(music, 0, key=lambda section: section.seconds) - 1)
    seconds = Fraction(0)
    while True:
        section = music[index]
        beats_in = section.beats_into_bar + (seconds - section.seconds) / section.beat_s
        bar_line = seconds + -beats_in % section.beats * section.beat_s
        if index + 1 == len(music) or bar_line < music[index + 1].seconds:
            return index, bar_line
        index += 1
        seconds = music[index].seconds


def _pickup_meter(seconds: Fraction, section: Section) -> tuple[int, int]:
    """A bar of this length whose tempo is near to the music's."""
    unit = section.unit
    while (beats := seconds * unit * section.bpm / 240) < 1 and unit < _SHORTEST_BEAT:
        unit *= 2
    return min(max(1, round(beats)), 255), unit


def _timed(changes: Iterator[_Change]) -> list[_Change]:
    timed = [next(changes)]
    for change in changes:
        last = timed[-1]
        timed.append(change._replace(seconds=last.seconds + (change.tick - last.tick) * last.tick_s))
    return timed


def _tempo_events(changes: list[_Change]) -> Iterator[tuple[int, Any]]:
    for last, change in zip([None, *changes], changes, strict=False):
        if not last or change.meter != last.meter:
            beats, unit = change.meter
            yield change.tick, mido.MetaMessage("time_signature", numerator=beats, denominator=unit)
        if not last or change.quarter_us != last.quarter_us:
            yield change.tick, mido.MetaMessage("set_tempo", tempo=change.quarter_us)


def _offset(clock: Clock) -> Iterator[tuple[int, Any]]:
    """MIDI counts 24, 25 or 30 frames, or 30 with drops. A faster rate is written at half of its count."""
    if not (rate := clock.rate):
        return
    hours, minutes, seconds, frames = map(int, re.findall(r"\d+", rate.label(clock.start_frame)))
    halves = 2 if rate.base > 30 else 1
    frame_rate = 29.97 if rate.dropped else rate.base // halves
    offset = mido.MetaMessage("smpte_offset", frame_rate=frame_rate, sub_frames=50 * (frames % halves))
    yield 0, offset.copy(hours=hours, minutes=minutes, seconds=seconds, frames=frames // halves)
