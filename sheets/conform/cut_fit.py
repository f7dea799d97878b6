"""Brings two cuts onto a sheet's clock, and says where they do not fit it."""

from dataclasses import dataclass, replace

from ...schema.delivery import Notice
from ...schema.errors import HitpointError
from ...timeline.clock import Clock
from ...timeline.conform.follow import Follower
from ...timeline.conform.memory import edit_digest
from ...timeline.cut import Cut
from ...timeline.timecode import FrameRate

_MOST_NOTES = 20
_USUAL_MARGIN_S = 30
"""A sheet may be this much longer than its picture, for a leader or for tails."""


@dataclass(frozen=True)
class Fit:
    old: Cut
    new: Cut
    warnings: list[Notice]
    doubt: str | None
    """Why no cue's place is certain."""


def fit_cuts(clock: Clock, stop: int, cue_frames: list[int], old: Cut, new: Cut) -> Fit:
    """The sheet runs from its clock's start up to `stop`. The old cut may come back on another hour."""
    rate = clock.rate
    start = clock.start_frame
    warnings = []
    doubt = None
    assert rate
    old, new = at_rate(old, rate, "old", warnings), at_rate(new, rate, "new", warnings)
    spans = f"The sheet runs {_span(rate, start, stop)}, and the old cut {_span(rate, old.start, old.stop)}."
    outside = sum(not old.start <= frame < old.stop for frame in cue_frames)
    margin = _USUAL_MARGIN_S * rate.base
    if stop <= old.start or old.stop <= start:
        doubt = "The old cut does not fit the sheet, so its start was taken to be the sheet's."
        old = shifted(old, start - old.start - old.leader)
        misfit = f"{spans} They were lined up at their starts."
    elif (start, stop) == (new.start + new.leader, new.stop) != (old.start + old.leader, old.stop):
        misfit = f"{spans} The sheet has the new cut's length: it may be conformed already, or the cuts swapped."
    elif outside or not (-old.leader <= old.start - start <= margin and 0 <= stop - old.stop <= margin):
        misfit = spans + (f" {outside} of its cues are outside the cut." if outside else "")
    else:
        misfit = None
    if not doubt and 2 * outside > len(cue_frames):
        doubt = "Most cues lie outside the old cut, so it may not be the one that the sheet was made for."
    warnings += (
        [Notice(code="old_cut_mismatch", text=f"The old cut does not fit the sheet. {misfit}")] if misfit else []
    )
    return Fit(old, new, warnings, doubt)


def is_same_edit(kept: Cut, given: Cut, rate: FrameRate) -> bool:
    """Whatever the names and formats of their files."""
    pair = Follower.between(at_rate(kept, rate, "old", []), at_rate(given, rate, "old", []))
    return edit_digest(pair.old) == edit_digest(pair.new)


def at_rate(cut: Cut, rate: FrameRate, which: str, warnings: list[Notice], what: str = "cut") -> Cut:
    field = f"/{which}_{what}"
    rates = f"The {which} {what} is at {cut.rate.name} fps, and the sheet at {rate.name}."
    if cut.rate.base != rate.base:
        raise HitpointError("invalid_request", rates, field, "Set the sheet's `fps` to the picture's.")
    if not cut.shots and not cut.covered:
        raise HitpointError("invalid_request", f"The {which} cut has no picture.", field, "Export its video tracks.")
    notes = cut.notes[:_MOST_NOTES] + [f"{len(cut.notes) - _MOST_NOTES} more notes."] * (len(cut.notes) > _MOST_NOTES)
    warnings += [Notice(code="cut_note", text=f"The {which} {what}: {note}") for note in notes]
    if cut.rate == rate:
        return cut
    warnings.append(Notice(code="rate_differs", text=f"{rates} They are matched frame for frame from its start."))
    hour = cut.rate.frames_per_day // 24
    hours = round(cut.start / hour)
    return replace(shifted(cut, hours * (rate.frames_per_day // 24 - hour)), rate=rate)


def shifted(cut: Cut, frames: int) -> Cut:
    clips = [replace(clip, start=clip.start + frames, stop=clip.stop + frames) for clip in cut.clips]
    sound_stop = cut.sound_stop and cut.sound_stop + frames
    return replace(cut, start=cut.start + frames, stop=cut.stop + frames, clips=clips, sound_stop=sound_stop)


def _span(rate: FrameRate, start: int, stop: int) -> str:
    return f"from {rate.label(start)} to {rate.label(stop)}"
