"""What a cue's `pan` and `lfe_db`, and the track's layout, ask of its sound."""

from ..schema.layouts import Layout
from ..schema.output import STEREO
from ..schema.pan import Pan, read_pan
from ..sounds.panned import PanOrder
from ..sounds.shaped import Shape
from .plan import CuePlan
from .rendered import CueSound, PartSound


def pan_of(cue: CuePlan) -> Pan | None:
    return None if cue.cue.pan is None else read_pan(cue.cue.pan)


def is_panned(cue: CuePlan, layout: Layout) -> bool:
    """Whether its sound gets other channels or another place. A stereo track has no depth."""
    pan = pan_of(cue)
    return len(layout.channels) > STEREO or bool(pan and (pan.start.across or pan.end.across))


def pan_order(item: CueSound, layout: Layout) -> PanOrder:
    cue = item.cue
    parts = tuple((part.order, part.sound) for part in item.parts)
    return PanOrder(item.sound, parts, cue.shape, layout, pan_of(cue), cue.cue.lfe_db, item.label)


def spread_order(part: PartSound, layout: Layout) -> PanOrder:
    """For a layer that is to be summed with a surround file."""
    return PanOrder(part.sound, ((part.order, part.sound),), Shape(), layout, label=part.label)
