"""Finds the steps that gave reels their cuts."""

from typing import NamedTuple

from ...schema.reel_steps import Head
from ..database import run

_KEPT_AT_VERSION = 2


class CutStep(NamedTuple):
    version: int
    label: str
    job_id: str | None
    stands: bool


def of(reel: Head) -> list[CutStep]:
    """The edits that changed the reel's cut, oldest first."""
    query = (
        "SELECT version, label, job_id, live_since FROM reel_steps WHERE reel = ? AND kind = 'edit' AND EXISTS"
        " (SELECT 1 FROM json_each(changes) WHERE json_extract(value, '$[0]') = 'cut') ORDER BY version"
    )
    return [CutStep(version, label, job_id, live is not None) for version, label, job_id, live in run(query, reel.key)]


def cut_ids(reel: Head) -> list[str]:
    """Of every cut that the reel has had, the latest last."""
    query = "SELECT cut FROM reel_steps WHERE reel = ? AND cut IS NOT NULL GROUP BY cut ORDER BY max(version)"
    return [cut_id for (cut_id,) in run(query, reel.key)]


def kept_as(source: str) -> tuple[str, int] | None:
    """The reel that the dashboard made of a plain sheet's conform, and the version that gave it the cut."""
    query = "SELECT name FROM reels JOIN reel_steps s ON s.reel = id WHERE s.version = ? AND reason = ?"
    return next(((name, _KEPT_AT_VERSION) for (name,) in run(query, _KEPT_AT_VERSION, f"Kept from {source}")), None)
