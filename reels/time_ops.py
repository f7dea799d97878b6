"""The arithmetic of ops that move things in time. A position keeps its unit wherever that unit can hold the result."""

from collections.abc import Callable
from fractions import Fraction

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.cue_sheet import EDGES, LENGTHS, POSITIONS, Cue, Timeline
from ..schema.errors import Faults, HitpointError
from ..schema.validation import salvage_sheet, validate
from ..sheets.cue_sounds import source_cues
from ..sheets.positions import positions_of
from ..sheets.reviews import EDGE_ROUNDING_S, edge_frame
from ..sheets.span_limits import is_bed
from ..timeline.clock import exact, to_samples
from ..timeline.positions import moved_position, written_seconds
from ..timeline.spans import read_spans
from .patches import patched


class Times:
    def __init__(self, timeline: Json) -> None:
        self._faults = Faults()
        self._timeline = validate(Timeline, timeline)
        self.positions = positions_of(self._timeline, caller().settings.default_session_rate, self._faults)
        self._faults.raise_any()
        self._clock = self.positions.clock
        self.length = Fraction(self.positions.length or 0, self._clock.sample_rate)

    def seconds(self, cue: Json) -> Fraction:
        seconds = self.positions.seconds(_placed(cue), "")
        self._faults.raise_any()
        return seconds or Fraction(0)

    def frame(self, cue: Json) -> int:
        """From midnight, as a conform counts."""
        frame = self.positions.frame(_placed(cue), "")
        self._faults.raise_any()
        return frame

    def amount(self, frames: int | None, seconds: float | None) -> Fraction:
        if (frames is None) == (seconds is None):
            raise HitpointError("invalid_request", "Say how much time.", hint="Give `frames` or `seconds`.")
        if frames is not None:
            self.positions.require_fps("A number of frames")
            self._faults.raise_any()
            return frames / self._clock.fps
        return exact(seconds or 0)

    def span(
        self, place: Json, frames: int | None, seconds: float | None, *, removing: bool
    ) -> tuple[Fraction, Fraction]:
        start = self.seconds(place)
        length = self.amount(frames, seconds)
        if start < 0 or to_samples(start + length * removing, self._clock.sample_rate) > (self.positions.length or 0):
            hint = f"The track is {float(self.length):g} s long."
            raise HitpointError("invalid_request", "That time is not inside the track.", hint=hint)
        return start, length

    def moved(self, cue: Json, by: Fraction) -> Json:
        now = self.seconds(cue)
        if now + by < 0:
            raise HitpointError("invalid_request", "The cue would come before the track.", hint="Move it less far.")
        if "at_bar" in cue:
            return {"at_seconds": written_seconds(now + by)} if by else {}
        return self._shifted(_placed(cue), POSITIONS, now, by, "at_seconds")

    def shifted(self, cue: Json, by: Fraction) -> Json:
        """The patch that moves a cue whole, with its start and its end."""
        edges = {key: self.moved(edge, by) for key, edge in placed_edges(cue).items()}
        return self.moved(cue, by) | edges

    def edges_on_cue(self, cue: Json, place: Json) -> Json:
        """The patch that keeps an edge on its cue, when that is put in another `place`."""
        return {key: dict(place) for key, edge in placed_edges(cue).items() if self._sample(edge) == self._sample(cue)}

    def beds_past(self, sheet: Json, time: Fraction) -> set[str]:
        """The cues that play up to an `ends` which is after this time."""
        if not any("ends" in cue for cue in sheet["cues"]):
            return set()
        faults = Faults()  # The sheet is checked after the last op.
        model = salvage_sheet(sheet, faults)
        sourced = source_cues(model.cues, model.defaults, faults)
        positions = positions_of(self._timeline, self._clock.sample_rate, faults)
        spans = read_spans(model.cues, [item.id for item in sourced], positions, faults)
        past = (n for n, span in enumerate(spans) if span.stop and span.stop > time + EDGE_ROUNDING_S)
        return {sourced[index].id for index in past if is_bed(sourced, index)}

    def rippled(self, cue: Json, start: Fraction, by: Fraction, *, outlasts: bool = False) -> Json:
        """The patch for time that is put in at `start`, or taken out from there. An end at `start` comes before it.

        A cue that `outlasts` the time that is taken out stays on.
        """
        patch = self._rippled(cue, start, by)
        was = self._left_at(cue.get("was"), cue, patch, self.frame)
        for key, edge in placed_edges(cue).items():
            is_at_start = self._sample(edge) == to_samples(start, self._clock.sample_rate)
            closes = key == "ends" and is_at_start and self._sample(edge) != self._sample(cue)
            if not closes and (moved := self._rippled(edge, start, by)):
                patch[key] = moved
                memory = cue["was"].get(key) if isinstance(cue.get("was"), dict) else None
                was |= {key: left_at} if (left_at := self._left_at(memory, edge, moved, self._edge_frame)) else {}
        is_lost = 0 <= self.seconds(cue) - start < -by and not outlasts
        return patch | ({"was": was} if was else {}) | ({"enabled": False} if is_lost else {})

    def _rippled(self, place: Json, start: Fraction, by: Fraction) -> Json:
        into = self.seconds(place) - start
        return self.moved(place, max(by, -into)) if into >= 0 else {}

    def _left_at(self, was: object, place: Json, patch: Json, frame_of: Callable[[Json], int]) -> Json:
        """Time that moves under a cue settles no doubt about it."""
        is_valid = patch and isinstance(was, dict) and was.get("left_at") == frame_of(place)
        return {"left_at": frame_of(patched(place, patch))} if is_valid else {}

    def _edge_frame(self, edge: Json) -> int:
        return edge_frame(self.seconds(edge), self._clock)

    def _sample(self, place: Json) -> int:
        return to_samples(self.seconds(place), self._clock.sample_rate)

    def lengthened(self, by: Fraction) -> Json:
        return self._shifted(self._timeline, LENGTHS, self.length, by, "duration_seconds")

    def _shifted(
        self, model: Cue | Timeline, keys: tuple[str, ...], now: Fraction, by: Fraction, in_seconds: str
    ) -> Json:
        clock = self._clock
        frames = by * self._clock.fps
        if clock.rate and frames.denominator == 1:
            frame = clock.frame_at(to_samples(now, clock.sample_rate))
            return dict(moved_position(model, keys, clock, frame, frame + int(frames)))
        return {in_seconds: float(round(now + by, 9))}


def placed_edges(cue: Json) -> dict[str, Json]:
    """Its `starts` and `ends`, but for one that names a cue."""
    return {key: edge for key in EDGES if isinstance(edge := cue.get(key), dict) and "cue" not in edge}


def _placed(cue: Json) -> Cue:
    return validate(Cue, {key: cue[key] for key in POSITIONS if key in cue})
