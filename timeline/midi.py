"""Reads a Standard MIDI File: its tempo and meter changes, its SMPTE offset and its notes."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import mido

from ..schema.errors import HitpointError

_EXPORT = "Export it again as a Standard MIDI File of format 0 or 1, with its tempo map."
_DRUM_CHANNEL = 9
_SHORTEST_BEAT = 64


class SmpteOffset(NamedTuple):
    """The timecode of the file's first tick."""

    fps: float
    """24, 25, 30, or 29.97, which is drop frame."""
    hours: int
    minutes: int
    seconds: int
    frames: int
    hundredths: int
    """Of a frame."""

    @property
    def label(self) -> str:
        return f"{self.hours:02}:{self.minutes:02}:{self.seconds:02}:{self.frames:02}"


@dataclass(frozen=True)
class Score:
    """A file's timing. Changes are in order, and there is one of each kind at tick 0."""

    ticks_per_quarter: int
    tempos: tuple[tuple[int, int], ...]
    """The tick, and the microseconds of a quarter note."""
    meters: tuple[tuple[int, int, int], ...]
    """The tick, and the meter's two numbers."""
    offset: SmpteOffset | None


class Note(NamedTuple):
    start_s: float
    stop_s: float
    number: int


def open_midi(content: bytes, name: str) -> mido.MidiFile:
    if not content.startswith(b"MThd"):
        raise _refusal(name, "is not a MIDI file")
    try:
        file = mido.MidiFile(file=io.BytesIO(content), clip=True)
    except EOFError:
        raise _refusal(name, "is cut short") from None
    except Exception as error:  # mido raises whatever its decoders meet.
        raise _refusal(name, f"is damaged ({str(error)[:100]})") from None
    if file.ticks_per_beat < 0:
        raise _refusal(name, "counts time in SMPTE frames, so it has no bars and beats")
    if file.type not in (0, 1):
        raise _refusal(name, f"has format {file.type}, whose tracks share no tempo map")
    if not file.ticks_per_beat or not file.tracks:
        raise _refusal(name, "is damaged (its header gives no tracks, or no ticks to a quarter note)")
    return file


def score_of(file: mido.MidiFile, name: str) -> Score:
    """Until its first changes, a file is in 4/4 at 120 bpm. Of two changes on one tick, the later counts."""
    events = sorted(_meta_events(file), key=lambda event: event[0])
    tempos = {tick: event.tempo for tick, event in events if event.type == "set_tempo"}
    meters = {tick: (event.numerator, event.denominator) for tick, event in events if event.type == "time_signature"}
    if not tempos:
        raise _refusal(name, "holds no tempo")
    if not all(tempos.values()):
        raise _refusal(name, "is damaged (a quarter note in it takes no time)")
    if not all(beats and unit <= _SHORTEST_BEAT for beats, unit in meters.values()):
        raise _refusal(name, f"has a meter with no beats, or with beats shorter than 1/{_SHORTEST_BEAT}")
    offsets = (
        SmpteOffset(event.frame_rate, event.hours, event.minutes, event.seconds, event.frames, event.sub_frames)
        for tick, event in events
        if event.type == "smpte_offset" and not tick
    )
    return Score(
        file.ticks_per_beat,
        tuple(({0: 500_000} | tempos).items()),
        tuple((tick, beats, unit) for tick, (beats, unit) in ({0: (4, 4)} | meters).items()),
        next((offset for offset in offsets if any(offset[1:])), None),  # Many programs write zero when none is set.
    )


def notes_of(file: mido.MidiFile) -> list[Note]:
    """Those that have a pitch: channel 10 is for drums."""
    notes = []
    held: dict[tuple[int, int], float] = {}
    now_s = 0.0
    for event in file:
        now_s += event.time
        if event.type in ("note_on", "note_off") and event.channel != _DRUM_CHANNEL:
            if (start_s := held.pop((event.channel, event.note), None)) is not None:
                notes.append(Note(start_s, now_s, event.note))
            if event.type == "note_on" and event.velocity:
                held[event.channel, event.note] = now_s
    return notes


def _meta_events(file: mido.MidiFile) -> Iterator[tuple[int, Any]]:
    for track in file.tracks:
        tick = 0
        for event in track:
            tick += event.time
            if event.is_meta:
                yield tick, event


def _refusal(name: str, problem: str) -> HitpointError:
    return HitpointError("invalid_request", f"{name} {problem}.", hint=_EXPORT)
