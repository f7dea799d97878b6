"""A cut's markers, or its cut points."""

from fractions import Fraction

from ..cut import Cut
from .spots import Spot, Spotting, Time, refusal


def spots_of_cut(cut: Cut, points: str) -> Spotting:
    if points == "cuts":
        found = [(shot.start, 0, shot.name or shot.file or shot.reel, "") for shot in cut.shots]
    else:
        markers = sorted(cut.markers, key=lambda marker: marker.frame)
        found = [(*divmod(marker.frame, 1), marker.name, marker.note) for marker in markers]
    if not found:
        other = "markers" if points == "cuts" else "cuts"
        raise refusal(f"It has no {points}.", f"Set `points` to {other} to make cues of those.", "/points")
    spotting = Spotting(name=cut.name, rate=cut.rate, notes=list(cut.notes))
    for frame, subframe, name, note in found:
        label = cut.rate.label(frame)
        time = Time("at_timecode", label, Fraction(subframe))
        spotting.spots.append(Spot(f"The {points.removesuffix('s')} at {label}", time, name, note))
    if cut.shots:  # A list of markers alone does not say where the picture starts and ends.
        spotting.start = cut.rate.label(min(cut.start, found[0][0]))
        spotting.end = cut.rate.label(cut.stop)
    return spotting
