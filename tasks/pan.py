"""Gives each cue's sound the channels of the track, and its place among them."""

from dataclasses import replace

from ..schema.output import STEREO
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds
from ..sounds.panned import PanOrder, render_panned
from ..sounds.placeable import Sound
from .kinds import Outcome, cached


class _Panned(Outcome):
    sound: Sound

    def still_holds(self) -> bool:
        return self.sound.is_intact()


def pan_sounds(plan: Plan, cue_sounds: CueSounds) -> CueSounds:
    output = plan.sheet.output
    if output.channel_count == STEREO:
        return cue_sounds
    orders = [PanOrder(item.sound, output.layout, plan.clock.sample_rate, item.label) for item in cue_sounds.cues]
    cues = [replace(item, sound=one.sound) for item, one in zip(cue_sounds.cues, _pan_sound(orders), strict=True)]
    return replace(cue_sounds, cues=cues)


@cached("Panning sounds", _Panned)
def _pan_sound(order: PanOrder) -> _Panned:
    return _Panned(sound=render_panned(order))
