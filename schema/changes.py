"""What one delivery tells the next, and what the next says has changed."""

from datetime import datetime

from pydantic import FiniteFloat, PositiveInt

from .base import Record

LEDGER_FORMAT = 1


class HeldClip(Record):
    """A cue as the mixer has it."""

    id: str
    name: str
    track: str | None
    file: str | None
    """Its clip's name, which may be in an earlier delivery. Null with `stems: none`."""
    reel: str | None
    sound: str | None
    """A digest of the placed sound with the cue's gain, wherever it lies. Null if that is not known."""
    coding: str | None
    """A digest of the ledger's `coding` and `gain_db` when the clip was written."""
    time_reference: int
    duration_samples: int
    hit_offset_samples: int
    sounding: tuple[int, int]
    """The start and stop of its sound, in samples from its HIT."""
    start_timecode: str | None
    hit_timecode: str | None

    @property
    def hit_reference(self) -> int:
        """Samples from midnight to its HIT."""
        return self.time_reference + self.hit_offset_samples


class Ledger(Record):
    """All that the mixer holds after a delivery, so that the next one needs no other file."""

    format_version: int = LEDGER_FORMAT
    name: str
    created: datetime | None
    by_agent: bool
    sample_rate: PositiveInt
    gain_db: FiniteFloat
    coding: dict[str, str]
    """The settings that every clip depends on. Empty if they are not known."""
    cue_marks: list[str]
    """They tell this sheet from another of its name."""
    clips: list[HeldClip]
    two_pop: str | None = None
    """Its timecode."""


class EarlierDelivery(Record):
    folder: str
    ledger: Ledger


class Changes(Record):
    """Cue ids, in the sheet's order. Each is in one list."""

    since: str
    """The earlier delivery's folder."""
    gain_kept: bool
    added: list[str]
    moved: list[str]
    changed: list[str]
    removed: list[str]
    unchanged: list[str]
    skipped: list[str]
    """They failed this time, so their earlier clips stand."""
