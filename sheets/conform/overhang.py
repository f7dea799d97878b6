"""Doubts about a sound whose length is written as a number, and so cannot follow the picture."""

from fractions import Fraction
from math import floor

from ...schema.cue_sheet import FILE_KEYS
from ...schema.errors import Faults
from ...timeline.clock import exact, to_samples
from ...timeline.conform.landing import END
from ...timeline.strokes import stroke_times
from .edges import frames_said
from .moves import Move, Mover, anchor_of
from .timed import TimedSheet

_SHORTEST_TAIL_S = 0.05
_MOST_STROKES_FOLLOWED = 64


def tail_doubt(timed: TimedSheet, mover: Mover, index: int, move: Move) -> str | None:
    """For a `max_tail_s` that ended within half a frame of a cut, and now plays over it."""
    item = timed.sourced[index]
    cue = item.cue
    is_file = item.owner is not None and any(getattr(timed.sheet.cues[item.owner], key) for key in FILE_KEYS)
    hit_is_on_cue = (cue.sync == "hit" and cue.sync_at_s is None) or (is_file and cue.sync != "end")
    if not (tail_s := cue.finish.max_tail_s) or cue.repeat or not hit_is_on_cue:
        return None
    clock = timed.clock
    hit = clock.start_frame + ((timed.spans[index].at or 0) + exact(cue.offset_ms) / 1000) * clock.fps
    cut = floor(hit + exact(tail_s) * clock.fps + Fraction(1, 2))
    if cut <= timed.frames[index] or not mover.comparison.is_on_cut(cut - 1, END):
        return None
    landing = mover.comparison.follow(cut - 1, END)
    shift = move.landing.frame - timed.frames[index]
    new_cut = landing.frame + 1
    stop = min(cut + shift, move.edges["ends"].landing.frame) if "ends" in move.edges else cut + shift
    if stop <= new_cut:
        return None
    ended = f"Its `max_tail_s` of {tail_s:g} ended on a cut"
    fits_s = floor((new_cut - hit - shift) / clock.fps * 1000) / 1000
    is_elsewhere = mover.comparison.picture_around(landing.frame) != mover.comparison.picture_around(move.landing.frame)
    if fits_s < _SHORTEST_TAIL_S or is_elsewhere:
        return f"{ended}, which no longer comes after the cue. Set it anew, or give `ends`."
    return f"{ended}, and now plays {frames_said(stop - new_cut)} past it. Set it to {fits_s:g}, or give `ends`."


def pattern_doubt(timed: TimedSheet, mover: Mover, index: int, move: Move) -> str | None:
    """For a pattern of so many `times`, whose strokes all move as its first does."""
    cue = timed.sheet.cues[index]
    if not (cue.repeat and cue.repeat.times) or anchor_of(cue, timed.sheet.defaults) == "fixed":
        return None
    clock = timed.clock
    times = stroke_times(cue, timed.spans[index], timed.positions, "", Faults())
    shift = move.landing.frame - timed.frames[index]
    step = len(times) // _MOST_STROKES_FOLLOWED + 1
    for number in sorted({*range(1, len(times), step), len(times) - 1} - {0, -1}):
        frame = clock.start_frame + clock.frame_at(to_samples(times[number], clock.sample_rate))
        landings = (mover.comparison.follow(frame, anchor) for anchor in (None, "cut"))
        if not any(landing.verdict != "removed" and landing.frame == frame + shift for landing in landings):
            return (
                f"The picture has changed under the pattern: stroke {number + 1} of {len(times)} is off its frame. "
                "With `ends` in place of `times`, a pattern fills its span."
            )
    return None
