"""The markers of an AAF mob."""

from typing import Any

from aaf2 import components, mobslots

from . import build
from .aaf_source import edit_rate, is_a, value


def markers_of(mob: Any) -> list[build.Mark]:
    """Their times count from the mob's start."""
    return [
        (marker["Position"].value / edit_rate(slot), *_texts(marker))
        for slot in mob.slots
        if is_a(slot, mobslots.EventMobSlot)
        for marker in getattr(slot.segment, "components", [slot.segment])
        if is_a(marker, components.CommentMarker)
    ]


def _texts(marker: Any) -> tuple[str, str]:
    """Name and note. Resolve keeps the name in `CommentMarkerUser`, which Avid fills with the editor's login."""
    user = value(marker, "CommentMarkerUser") or ""
    comment = value(marker, "Comment") or ""
    is_avid = value(marker, "CommentMarkerAttributeList") is not None
    if is_avid or user in ("", comment):
        return comment or user, ""
    return user, comment
