"""A cue's sound without its inaudible end."""

from dataclasses import dataclass, field
from typing import Any

from ..dsp.tails import without_dead_tail
from .placeable import Sound, cached_sound


@dataclass(frozen=True)
class TrimOrder:
    sound: Sound
    sample_rate: int
    last_entry: int
    """Samples from the sync point to that of its last layer in its last stroke."""
    label: str = field(default="", compare=False)

    @property
    def content(self) -> Any:
        return [self.sound.model_dump(), self.sample_rate, self.last_entry]


def trim_tail(order: TrimOrder) -> Sound:
    """Its sync point, its peak and its loudest sample stay as they are."""
    sound = order.sound
    audio = without_dead_tail(sound.load(), order.sample_rate, keep=sound.sync_sample + order.last_entry + 1)
    if len(audio) == sound.frames:
        return sound
    return cached_sound(audio, sound.sync_sample, sound.sync_by)
