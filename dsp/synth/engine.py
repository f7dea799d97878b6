"""Plays a recipe: five aligned layers.

Everything is made at one internal rate and converted at the end, so a seed is the same sound at every session rate.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import ndimage, signal

from ...schema.sound import LAYERS, Layer
from ..audio import Audio, db_to_gain
from ..true_peak import true_peak
from .body import body
from .crack import crack
from .debris import debris
from .parts import RATE, at_rate, energy, faded, frames_in, mixed, rise, saturated, seconds, with_energy
from .recipe import Recipe
from .room import Room
from .sub import sub
from .whoosh import whoosh

PEAK_DBTP = -3.5
WHOOSH_LEVEL = 0.65
"""The whoosh's level in a new take. The peak is set with the whoosh at this level."""

_USUAL_LENGTH_S = 3.0
_ALIGNED = 160
"""A multiple of this many internal frames is a whole number of frames at every session rate."""
_SHORTEST_LEAD_S = 0.02


@dataclass(frozen=True)
class Sound:
    layers: dict[Layer, Audio]
    hit_sample: int


def synthesise(
    recipe: Recipe, *, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool = False
) -> Sound:
    """The layers of one take. With `coherent`, the four that strike come as one glued `body`."""
    lead = round(whoosh_s * sample_rate)
    after = round(length_s * sample_rate)
    recipe = _fitted(recipe, length_s)
    for_attack, for_whoosh = np.random.default_rng(seed).spawn(2)
    attack = _attack(recipe, for_attack, frames_in(length_s))
    if coherent:
        attack: dict[Layer, np.ndarray] = {"body": _glued(mixed(*attack.values()))}
    layers: dict[Layer, Audio] = {
        name: _placed(at_rate(audio, RATE, sample_rate), lead, lead + after) for name, audio in attack.items()
    }
    total = np.sum(list(layers.values()), axis=0)
    if whoosh_s > 0:
        layers["whoosh"] = _lead_in(recipe, for_whoosh, total, lead, sample_rate)
        total += WHOOSH_LEVEL * layers["whoosh"]
    gain = np.float32(db_to_gain(PEAK_DBTP) / true_peak(total))
    return Sound({name: layers[name] * gain for name in LAYERS if name in layers}, lead)


def _fitted(recipe: Recipe, length_s: float) -> Recipe:
    """Long decays follow the length that was asked for. Short ones belong to small things, and stay."""
    changes = {}
    for name in ("decay_s", "ring_s", "other_s", "voice_s", "space_s", "sub_s", "debris_s"):
        time_s = getattr(recipe, name)
        follows = min(max((time_s - 1.2) / 1.4, 0), 0.85)
        changes[name] = min(time_s * (length_s / _USUAL_LENGTH_S) ** follows, 1.7 * length_s)
    return replace(recipe, **changes)


def _attack(recipe: Recipe, rng: np.random.Generator, frames: int) -> dict[Layer, np.ndarray]:
    for_room, for_body, for_sub, for_crack, for_debris = rng.spawn(5)
    room = Room(recipe, for_room, frames)
    struck = with_energy(_cleaned(body(recipe, for_body, frames, room), frames))
    low = with_energy(_cleaned(sub(recipe, for_sub, frames, struck), frames), 10 ** (recipe.sub_db / 10))
    front = _cleaned(crack(recipe, for_crack, frames, room), frames)
    first = frames_in(0.03)
    under = energy(struck[:, :first]) + energy(low[:, :first])
    front *= db_to_gain(recipe.crack_db) * (under / energy(front[:, :first])) ** 0.5
    fallen = with_energy(_cleaned(debris(recipe, for_debris, frames, room), frames), 10 ** (recipe.debris_db / 10))
    layers: dict[Layer, np.ndarray] = {"sub": low, "crack": front, "body": struck, "debris": fallen}
    gain = _peak_rider(mixed(*layers.values()), recipe.squash_db)
    return {name: audio * gain[: audio.shape[1]] for name, audio in layers.items()}


