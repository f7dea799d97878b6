"""What the braam, drone, downer and tick share: they are made at one inner rate, and converted at the end."""

from abc import abstractmethod
from math import ceil

import numpy as np

from ...schema.sound import LAYERS, Layer
from ..audio import Audio, db_to_gain
from ..true_peak import true_peak
from .kind import PEAK_DBTP, Kind, LayeredSound
from .parts import RATE, Rng, at_rate, frames_in, rise
from .recipe import Recipe

_ALIGNED = 160
"""A multiple of this many inner frames is a whole number of frames at every session rate."""
_EDGE_S = 0.002


def numbers(names: str) -> frozenset[str]:
    return frozenset(names.split())


class TunedKind(Kind):
    has_lead = False
    """Whether it sounds before the sync point. If not, a lead is silence."""

    @abstractmethod
    def layers(self, recipe: Recipe, rng: Rng, lead: int, after: int) -> dict[Layer, np.ndarray]:
        """Mid and side at the inner rate, at most `lead` + `after` frames long, with silent ends."""

    def play(
        self, recipe: Recipe, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool
    ) -> LayeredSound:
        """The layers are always apart, so `coherent` changes nothing."""
        lead = round(whoosh_s * sample_rate)
        frames = lead + round(length_s * sample_rate)
        inner_lead = _ALIGNED * ceil(frames_in(whoosh_s) / _ALIGNED) if self.has_lead else 0
        inner = self.layers(recipe, np.random.default_rng(seed), inner_lead, frames_in(length_s))
        gain = np.float32(db_to_gain(PEAK_DBTP) / _peak_of_mix(list(inner.values())))
        start = lead - inner_lead * sample_rate // RATE
        # One layer at a time, because two minutes of one at 192 kHz are 184 MB.
        names: list[Layer] = [name for name in LAYERS if name in inner]
        return LayeredSound({name: _laid(inner.pop(name) * gain, sample_rate, start, frames) for name in names}, lead)


def _peak_of_mix(layers: list[np.ndarray]) -> float:
    mix = np.zeros((max(audio.shape[1] for audio in layers), 2), np.float32)
    for mid, side in layers:
        mix[: len(mid), 0] += mid + side
        mix[: len(mid), 1] += mid - side
    return true_peak(mix)


def _laid(audio: np.ndarray, sample_rate: int, start: int, frames: int) -> Audio:
    """Left and right at the session's rate, from frame `start`, which may be just before the layer's first."""
    layer = np.zeros((frames, 2), np.float32)
    first = max(start, 0)
    mid, side = (at_rate(row, RATE, sample_rate)[first - start : frames - start] for row in audio)
    sounding = layer[first : first + len(mid)]
    np.add(mid, side, out=sounding[:, 0])
    np.subtract(mid, side, out=sounding[:, 1])
    count = round(_EDGE_S * sample_rate)
    edge = rise(np.arange(count, dtype=np.float32), count)[:, None]
    sounding[-count:] *= edge[::-1]
    if start < 0:
        sounding[:count] *= edge
    sounding[0] = 0
    return layer
