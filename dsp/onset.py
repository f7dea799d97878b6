"""Finds the HIT in a recording, and measures how far an attack is from a given HIT.

Both start from edges: places where the next 15 ms are much louder than the last 30. They then time the edge in
different ways, so that the check does not merely repeat the search. The search takes the sample that best divides
quiet from loud; the check takes the moment the waveform is a tenth of the way up. Whether a HIT is on the right
attack at all is for `main_attack` to judge, which knows nothing of edges.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage, signal

from .audio import Audio, as_stereo, loudest_frame, sample_peak
from .biquads import filtered
from .compiled import kernel

SEARCH_MS = 60
_HOP_S = 0.0005
_AFTER_HOPS = 30
_BEFORE_HOPS = 60
_CLEAR_RISE_DB = 7.0
_FLOOR_DB = -24.0
"""Below the sound's loudest 15 ms. Quieter audio counts as this loud, so the start of a slow swell is no edge."""
_FIRST_HIT_DB = 7.0
"""An earlier edge is the HIT if it comes this close to the strongest."""
_QUIETEST_HIT_DB = 15.0
_MOST_EDGES = 200
_FRONT_S = 0.008
_SWING_S = 0.1
_BODY_HOPS = 100
_BODY_WITHIN_HOPS = 200
"""An edge's body is the loudest 50 ms that start within 100 ms of it."""
_DIED_AWAY_DB = 15.0
"""A sound that has fallen this far under an edge's body is over when the edge comes."""
_SWING_DB = 6.0
"""A sound that is over may have been this much louder than an edge, as the swing of a whip is than its crack."""
_FAR_LOUDER_DB = 10.0
"""A soft boom need not peak higher than a tick in its tail, so a body that is this much louder decides alone."""
_LATCH_BODY_DB = 8.0
_LATCH_PEAK_DB = 4.0
"""An edge that is this far under a later one in both only leads up to it, as a latch does to a slam."""


@dataclass(frozen=True)
class _Edge:
    frame: int
    level_db: float
    """Of the 15 ms that follow, against the sound's loudest 15 ms."""


def find_hit(audio: Audio, sample_rate: int) -> int:
    """The first sample of the main attack, or of the first of several alike. With no attack, the top of the swell."""
    return find_attack(audio, sample_rate)[0]


def find_attack(audio: Audio, sample_rate: int) -> tuple[int, bool]:
    """The HIT, and whether it is a clear attack."""
    if not sample_peak(audio):
        return 0, False
    # The hops are laid from the loudest sample and start in silence, so what is put in front does not shift them.
    hop = _hop(sample_rate)
    lead = _AFTER_HOPS * hop + -loudest_frame(audio) % hop
    heard = _as_heard(audio, sample_rate, lead)
    edges, top = _edges(heard, sample_rate)
    edges = _main_edges(heard, sample_rate, edges)
    if not edges:
        return max(0, top - lead), False
    frame = _first_strike(heard, sample_rate, edges)
    for _ in range(2):  # The second pass no longer depends on where the hops fell.
        frame = _change_point(heard, sample_rate, frame)
    return max(0, frame - lead), True


def find_attacks(audio: Audio, sample_rate: int) -> list[int]:
    """The first sample of every clear attack that is not close behind another, in time order."""
    heard = _as_heard(audio, sample_rate)
    attacks: list[int] = []
    for at in sorted(_change_point(heard, sample_rate, edge.frame) for edge in _edges(heard, sample_rate)[0]):
        if not attacks or at - attacks[-1] >= SEARCH_MS * sample_rate / 1000:
            attacks.append(at)
    return attacks


def onset_offset_ms(audio: Audio, sample_rate: int, hit: int) -> float | None:
    """How long after `hit` the nearest attack comes; None if there is no clear one within `SEARCH_MS`."""
    audio = _as_heard(audio, sample_rate)
    near = [edge for edge in _edges(audio, sample_rate)[0] if abs(edge.frame - hit) < 2e-3 * SEARCH_MS * sample_rate]
    offsets = (1000 * (_rise_point(audio, sample_rate, edge.frame) - hit) / sample_rate for edge in near)
    return min((offset for offset in offsets if abs(offset) <= SEARCH_MS), key=abs, default=None)


