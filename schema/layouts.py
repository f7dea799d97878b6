"""The layouts of a delivery: their channels in the WAV order."""

from typing import NamedTuple


class Layout(NamedTuple):
    name: str
    channels: tuple[str, ...]
    mask: int
    """The channel mask of WAVE_FORMAT_EXTENSIBLE."""


_ROWS = (
    Layout("stereo", ("L", "R"), 0x3),
    Layout("5.1", ("L", "R", "C", "LFE", "Ls", "Rs"), 0x3F),
    Layout("7.1", ("L", "R", "C", "LFE", "Lrs", "Rrs", "Lss", "Rss"), 0x63F),
)
LAYOUTS = {row.name: row for row in _ROWS}
LAYOUT_OF_COUNT = {len(row.channels): row for row in _ROWS}
