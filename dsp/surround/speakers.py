"""Where each loudspeaker is among a layout's channels."""

from ...schema.layouts import Layout

FRONT = slice(0, 2)
CENTRE = 2
LFE = 3


def surround_pairs(layout: Layout) -> list[slice]:
    """Each is a left and a right channel. The pair that is nearest to the screen comes first."""
    lefts = [layout.channels.index(name) for name in ("Ls", "Lss", "Lrs") if name in layout.channels]
    return [slice(left, left + 2) for left in lefts]
