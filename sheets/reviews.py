"""What a conform has left on a sheet's cues for a person to look at."""

from collections.abc import Sequence
from fractions import Fraction

from ..schema.cue_sheet import EDGES, Cue, Was
from ..schema.delivery import Notice
from ..schema.text import listed
from ..timeline.clock import Clock, to_samples
from ..timeline.positions import Positions

_GUESS = "Its place was a guess."
_NAMED = 12
EDGE_ROUNDING_S = Fraction(1, 1000)
"""An edge in seconds that is this near to a frame's start was meant for it."""


def open_review(was: Was | None, frame: int) -> str | None:
    """Why a cue at this record frame is in doubt. None once somebody has accepted it, moved it or left it out."""
    return (was.reason or _GUESS) if was and was.review and not was.left_out and was.left_at == frame else None


def review_of(cue: Cue, positions: Positions) -> str | None:
    """The same for a cue as it is written. A doubt about its length alone is also settled by a new length."""
    if not cue.was or has_new_length(cue, positions):
        return None
    return open_review(cue.was, positions.frame(cue, ""))


def has_new_length(cue: Cue, positions: Positions) -> bool:
    """Whether somebody has set its `starts`, `ends` or `max_tail_s` since a conform doubted only its length."""
    if not (cue.was and cue.was.only_length):
        return False
    for edge, was in ((getattr(cue, key), getattr(cue.was, key)) for key in EDGES):
        if (edge is None) != (was is None):
            return True
        if (
            edge
            and not edge.cue
            and edge_frame(positions.seconds(edge, "") or Fraction(0), positions.clock) != was.left_at
        ):
            return True
    return cue.finish.max_tail_s != cue.was.max_tail_s


def edge_frame(time: Fraction, clock: Clock) -> int:
    """The record frame, from midnight."""
    return clock.start_frame + clock.frame_at(to_samples(time + EDGE_ROUNDING_S, clock.sample_rate))


def is_lost(cue: Cue) -> bool:
    """A conform switched it off, as its picture was cut, and nobody has switched it on or left it out."""
    return bool(cue.was and cue.was.disabled and not (cue.enabled or cue.was.left_out))


def review_notice(cue_id: str, reason: str) -> Notice:
    text = f"To review after a picture change: {reason} To settle it, accept or move the cue, or delete its `was`."
    return Notice(code="conform_review", text=text, cue=cue_id)


def lost_notice(ids: Sequence[str]) -> Notice:
    named = listed(ids, _NAMED)
    return Notice(code="cues_removed", text=f"Switched off, because a picture change cut their picture: {named}.")
