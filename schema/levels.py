"""What a delivery says of its levels."""

from typing import Literal

from .base import Record


class Figures(Record):
    """What the meters read. Null where there is nothing to measure."""

    loudness_lufs: float | None
    true_peak_dbtp: float | None
    loudness_range_lu: float | None = None
    max_momentary_lufs: float | None = None
    max_short_term_lufs: float | None = None
    leq_m_db: float | None = None


class TrackLevels(Figures):
    """The track's levels, after `gain_db`."""

    gain_db: float
    clipped: bool
    target_lufs: float | None = None
    target_missed_lu: float | None = None
    """The loudness less the target: 0 when it is met, and below 0 when the track is quieter."""


class GroupLevels(Figures):
    """A group's cues alone, as they are in the delivered track."""

    cue_count: int
    gain_db: float = 0.0
    """The group's own."""


class Limit(Record):
    """A peak that allows no more gain than `gain_db`."""

    gain_db: float
    peak_of: Literal["track", "clip", "group stem"]
    cue_index: int
    """Of the cue that is loudest at that peak."""


class Levels(TrackLevels):
    groups: dict[str, GroupLevels] = {}  # noqa: RUF012
    held_by: Limit | None = None
    """Set if the gain is lower than was wanted."""
