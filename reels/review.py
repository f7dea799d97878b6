"""Which of a reel's cues a conform has left for a person to settle."""

from ..schema.base import Json
from ..schema.cue_sheet import Cue
from ..sheets.reviews import review_of
from .time_ops import Times


def to_review(sheet: Json) -> list[Json]:
    times = Times(sheet["timeline"])
    guessed = (cue for cue in sheet["cues"] if cue.get("was", {}).get("review"))
    return [cue for cue in guessed if review_of(Cue.model_validate(cue), times.positions)]


def lost(sheet: Json) -> list[Json]:
    """The cues that a conform switched off, and that nobody has switched on or left out."""
    is_on = sheet.get("defaults", {}).get("enabled", True)
    off = (cue for cue in sheet["cues"] if cue.get("was", {}).get("disabled") and not cue.get("enabled", is_on))
    return [cue for cue in off if not cue["was"].get("left_out")]
