"""What whooshes, risers and reverses share: a clock that counts from the cue, and a level that is highest on it.

Noise and beating voices have chance peaks of several dB, and any of them could outdo the one on the cue. So the level
is ridden: it is held under a cusp everywhere, and held to that cusp just around the cue.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, ndimage, signal

from ...schema.sound import Layer
from ..audio import Audio
from .kind import LayeredSound, at_new_take_peak
from .noise import LONGEST_STEP, white
from .parts import RATE, Rng, at_rate, fast_size, rise

_ALIGNED = 160
"""A multiple of this many internal frames is a whole number of frames at every session rate."""
_SHORTEST_SIDE_S = 0.004
_CELL = 48
"""Levels are worked out for cells of a millisecond."""
_CUSP_DB = 5.0
_CUSP_S = 0.06
_TIP_DB = 1.0
_TIP_S = 0.015
_RIDE_CELLS = 3
_RIDE_PASSES = 3
_EDGE_S = 0.002
_TOP = np.asarray(signal.butter(8, 17_000, fs=RATE, output="sos"))
_BOTTOMS = [
    np.asarray(signal.butter(order, hz, "highpass", fs=RATE, output="sos")) for order, hz in ((2, 18), (2, 110))
]


@dataclass(frozen=True)
class Clock:
    """The frames of a sound at the internal rate. Its times are negative before the cue."""

    lead_s: float
    tail_s: float

    @classmethod
    def around(cls, lead_s: float, tail_s: float) -> "Clock":
        return cls(max(lead_s, _SHORTEST_SIDE_S), max(tail_s, _SHORTEST_SIDE_S))

    @property
    def cue(self) -> int:
        return _ALIGNED * int(np.ceil(self.lead_s * RATE / _ALIGNED))

    @property
    def frames(self) -> int:
        return self.cue + _ALIGNED * int(np.ceil(self.tail_s * RATE / _ALIGNED))

    @cached_property
    def time(self) -> np.ndarray:
        return ((np.arange(self.frames) - self.cue) / RATE).astype(np.float32)

    @cached_property
    def knots(self) -> np.ndarray:
        """For a moving filter. They are closer together in a shorter sound."""
        step = min(max(self.frames // 100, _ALIGNED), LONGEST_STEP)
        return np.arange(0, self.frames + step, step)

    def at_knots(self, curve: np.ndarray) -> np.ndarray:
        """As a column."""
        return curve[np.minimum(self.knots, self.frames - 1), None]

    def noise(self, rng: Rng, side: float) -> np.ndarray:
        """Mid and side. It is drawn outwards from the cue, so another length has the same noise around the cue."""
        before, after = rng.spawn(2)
        both = np.r_[white(before, self.cue, 2)[::-1], white(after, self.frames - self.cue, 2)]
        return both.T * np.array([[1], [side]], np.float32)

    def wander(self, rng: Rng, rate_hz: float) -> np.ndarray:
        """A smooth random curve of about unit deviation, also drawn outwards from the cue."""
        before, after = rng.spawn(2)
        step = max(2, round(RATE / rate_hz))
        earlier = self.cue // step + 2
        points = np.r_[white(before, earlier)[::-1], white(after, (self.frames - self.cue) // step + 3)].clip(-2.2, 2.2)
        curve = points[:-1, None] + np.diff(points)[:, None] * rise(np.arange(step, dtype=np.float32), step)
        return curve.ravel()[earlier * step - self.cue :][: self.frames]

    def turns(self, hz: np.ndarray) -> np.ndarray:
        """How many cycles of a changing frequency have passed since the cue."""
        turns = np.cumsum(hz, dtype=np.float64) / RATE
        return turns - turns[self.cue]

    def phase(self, hz: np.ndarray) -> np.ndarray:
        """In radians. It is zero on the cue."""
        turns = self.turns(hz)
        return (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)


def gain_of(level_db: np.ndarray) -> np.ndarray:
    return np.exp(level_db * np.float32(np.log(10) / 20))


def steadied(audio: np.ndarray, over_s: float) -> np.ndarray:
    """At unit power, with changes of level that are slower than `over_s` taken out."""
    return audio * steadying(audio, over_s)


def steadying(audio: np.ndarray, over_s: float) -> np.ndarray:
    """The gain that `steadied` applies."""
    power = _cells(np.square(audio).sum(0))
    for _ in range(3):
        power = ndimage.uniform_filter1d(power, 2 * round(over_s * RATE / _CELL / 2) + 1)
    return _per_frame((np.maximum(power, 0) + 1e-9 * power.max() + 1e-30) ** -0.5, audio.shape[1])


def cusp(time: np.ndarray) -> np.ndarray:
    """A gain of 1 on the cue that falls a few dB, equally to both sides. Meters of any speed agree on its top."""
    away = -np.abs(time)
    return gain_of(_CUSP_DB * np.expm1(away / np.float32(_CUSP_S)) + _TIP_DB * np.expm1(away / np.float32(_TIP_S)))


def crested(
    layers: dict[Layer, np.ndarray], clock: Clock, level: np.ndarray, *, ends: np.ndarray
) -> dict[Layer, np.ndarray]:
    """Layers whose sum has about unit power, brought to `level`, which is 1 on the cue, and faded by `ends`."""
    layers = {name: _filtered(audio * (level * cusp(clock.time))) for name, audio in layers.items()}
    time = clock.time[_CELL // 2 :: _CELL]
    near = 1 - rise(np.abs(time) - _CUSP_S, _CUSP_S)
    wanted = _cells(np.square(level * cusp(clock.time)))[: len(time)]
    most = np.minimum(np.square(cusp(time)), wanted * 10 ** (1 - near))
    gains = []
    for row in np.sum(list(layers.values()), axis=0):
        power = _cells(_envelope_power(row))[: len(time)] + 1e-20
        share = float((power * near).sum() / (wanted * near).sum())
        gains.append(_per_frame(_ride(power / share, wanted, most, near), clock.frames))
    gain = np.stack(gains) * ends
    return {name: _centred(audio * gain, level * ends) for name, audio in layers.items()}


def at_session_rate(
    layers: dict[Layer, np.ndarray], clock: Clock, sample_rate: int, lead_s: float, tail_s: float
) -> LayeredSound:
    lead = round(lead_s * sample_rate)
    frames = lead + round(tail_s * sample_rate)
    start = clock.cue * sample_rate // RATE - lead
    # A side that is shorter than the clock's loses its fade, and needs a new one.
    edge = rise(np.arange(frames, dtype=np.float32), _EDGE_S * sample_rate)
    edges = (edge if lead_s < clock.lead_s else 1) * (edge[::-1] if tail_s < clock.tail_s else 1)
    made: dict[Layer, Audio] = {}
    for name, audio in layers.items():
        mid, side = at_rate(audio, RATE, sample_rate)[:, start : start + frames] * edges
        made[name] = np.stack([mid + side, mid - side], axis=1, dtype=np.float32)
    return at_new_take_peak(made, np.sum(list(made.values()), axis=0), lead)


def _ride(power: np.ndarray, wanted: np.ndarray, most: np.ndarray, near: np.ndarray) -> np.ndarray:
    gain = np.ones_like(power)
    for _ in range(_RIDE_PASSES):
        now = ndimage.gaussian_filter1d(power * gain**2, _RIDE_CELLS)
        step = near * np.log(wanted / now + 1e-20).clip(-3, 1.5) + (1 - near) * np.log(np.minimum(most / now, 1) + 1e-9)
        gain *= np.exp(0.5 * ndimage.gaussian_filter1d(step, _RIDE_CELLS))
    return gain


def _centred(audio: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Without the offset that a quick change of level leaves in the bass. It is taken out under the outline."""
    return audio - outline * (audio.sum(1, keepdims=True) / outline.sum())


def _envelope_power(row: np.ndarray) -> np.ndarray:
    """The power without the ripple of the waveform, so that riding it does not distort the bass."""
    size = fast_size(len(row) + 2048)
    turned = np.asarray(fft.irfft(np.asarray(fft.rfft(row, size)) * np.complex64(-1j), size))[: len(row)]
    return (row * row + turned * turned) / 2


def _filtered(audio: np.ndarray) -> np.ndarray:
    """With no DC, nothing near the Nyquist frequency and little bass in the side."""
    rows = [signal.sosfilt(np.r_[_TOP, bottom], row) for bottom, row in zip(_BOTTOMS, audio, strict=True)]
    return np.array(rows, np.float32)


def _cells(power: np.ndarray) -> np.ndarray:
    starts = np.arange(0, len(power), _CELL)
    return np.add.reduceat(power, starts, dtype=np.float64) / np.diff(starts, append=len(power))


def _per_frame(cells: np.ndarray, frames: int) -> np.ndarray:
    return np.interp(np.arange(frames), _CELL * (np.arange(len(cells)) + 0.5), cells).astype(np.float32)
