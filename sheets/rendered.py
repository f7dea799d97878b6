"""A plan's cues, each with the audio that it plays."""

from dataclasses import dataclass
from typing import Any

from ..schema.delivery import FailedCue
from ..schema.take import Take
from ..sounds.placeable import Sound, SoundOrder
from .plan import CuePlan


@dataclass(frozen=True)
class CueSound:
    """A cue and its sound."""

    cue: CuePlan
    order: SoundOrder
    sound: Sound

    @property
    def content(self) -> Any:
        return [self.order.content, self.sound.digest, self.sound.sync_sample]

    @property
    def label(self) -> str:
        return self.cue.name


@dataclass(frozen=True)
class CueSounds:
    takes: dict[str, Take]
    cues: list[CueSound]
    failed: list[FailedCue]
