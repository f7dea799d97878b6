"""What a conform has left on a sheet's cues for a person to look at."""

from collections.abc import Sequence

from ..schema.cue_sheet import Cue, Was
from ..schema.delivery import Notice
from ..schema.text import listed

_GUESS = "Its place was a guess."
_NAMED = 12


def open_review(was: Was | None, frame: int) -> str | None:
    """Why a cue at this record frame is in doubt. None once somebody has accepted it, or moved it to another frame."""
    return (was.reason or _GUESS) if was and was.review and was.left_at == frame else None


def is_lost(cue: Cue) -> bool:
    """A conform switched it off, as its picture was cut, and nobody has switched it on."""
    return bool(cue.was and cue.was.disabled and not cue.enabled)


def review_notice(cue_id: str, reason: str) -> Notice:
    text = f"To review after a picture change: {reason} To settle it, accept or move the cue, or delete its `was`."
    return Notice(code="conform_review", text=text, cue=cue_id)


def lost_notice(ids: Sequence[str]) -> Notice:
    named = listed(ids, _NAMED)
    return Notice(code="cues_removed", text=f"Left out, because a picture change cut their picture: {named}.")
