"""Which cues a conform has left for a person to settle."""

from typing import Any

from .time_ops import Times


def to_review(sheet: dict[str, Any]) -> list[dict[str, Any]]:
    """A guess is settled once somebody accepts it, or moves the cue to another frame."""
    times = Times(sheet["timeline"])
    guessed = (cue for cue in sheet["cues"] if cue.get("was", {}).get("review"))
    return [cue for cue in guessed if times.frame(cue) == cue["was"]["left_at"]]