def _peak_rider(audio: np.ndarray, depth_db: float) -> np.ndarray:
    """A smooth gain that holds the highest peaks down, so that the rest of the sound can be louder."""
    step = 48
    peaks = np.maximum.reduceat(np.abs(audio).sum(0), np.arange(0, audio.shape[1], step))
    wanted = np.minimum(1, peaks.max() * db_to_gain(-depth_db) / (ndimage.maximum_filter1d(peaks, 25) + 1e-20))
    smooth = ndimage.gaussian_filter1d(wanted, 5)
    return np.interp(np.arange(audio.shape[1]) / step, np.arange(len(smooth)), smooth).astype(np.float32)


def _glued(audio: np.ndarray) -> np.ndarray:
    """The layers through one compressor and one saturator, so that each moves the others."""
    pressed = saturated(audio * _peak_rider(audio, 3), 1.1)
    return _cleaned(pressed * rise(seconds(audio.shape[1]), 0.0001), audio.shape[1], fade=0.02)


def _cleaned(audio: np.ndarray, most_frames: int, *, fade: float = 0.35) -> np.ndarray:
    """With no DC, nothing above 20 kHz and no bass in the side. The filters are causal, so nothing comes early."""
    audio = np.pad(audio, ((0, 0), (0, frames_in(0.08))))[:, :most_frames]
    clean = np.zeros_like(audio)
    for row, sections in enumerate(_filters()):
        if audio[row].any():
            clean[row] = signal.sosfilt(sections, audio[row])
    # What the length cuts short fades over its last part; what ends by itself needs only its last few frames.
    fade_frames = max(frames_in(0.04), clean.shape[1] - (1 - fade) * most_frames)
    return faded(clean, fade_frames / clean.shape[1])


@cache
def _filters() -> tuple[np.ndarray, np.ndarray]:
    # A slope, as a microphone has. A wall shows as an edge in a spectrogram, and rings.
    top = np.asarray(signal.butter(8, 17_000, fs=RATE, output="sos"))
    mid, side = (signal.butter(order, hz, "highpass", fs=RATE, output="sos") for order, hz in ((2, 16), (4, 190)))
    return np.r_[top, mid], np.r_[top, side]


def _lead_in(recipe: Recipe, rng: np.random.Generator, hit_audio: Audio, lead: int, sample_rate: int) -> Audio:
    inner_lead = _ALIGNED * int(np.ceil(max(lead / sample_rate, _SHORTEST_LEAD_S) * RATE / _ALIGNED))
    inner_after = (len(hit_audio) - lead) * RATE // sample_rate
    rush = _cleaned(whoosh(recipe, rng, inner_lead, inner_after), inner_lead + inner_after, fade=0.15)
    rush = at_rate(rush, RATE, sample_rate)
    hit = inner_lead * sample_rate // RATE
    window = round(0.05 * sample_rate)
    before = rush[:, max(0, hit - window) : hit]
    powers = [float(np.square(part).sum(0).mean()) for part in (before, rush[:, hit : hit + window])]
    wanted = float(np.square(hit_audio[lead : lead + window]).mean()) * 10 ** (recipe.whoosh_db / 10)
    rush = rush[:, hit - lead :] * (wanted / max(powers)) ** 0.5
    start = round(0.004 * sample_rate)
    rush[:, :start] *= rise(np.arange(start, dtype=np.float32), start)
    return _placed(rush, 0, len(hit_audio))


def _placed(audio: np.ndarray, start: int, frames: int) -> Audio:
    """Mid and side as left and right, from frame `start` of a layer that is `frames` long."""
    mid, side = faded(audio[:, : frames - start].copy(), 0.001)
    layer = np.zeros((frames, 2), np.float32)
    layer[start : start + len(mid), 0] = mid + side
    layer[start : start + len(mid), 1] = mid - side
    return layer
