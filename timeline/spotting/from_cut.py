"""A cut's markers, or its cut points."""

from collections.abc import Sequence
from fractions import Fraction

from ...schema.base import SampleRate, choices
from ...schema.errors import HitpointError
from ..clock import to_samples
from ..conform.overlays import see_through
from ..conform.tracks import by_track, ignoring, passed_over
from ..cut import Cut
from .spots import Spot, Spotting, Time, refusal

_SLACK = Fraction(1, 4000)
"""In frames: half a sample. Retimed clips leave markers this close to the frame that they were put on."""


def spots_of_cut(cut: Cut, points: str, ignore_tracks: Sequence[str]) -> Spotting:
    (seen,) = see_through(*ignoring({"": cut}, ignore_tracks))
    cut = seen.top
    notes = list(cut.notes)
    if points == "cuts":
        if tracks := passed_over(cut):
            notes.append(f"Passed over, as no part of the edit: {'; '.join(tracks)}.")
        if tracks := by_track(cut, seen.contested):
            notes.append(f"Taken for shots: {'; '.join(tracks)}. If they are overlays, set `ignore_tracks`.")
        if len(cut.shots) == 1 and len(cut.covered) > 1:
            notes.insert(0, f"It reads as one shot, over {len(cut.covered)} more. Set `ignore_tracks` to see those.")
        found = [(shot.start, 0, shot.name or shot.file or shot.reel, "") for shot in cut.shots]
    else:
        markers = sorted(cut.markers, key=lambda marker: marker.frame)
        found = [(*_frame_and_rest(marker.frame, cut), marker.name, marker.note) for marker in markers]
    if not found:
        raise _nothing_found(cut, points)
    spotting = Spotting(name=cut.name, rate=cut.rate, notes=notes)
    for frame, subframe, name, note in found:
        label = cut.rate.label(frame)
        time = Time("at_timecode", label, Fraction(subframe))
        spotting.spots.append(Spot(f"The {points.removesuffix('s')} at {label}", time, name, note))
    if cut.shots or cut.states_start:  # A list of markers alone does not say where the picture starts and ends.
        spotting.start = cut.rate.label(min(cut.start, found[0][0]))
        spotting.end = cut.rate.label(cut.stop)
    if cut.sample_rate in choices(SampleRate):
        spotting.sample_rate = cut.sample_rate
    return spotting


def _frame_and_rest(frame: Fraction, cut: Cut) -> tuple[int, Fraction]:
    """A marker on the sample that is nearest to a frame's start is on that frame.

    One on the sample before is counted back from that frame, since programs round a frame's start in different ways.
    """
    nearest = round(frame)
    if cut.sample_rate:
        own, framed = (to_samples((at - cut.start) / cut.rate.fps, cut.sample_rate) for at in (frame, nearest))
        if own == framed - 1:
            return nearest, frame - nearest
        is_on_frame = own == framed
    else:
        is_on_frame = abs(frame - nearest) < _SLACK
    return (nearest, Fraction(0)) if is_on_frame else divmod(frame, 1)


def _nothing_found(cut: Cut, points: str) -> HitpointError:
    if not cut.shots and not cut.markers:
        hint = "Put markers in the sequence, or include its picture tracks, and export it again."
        return refusal("It has neither markers nor picture.", hint)
    other = "markers" if points == "cuts" else "cuts"
    hint = f"Set `points` to {other} (`hitpoint import --points {other}`) to make cues of those."
    return refusal(f"It has no {points}.", hint, "/points")
