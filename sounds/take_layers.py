"""A take's layers, lined up with the sound that a cue plays of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..dsp.audio import Audio
from ..dsp.finish.chain import master
from ..dsp.finish.layers import shape_layers
from ..dsp.resample import resample
from ..dsp.surround.curves import step_frames
from ..dsp.surround.layers import DEBRIS, as_found_in, sub_gains
from ..schema.sound import Layer
from ..schema.take import Take
from .placeable import take_settings
from .sound_order import SoundOrder
from .take_audio import load_layers


@dataclass(frozen=True)
class TakeLayers:
    take: Take
    order: SoundOrder
    first: int
    frames: int
    """The cue plays so many frames of the ordered sound, from the `first`."""

    @cached_property
    def _shaped(self) -> dict[Layer, Audio]:
        take = self.take
        return shape_layers(load_layers(take), take.hit_sample, take.sample_rate, take_settings(take, self.order))[0]

    def sub_gains(self) -> np.ndarray:
        if not self._shaped:
            return np.zeros(1)
        own_rate = self.take.sample_rate
        rate = self.order.sample_rate
        gains = sub_gains(self._shaped, own_rate)
        times_s = (self.first + np.arange(0, self.frames, step_frames(rate))) / rate
        return np.interp(times_s, np.arange(len(gains)) * step_frames(own_rate) / own_rate, gains)

    def debris_in(self, audio: Audio) -> Audio | None:
        """The part of the cue's stereo sound that is the Debris, with its reverb."""
        take = self.take
        if not (layers := [layer for name, layer in self._shaped.items() if name in DEBRIS]):
            return None
        linear = take_settings(take, self.order).but({"drive": 0, "ember": 0})
        debris = master(np.sum(layers, axis=0), take.hit_sample, take.sample_rate, linear)
        debris = resample(debris, take.sample_rate, self.order.sample_rate)
        before = max(0, -self.first)
        debris = np.pad(debris, ((before, self.frames), (0, 0)))[self.first + before :][: self.frames]
        return as_found_in(audio, debris)
