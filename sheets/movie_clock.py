"""Lays a movie that is to be spotted on the clock of its sheet, and leaves its leader out."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from ..picture.fingerprint import GUIDE_RATE, Fingerprint
from ..picture.movie import Movie
from ..schema import limits
from ..schema.errors import HitpointError
from ..schema.spotting import SpotPicture
from ..timeline.spotting.spots import refusal
from ..timeline.spotting.times import read_time
from ..timeline.timecode import RATES, FrameRate

_LEADER_FROM_MINUTE = 58


@dataclass(frozen=True)
class MovieClock:
    """Frames count from the midnight before the movie's first."""

    rate: FrameRate
    origin: Fraction
    """The movie's first frame. A guide track may start between two."""
    start: int
    """The sheet's."""
    first: Fraction
    """Nothing before it is spotted."""
    end: int
    notes: tuple[str, ...]

    def spotted_part(self, fingerprint: Fingerprint) -> Fingerprint:
        skipped = self.first - self.origin
        frames = slice(int(skipped), None)
        guide = fingerprint.guide[round(skipped / self.rate.fps * GUIDE_RATE) :]
        return replace(fingerprint, luma=fingerprint.luma[frames], chroma=fingerprint.chroma[frames], guide=guide)


def clock_of(movie: Movie, request: SpotPicture) -> MovieClock:
    rate = _rate(movie, request)
    asked = _asked_start(request, rate)
    notes = []
    if movie.stamp_s is None:
        origin = Fraction(asked or 0)
        if asked is None:
            notes.append(f"The file names no start, so {rate.label(0)} is assumed. Check `start_timecode`.")
    else:
        origin = Fraction(round(movie.stamp_s * rate.fps)) if movie.rate else movie.stamp_s * rate.fps
    end = math.ceil(origin + movie.seconds * rate.fps)
    start = math.floor(origin)
    first = origin
    if asked is not None and movie.stamp_s is not None:
        half_day = rate.frames_per_day // 2
        start += (asked - start + half_day) % rate.frames_per_day - half_day
        first = max(origin, Fraction(start))
    elif (hour := _next_hour(start, rate)) and hour < end:
        first = Fraction(hour)
        note = f"What comes before {rate.label(hour)} is taken for a leader, and has no cues."
        # A conform takes a movie with no timecode to start where its sheet does.
        if movie.stamp_s is not None:
            note += f" To spot it too, set `start_timecode` to {rate.label(start)}."
            start = hour
        notes.append(note)
    if not 0 < (end - start) / rate.fps <= limits.TRACK_SECONDS:
        message = f"It runs from {rate.label(math.floor(origin))} to {rate.label(end)}"
        hint = "Leave `start_timecode` out: the file has its own." if asked is not None else "Split it into reels."
        hours = limits.TRACK_SECONDS // 3600
        message += f", and a track of up to {hours} hours from {rate.label(start)} does not reach its end."
        raise refusal(message, hint, "/path" if asked is None else "/start_timecode")
    return MovieClock(rate, origin, start, first, end, tuple(notes))


def _rate(movie: Movie, request: SpotPicture) -> FrameRate:
    asked = RATES[request.fps] if request.fps else None
    if not movie.rate:
        if asked:
            return asked
        hint = f"Set `fps` to the picture's rate: {', '.join(RATES)}."
        raise refusal("It has no picture, and so no frame rate.", hint, "/fps")
    # With no timecode, nothing says whether it counts in drop frame.
    if asked and asked != movie.rate and (asked.fps != movie.rate.fps or movie.stamp_s is not None):
        raise refusal(f"It is at {movie.rate.name} fps, not {asked.name}.", f"Set `fps` to {movie.rate.name}.", "/fps")
    return asked or movie.rate


def _asked_start(request: SpotPicture, rate: FrameRate) -> int | None:
    try:
        return rate.frame(read_time(request.start_timecode, "timecode").value) if request.start_timecode else None
    except HitpointError as error:
        raise refusal(error.message, f"Write it like {rate.label(0)}.", "/start_timecode") from None


def _next_hour(frame: int, rate: FrameRate) -> int | None:
    """If it is so near that a leader would fit before it."""
    per_hour = rate.frames_per_day // 24
    is_near = int(rate.label(frame).split(":")[1]) >= _LEADER_FROM_MINUTE
    return (frame // per_hour + 1) * per_hour if is_near else None
