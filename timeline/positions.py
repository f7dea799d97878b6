"""From the times in a sheet to samples. What cannot be worked out is reported and comes back as None."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil

from ..schema import limits
from ..schema.cue_sheet import LENGTHS, POSITIONS, Cue, Timeline
from ..schema.edge import Edge
from ..schema.errors import Faults, HitpointError
from ..schema.landing import lies_before_cue
from ..schema.tempo import LoneChange, TempoChange
from .bar_one import offset_seconds
from .clock import Clock, exact, to_samples
from .midi import Score
from .tempo import Section, TempoMap, require_midi_alone
from .timecode import RATES


class Positions:
    def __init__(
        self,
        timeline: Timeline,
        default_sample_rate: int,
        faults: Faults,
        find_score: Callable[[TempoChange], Score] | None = None,
    ) -> None:
        """`find_score` is needed for a tempo that names a MIDI file. `sheets/positions.py` gives it."""
        self._find_score = find_score
        self.smpte_offset_s: Fraction | None = None
        """The time of bar 1, if it is the MIDI file that gives it."""
        self._faults = faults
        self._rate = RATES[timeline.fps] if timeline.fps else None
        self._start = self._start_frame(timeline.start_timecode)
        self.clock = Clock(timeline.sample_rate or default_sample_rate, self._rate, self._start or 0)
        self.length = self._length(timeline)
        """The track's samples, before any tail extends it."""
        self._has_tempo, self._music = bool(timeline.tempo), self._read_tempo(timeline)

    def target(self, cue: Cue, where: str) -> int | None:
        """The sample that the cue's HIT must land on. A disabled cue may lie outside the track."""
        if (seconds := self.seconds(cue, where)) is None:
            return None
        key = next(key for key in POSITIONS if getattr(cue, key) is not None)
        target = to_samples(seconds + exact(cue.offset_ms) / 1000, self.clock.sample_rate)
        target += to_samples(exact(cue.clip.shift_s), self.clock.sample_rate) if cue.clip else 0
        before = lies_before_cue(cue)
        if cue.enabled and before and target == 0:
            message = "The sound leads up to its cue, which is at the very start of the track."
            self._faults.add(f"{where}/{key}", message, "Move the cue later, or start the track earlier.")
        elif cue.enabled and self.length is not None and not 0 <= target - before < self.length:
            if 0 <= to_samples(seconds, self.clock.sample_rate) < self.length:
                key = "offset_ms"
            self._faults.add(
                f"{where}/{key}",
                f"The cue is outside the track, which runs from {self.say(0)} up to {self.say(self.length)}.",
                "Move the cue, check `start_timecode` and the end, or set `enabled: false`.",
            )
        return target

    def seconds(self, cue: Cue | Edge, where: str) -> Fraction | None:
        """From the track's start to the cue's position, without its `offset_ms`."""
        key = self._one_of(cue, POSITIONS, where, "position")
        if key == "at_bar":
            return self._bar(cue.at_bar or "", f"{where}/at_bar")
        return self._seconds(key, getattr(cue, key), f"{where}/{key}") if key else None

    def frame(self, cue: Cue, where: str) -> int:
        """The record frame that the cue was spotted to, from midnight. A nudge belongs to the sound."""
        sample = to_samples(self.seconds(cue, where) or Fraction(0), self.clock.sample_rate)
        return self.clock.start_frame + self.clock.frame_at(sample)

    @property
    def sections(self) -> list[Section]:
        """The tempo map in the track's time. Empty if there is no tempo."""
        return self._music[0].sections(self._music[1]) if self._music else []

    def pulse(self, where: str) -> list[tuple[Fraction, Fraction]]:
        """The time of each change, and the seconds in a beat from there on. Empty if there is no tempo."""
        self._require_tempo("`every_beats`", where)
        return [(section.seconds, section.beat_s) for section in self.sections]

    def require_fps(self, user: str) -> None:
        if not self._rate:
            hint = f"Set `timeline.fps` to the picture's rate: {', '.join(RATES)}."
            self._faults.missing("/timeline", field="/timeline/fps", message=f"{user} needs a frame rate.", hint=hint)

    def _read_tempo(self, timeline: Timeline) -> tuple[TempoMap, Fraction] | None:
        """The map, and the time of bar 1."""
        if not timeline.tempo or any(where.startswith("/timeline/tempo") for where in self._faults.damaged):
            return None
        first = timeline.tempo[0]
        index = "" if isinstance(first, LoneChange) else "/0"
        try:
            tempo = self._read_midi(timeline.tempo) if first.names_midi else TempoMap(timeline.tempo)
        except HitpointError as error:
            field = error.field or ("/0/midi_id" if first.midi_id else "/0/midi")
            self._faults.add(f"/timeline/tempo{field}".replace("/0", index), error.message, error.hint, error.code)
            return None
        if self.smpte_offset_s is not None:
            return tempo, self.smpte_offset_s
        if first.at_timecode is None:
            return tempo, exact(first.at_seconds or 0)
        start = self._seconds("at_timecode", first.at_timecode, f"/timeline/tempo{index}/at_timecode")
        return None if start is None else (tempo, start)

    def _read_midi(self, changes: list[TempoChange]) -> TempoMap:
        assert self._find_score
        require_midi_alone(changes)
        score = self._find_score(first := changes[0])
        if score.offset and first.at_timecode is None and first.at_seconds is None and self.length:
            self.smpte_offset_s = offset_seconds(score.offset, self.clock, self.length)
        return TempoMap.of_score(score)

    def _bar(self, position: str, where: str) -> Fraction | None:
        self._require_tempo("`at_bar`", where)
        try:
            return self._music[1] + self._music[0].seconds(position) if self._music else None
        except HitpointError as error:
            self._faults.add(where, error.message, error.hint)
            return None

    def _require_tempo(self, user: str, where: str) -> None:
        if not self._has_tempo:
            hint = "Set `timeline.tempo`, like 120 or {bpm: 96, meter: 3/4}."
            self._faults.missing("/timeline", field=where, message=f"{user} needs a tempo.", hint=hint)

    def _start_frame(self, label: str | None) -> int | None:
        if label is None:
            return None if "/timeline" in self._faults.damaged else 0
        if not self._rate and label == "00:00:00:00":
            return 0
        return self._frame(label, "/timeline/start_timecode")

    def _length(self, timeline: Timeline) -> int | None:
        key = self._one_of(timeline, LENGTHS, "/timeline", "length")
        where = f"/timeline/{key}"
        seconds = self._seconds(key, getattr(timeline, key), where) if key else None
        if seconds is None:
            return None
        length = to_samples(seconds, self.clock.sample_rate)
        if length <= 0:
            message = f"The end is not within {limits.TRACK_SECONDS // 3600} hours after the start, {self.say(0)}."
            self._faults.add(where, message, "Give an end after the start, and check `start_timecode`.")
        elif seconds > limits.TRACK_SECONDS:
            message = f"The track is {float(seconds):,.1f} s long; the limit is {limits.TRACK_SECONDS // 3600} hours."
            self._faults.add(where, message, "Check `start_timecode`, or split the sheet into reels.")
        else:
            return length
        return None

    def _seconds(self, key: str, value: str | float, where: str) -> Fraction | None:
        """Time since the track's start, in the unit that the key names."""
        if isinstance(value, str):
            frame = self._frame(value, where)
            if frame is None or self._start is None or not self._rate:
                return None
            # The nearer way round the clock, so that a track may cross midnight.
            half_day = self._rate.frames_per_day // 2
            return ((frame - self._start + half_day) % (2 * half_day) - half_day) / self._rate.fps
        if "frame" in key:
            self.require_fps(f"`{key}`")
            return int(value) / self._rate.fps if self._rate else None
        return exact(value) if "seconds" in key else Fraction(int(value), self.clock.sample_rate)

    def _frame(self, label: str, where: str) -> int | None:
        self.require_fps("Timecode")
        try:
            return self._rate.frame(label) if self._rate else None
        except HitpointError as error:
            self._faults.add(where, error.message, error.hint)
            return None

    def _one_of(self, model: Cue | Edge | Timeline, keys: tuple[str, ...], where: str, what: str) -> str | None:
        given = [key for key in keys if getattr(model, key) is not None]
        if len(given) > 1:
            self._faults.add(f"{where}/{given[1]}", f"More than one {what}: {', '.join(given)}.", "Keep one of them.")
        elif not given:
            self._faults.missing(where, field=where, message=f"No {what}.", hint=f"Give one of {', '.join(keys)}.")
        return given[0] if len(given) == 1 else None

    def say(self, sample: int) -> str:
        return self.clock.timecode(sample) or f"{sample / self.clock.sample_rate:g} s"


def written_seconds(seconds: Fraction) -> float:
    """To the nanosecond, upwards: a time that is half-way between two samples must still go to the later one."""
    return ceil(seconds * 10**9) / 10**9


def moved_position(
    model: Cue | Edge | Timeline, keys: tuple[str, ...], clock: Clock, before: int, after: int
) -> dict[str, str | float | None]:
    """A position or length in frame `before`, put as far into frame `after`, in the unit that it was written in."""
    key, value = next((key, value) for key in keys if (value := getattr(model, key)) is not None)
    if isinstance(value, str):
        return {key: clock.label(after)}
    if "frame" in key:
        return {key: after}
    # Each frame's own time is rounded, and not their difference, so that moving back gives the same number.
    if "samples" in key:
        old, new = (to_samples(frame / clock.fps, clock.sample_rate) for frame in (before, after))
        return {key: max(0, value + new - old)}
    return {key: max(0.0, float(exact(value) + round(after / clock.fps, 9) - round(before / clock.fps, 9)))}
