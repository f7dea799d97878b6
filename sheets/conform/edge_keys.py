"""Writes a cue's conformed start and end, each in the unit that it had."""

from fractions import Fraction

from ...schema.base import Json
from ...schema.cue_sheet import POSITIONS
from ...schema.edge import Edge
from ...timeline.clock import Clock, exact, to_samples
from ...timeline.positions import moved_position, written_seconds
from .moves import EdgeMove, Move
from .sub_frame import later_by
from .timed import TimedSheet


def with_edges(raw: Json, timed: TimedSheet, index: int, move: Move, clock: Clock, later: int | None) -> Json:
    """`raw` is the cue in its new place. The other arguments are as for `moved_cue`."""
    cue = timed.sheet.cues[index]
    position = {key: raw[key] for key in POSITIONS if raw.get(key) is not None}
    for key, time in timed.edges(index).items():
        edge = move.edges[key]
        written: Edge = getattr(cue, key)
        if edge.cue:
            raw[key] = raw[key] if written.cue else {"cue": edge.cue}
        else:
            raw[key] = _moved(written, time, edge, timed, clock, later) or raw[key]
            if edge.is_on_cue and _sample(position, clock) not in (None, _sample(raw[key], clock)):
                raw[key] = dict(position)  # Its own unit cannot hold the cue's very sample.
        if edge.was:
            raw["was"] = raw["was"] | {key: edge.was | {"left_at": edge.landing.frame}}
    return raw


def _moved(written: Edge, time: Fraction, edge: EdgeMove, timed: TimedSheet, clock: Clock, later: int | None) -> Json:
    """Empty if it stays as it is written."""
    landing = edge.landing
    before = edge.frame - timed.clock.start_frame
    after = landing.frame - clock.start_frame
    if written.at_bar and later is not None and landing.frame == edge.frame + later:
        return {}
    if written.at_bar or (written.cue and not timed.opens_frame(time)):
        return {"at_seconds": max(0.0, written_seconds(time + (after - before) / clock.fps))}
    if written.cue:
        return {"at_timecode": clock.label(after)}
    if (before, edge.frame) == (after, landing.frame) and not landing.late_s:
        return {}
    position = dict(moved_position(written, POSITIONS, clock, before, after))
    return later_by(position, landing.late_s, timed.sheet.defaults, clock) if landing.late_s else position


def _sample(position: Json, clock: Clock) -> int | None:
    """None for a bar."""
    place = Edge.model_validate(position)
    frame = place.at_frame
    if place.at_timecode and clock.rate:
        frame = (clock.rate.frame(place.at_timecode) - clock.start_frame) % clock.rate.frames_per_day
    if frame is not None:
        return to_samples(frame / clock.fps, clock.sample_rate)
    return place.at_samples if place.at_seconds is None else to_samples(exact(place.at_seconds), clock.sample_rate)


def without_beats(raw: Json, timed: TimedSheet, index: int) -> Json:
    """For a sheet that has no tempo: a pattern on beats counts seconds, at the tempo under its first stroke."""
    repeat = timed.sheet.cues[index].repeat
    if not (repeat and repeat.every_beats and (pulse := timed.positions.pulse(""))):
        return raw
    at = timed.spans[index].at or 0
    beat_s = next((beat_s for time, beat_s in reversed(pulse) if time <= at), pulse[0][1])
    beats = {"every_seconds": repeat.every_beats, "to_seconds": repeat.to_beats}
    kept = {key: value for key, value in raw["repeat"].items() if not key.endswith("_beats")}
    return raw | {"repeat": {key: round(count * float(beat_s), 9) for key, count in beats.items() if count} | kept}


def frames_to_hold(timed: TimedSheet, index: int, move: Move) -> list[int]:
    """The new frames that a cue's track must have: its own, and those of the edges that the old track held."""
    frames = [move.landing.frame]
    for key, time in timed.edges(index).items():
        outer = timed.outer_frame(key, time)
        if 0 <= outer - timed.clock.start_frame < timed.clock.frames_in(timed.length):
            frames.append(outer + move.edges[key].landing.frame - move.edges[key].frame)
    return frames
