"""What a delivery says of its levels."""

from .base import Record


class Levels(Record):
    """The track's levels, after `gain_db`. Null where there is nothing to measure."""

    gain_db: float
    loudness_lufs: float | None
    true_peak_dbtp: float | None
    clipped: bool
