"""Gives each cue's sound the channels of the track, and its place among them."""

from dataclasses import replace

from ..sheets.pan_orders import pan_order, spread_order
from ..sheets.panning import is_panned
from ..sheets.plan import Plan
from ..sheets.rendered import CueSound, CueSounds
from ..sounds.panned import PanOrder, render_panned
from ..sounds.placeable import Sound
from .kinds import Outcome, cached


class _Panned(Outcome):
    sound: Sound

    def still_holds(self) -> bool:
        return self.sound.is_intact()


def pan_sounds(plan: Plan, cue_sounds: CueSounds) -> CueSounds:
    layout = plan.sheet.output.layout
    cues = list(cue_sounds.cues)
    orders = {index: pan_order(item, layout) for index, item in enumerate(cues) if is_panned(item.cue, layout)}
    for index, panned in zip(orders, _pan_sound(list(orders.values())), strict=True):
        cues[index] = replace(cues[index], sound=panned.sound)
    return replace(cue_sounds, cues=cues)


def layer_sounds(item: CueSound) -> tuple[Sound, ...]:
    """The sounds of a cue's layers, in one layout: if one is a surround file, the others are spread like it."""
    layout = next((part.order.layout for part in item.parts if part.order.layout), None)
    if not layout or all(part.order.layout for part in item.parts):
        return tuple(part.sound for part in item.parts)
    return tuple(panned.sound for panned in _pan_sound([spread_order(part, layout) for part in item.parts]))


@cached("Panning sounds", _Panned)
def _pan_sound(order: PanOrder) -> _Panned:
    return _Panned(sound=render_panned(order))
