"""The orders that give rendered sounds the track's channels, and their places among them."""

from ..schema.layouts import Layout
from ..sounds.panned import PanOrder
from ..sounds.shaped import Shape
from .panning import pan_of
from .rendered import CueSound, PartSound


def pan_order(item: CueSound, layout: Layout) -> PanOrder:
    cue = item.cue
    parts = tuple((part.order, part.sound) for part in item.parts)
    return PanOrder(item.sound, parts, cue.shape, layout, pan_of(cue), cue.cue.lfe_db, item.label)


def spread_order(part: PartSound, layout: Layout) -> PanOrder:
    """For a layer that is to be summed with a surround file."""
    return PanOrder(part.sound, ((part.order, part.sound),), Shape(), layout, label=part.label)
