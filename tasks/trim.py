"""Drops what is inaudible at the end of each cue's sound, if the sheet asks for that."""

from dataclasses import replace

from ..sheets.plan import Plan
from ..sheets.rendered import CueSound, CueSounds
from ..sounds.placeable import Sound
from ..sounds.trimmed import TrimOrder, trim_tail
from .kinds import Outcome, cached


class _Trimmed(Outcome):
    sound: Sound

    def still_holds(self) -> bool:
        return self.sound.is_intact()


def trim_tails(plan: Plan, cue_sounds: CueSounds) -> CueSounds:
    if not plan.sheet.output.trim_tails:
        return cue_sounds
    trimmed = _trim_tail([_order(item, plan.clock.sample_rate) for item in cue_sounds.cues])
    cues = [replace(item, sound=done.sound) for item, done in zip(cue_sounds.cues, trimmed, strict=True)]
    return replace(cue_sounds, cues=cues)


def _order(item: CueSound, sample_rate: int) -> TrimOrder:
    shape = item.cue.shape
    last_entry = shape.strokes[-1].offset + max(layer.offset for layer in shape.layers)
    return TrimOrder(item.sound, sample_rate, max(0, last_entry), item.label)


@cached("Trimming tails", _Trimmed)
def _trim_tail(order: TrimOrder) -> _Trimmed:
    return _Trimmed(sound=trim_tail(order))
