"""A cue's sound in the channels of the track."""

from dataclasses import dataclass, field
from typing import Any

from ..dsp.audio import loudest_frame, sample_peak
from ..dsp.surround.upmix import upmix
from ..schema.layouts import Layout
from ..store.audio import cached_audio, checksum
from .placeable import Sound


@dataclass(frozen=True)
class PanOrder:
    sound: Sound
    layout: Layout
    sample_rate: int
    label: str = field(default="", compare=False)

    @property
    def content(self) -> Any:
        return [self.sound.digest, self.sound.sync_sample, self.sound.sync_by, self.layout.name, self.sample_rate]


def render_panned(order: PanOrder) -> Sound:
    audio = upmix(order.sound.load(), order.sample_rate, order.layout)
    stored = {"digest": cached_audio().put(audio), "checksum": checksum(audio), "is_take_mix": False, "altered": True}
    return order.sound.model_copy(update=stored | {"loudest_sample": loudest_frame(audio), "peak": sample_peak(audio)})