def _hop(sample_rate: int) -> int:
    return max(1, round(_HOP_S * sample_rate))


def _as_heard(audio: Audio, sample_rate: int, lead: int = 0) -> Audio:
    """Without offset and slow drift, which can be large ahead of an attack but are not heard as its start."""
    return filtered(as_stereo(audio), _high_pass(sample_rate), lead)


@cache
def _high_pass(sample_rate: int) -> np.ndarray:
    return np.asarray(signal.butter(2, min(80, sample_rate / 4), "highpass", fs=sample_rate, output="sos"))[0]


def _edges(audio: Audio, sample_rate: int) -> tuple[list[_Edge], int]:
    """The clear edges in time order, and the middle of the loudest 15 ms."""
    hop = _hop(sample_rate)
    power, highs = _power_and_highs(audio.reshape(-1), 2 * hop)
    rise, level = _rise_db(power)
    # An attack under a whoosh or a rumble shows in the highs before it shows in the level.
    rise = np.maximum(rise, _rise_db(highs)[0])
    summit = rise == ndimage.maximum_filter1d(rise, _AFTER_HOPS + 1)
    found = np.flatnonzero(summit & (rise >= _CLEAR_RISE_DB))
    top = min((int(level.argmax()) + _AFTER_HOPS // 2) * hop, len(audio) - 1) if power.any() else 0
    return [_Edge(int(at) * hop, float(level[at : at + _AFTER_HOPS].max())) for at in found], top


@kernel("reassoc")
def _power_and_highs(stereo: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each `size` interleaved samples, the sum of their squares, and that of their changes from the last frame."""
    hops = -(-len(stereo) // size)
    power = np.zeros(hops)
    highs = np.zeros(hops)
    power[:1] = highs[:1] = np.square(stereo[:2]).sum()
    for hop in range(hops):
        first = max(2, hop * size)
        now = stereo[first : (hop + 1) * size]
        past = stereo[first - 2 :]
        level = 0.0
        change = 0.0
        for at in range(len(now)):
            level += np.float64(now[at]) ** 2
            change += np.float64(now[at] - past[at]) ** 2
        power[hop] += level
        highs[hop] += change
    return power, highs


def _rise_db(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each hop, how much louder it is after than before, and the level after."""
    total = np.cumsum(np.pad(power, (_BEFORE_HOPS + 1, _AFTER_HOPS)))
    past, now, future = (total[at : at + len(power)] for at in (0, _BEFORE_HOPS, _BEFORE_HOPS + _AFTER_HOPS))
    after, before = (future - now) / _AFTER_HOPS + 1e-30, (now - past) / _BEFORE_HOPS
    floor = after.max() * 10 ** (_FLOOR_DB / 10) + 1e-30
    return 10 * np.log10(after / (before + floor)), 10 * np.log10(after / after.max())


def _main_edges(audio: Audio, sample_rate: int, edges: list[_Edge]) -> list[_Edge]:
    """Without those in the decay of something louder, and those that only lead up to a far louder one."""
    hop = _hop(sample_rate)
    power, peaks = _power_and_peaks(audio.reshape(-1), 2 * hop)
    at = np.array([edge.frame // hop for edge in edges], int)
    total = np.cumsum(np.pad(power, (_BODY_HOPS + 1, _BODY_HOPS)))
    ending_db = _decibels((total[_BODY_HOPS:] - total[:-_BODY_HOPS]) / _BODY_HOPS)
    body_db = _highest_from(ending_db, _BODY_WITHIN_HOPS)[at + _BODY_HOPS]
    peak_db = _decibels(_highest_from(peaks, _BODY_WITHIN_HOPS)[at])

    over_body_db = np.maximum.accumulate(ending_db)[at] - body_db
    over_peak_db = _decibels(np.maximum.accumulate(np.r_[0, peaks])[at]) - peak_db
    just_before_db = _decibels((total[at + _BODY_HOPS] - total[at + _BODY_HOPS - _BEFORE_HOPS]) / _BEFORE_HOPS)
    allowed_db = np.where(just_before_db <= body_db - _DIED_AWAY_DB, _SWING_DB, 0)
    in_decay = (over_body_db > allowed_db) & (over_peak_db > 0) | (over_body_db > allowed_db + _FAR_LOUDER_DB)

    leads_up = np.zeros(len(at), bool)
    if not in_decay.all():
        main = np.where(in_decay, -np.inf, body_db).argmax()
        weaker = (body_db <= body_db[main] - _LATCH_BODY_DB) & (peak_db <= peak_db[main] - _LATCH_PEAK_DB)
        leads_up = weaker & (at < at[main])
    return [edge for edge, minor in zip(edges, in_decay | leads_up, strict=True) if not minor]


@kernel("reassoc")
def _power_and_peaks(stereo: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each `size` interleaved samples, the sum of their squares, and the largest of those."""
    hops = -(-len(stereo) // size)
    power = np.zeros(hops)
    peaks = np.zeros(hops)
    for hop in range(hops):
        for sample in stereo[hop * size : (hop + 1) * size]:
            square = np.float64(sample) ** 2
            power[hop] += square
            peaks[hop] = max(peaks[hop], square)
    return power, peaks


def _highest_from(values: np.ndarray, count: int) -> np.ndarray:
    """For each place, the highest of the `count` values that start there."""
    return ndimage.maximum_filter1d(values, count, origin=-(count // 2), mode="nearest")


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-30))


def _first_strike(audio: Audio, sample_rate: int, edges: list[_Edge]) -> int:
    """A swing also starts with an edge, but goes on rising after it. A strike is near its peak at once."""
    strongest = max(edge.level_db for edge in edges)
    strong = [edge for edge in edges if edge.level_db >= strongest - _QUIETEST_HIT_DB][:_MOST_EDGES]
    if len(strong) == 1:
        return strong[0].frame
    size = np.maximum(*np.abs(audio).T)
    front = round(_FRONT_S * sample_rate)
    span = round(_SWING_S * sample_rate)
    starts = [_change_point(audio, sample_rate, edge.frame) for edge in strong]
    fronts, peaks = (np.array([size[at : at + frames].max() + 1e-30 for at in starts]) for frames in (front, span))
    worth_db = 20 * np.log10(fronts**2 / peaks)
    return strong[int(np.argmax(worth_db >= worth_db.max() - _FIRST_HIT_DB))].frame


def _around(audio: Audio, sample_rate: int, frame: int) -> tuple[np.ndarray, int]:
    """The power from 30 ms before a frame to 20 ms after it, and the frame where that starts."""
    start, stop = frame - round(0.03 * sample_rate), frame + round(0.02 * sample_rate)
    power = np.square(audio[max(0, start) : stop], dtype=np.float64).sum(1)
    return np.pad(power, (max(0, -start), max(0, stop - len(audio)))), start


def _change_point(audio: Audio, sample_rate: int, frame: int) -> int:
    """The most likely step up in variance (Akaike's criterion). Anything 33 dB down counts as quiet."""
    power, start = _around(audio, sample_rate, frame)
    total = np.cumsum(power + 5e-4 * power.max() + 1e-30)
    count = np.arange(1, len(power))
    quiet = total[:-1] / count
    loud = (total[-1] - total[:-1]) / count[::-1]
    cost = np.where(loud > quiet, count * np.log(quiet) + count[::-1] * np.log(loud), np.inf)
    return min(max(0, start + int(cost.argmin()) + 1), len(audio) - 1) if np.isfinite(cost).any() else frame


def _rise_point(audio: Audio, sample_rate: int, frame: int) -> int:
    """Where the waveform first stands a tenth of the way from the highest level before an edge to its peak."""
    power, start = _around(audio, sample_rate, frame)
    size = np.sqrt(power)
    past = round(0.022 * sample_rate)
    background = size[:past].max()
    threshold = background + 0.1 * (size[past:].max() - background)
    return start + past + int(np.argmax(size[past:] >= threshold))
