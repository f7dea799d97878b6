"""Trims and fades the finished sound of each cue that has a `clip`."""

from dataclasses import replace

from ..sheets.rendered import CueSounds
from ..sounds.clip_edits import WHOLE, ClipOrder, render_clip
from ..sounds.placeable import Sound
from .kinds import Outcome, cached


class _Edited(Outcome):
    sound: Sound

    def still_holds(self) -> bool:
        return self.sound.is_intact()


def edit_clips(cue_sounds: CueSounds) -> CueSounds:
    cues = list(cue_sounds.cues)
    orders = {n: ClipOrder(item.sound, item.trims, item.label) for n, item in enumerate(cues) if item.trims != WHOLE}
    for index, edited in zip(orders, _edit_clip(list(orders.values())), strict=True):
        cues[index] = replace(cues[index], sound=edited.sound)
    return replace(cue_sounds, cues=cues)


@cached("Editing clips", _Edited)
def _edit_clip(order: ClipOrder) -> _Edited:
    return _Edited(sound=render_clip(order))
