"""The hit: a whoosh that leads into four layers, which strike together on the sync point.

Everything is made at one internal rate and converted at the end, so a seed is the same sound at every session rate.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ...schema.sound import Layer
from ..audio import Audio, db_to_gain
from .body import body
from .crack import crack
from .debris import debris
from .hit_description import layers_of
from .hit_tuning import clear_of_the_sub, on_root, usual_root_hz, with_playable_voices
from .kind import WHOOSH_LEVEL, Kind, LayeredSound, at_new_take_peak
from .latch import bolt_riding
from .parts import (
    RATE,
    at_rate,
    cleaned,
    energy,
    frames_in,
    mixed,
    placed,
    rise,
    saturated,
    seconds,
    with_energy,
)
from .recipe import Recipe
from .room import Room
from .sub import sub
from .whoosh import whoosh

_USUAL_LENGTH_S = 3.0
_ALIGNED = 160
"""A multiple of this many internal frames is a whole number of frames at every session rate."""
_SHORTEST_LEAD_S = 0.02


class Hit(Kind):
    describe = staticmethod(layers_of)

    def root_hz(self, recipe: Recipe) -> float:
        return usual_root_hz(recipe)

    def tuned(self, recipe: Recipe, hz: float) -> Recipe:
        return on_root(recipe, hz)

    def play(
        self, recipe: Recipe, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool
    ) -> LayeredSound:
        """With `coherent`, the four that strike come as one glued `body`."""
        lead = round(whoosh_s * sample_rate)
        after = round(length_s * sample_rate)
        recipe = with_playable_voices(_fitted(recipe, length_s))
        for_attack, for_whoosh = np.random.default_rng(seed).spawn(2)
        attack = _attack(recipe, for_attack, frames_in(length_s))
        if coherent:
            attack: dict[Layer, np.ndarray] = {"body": _glued(mixed(*attack.values()))}
        layers: dict[Layer, Audio] = {
            name: placed(at_rate(audio, RATE, sample_rate), lead, lead + after) for name, audio in attack.items()
        }
        total = np.sum(list(layers.values()), axis=0)
        if whoosh_s > 0:
            layers["whoosh"] = _lead_in(recipe, for_whoosh, total, lead, sample_rate)
            total += WHOOSH_LEVEL * layers["whoosh"]
        return at_new_take_peak(layers, total, lead)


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
    struck = with_energy(cleaned(body(recipe, for_body, frames, room), frames))
    low = with_energy(cleaned(sub(recipe, for_sub, frames, struck), frames), 10 ** (recipe.sub_db / 10))
    front = cleaned(crack(recipe, for_crack, frames, room), frames)
    first = frames_in(0.03)
    under = energy(struck[:, :first]) + energy(low[:, :first])
    front *= db_to_gain(recipe.crack_db) * (under / energy(front[:, :first])) ** 0.5
    fallen = debris(recipe, for_debris, frames, room)
    if recipe.in_tune:
        fallen = clear_of_the_sub(fallen, recipe)
    fallen = with_energy(cleaned(fallen, frames), 10 ** (recipe.debris_db / 10))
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
    return cleaned(pressed * rise(seconds(audio.shape[1]), 0.0001), audio.shape[1], fade=0.02)


def _lead_in(recipe: Recipe, rng: np.random.Generator, hit_audio: Audio, lead: int, sample_rate: int) -> Audio:
    inner_lead = _ALIGNED * int(np.ceil(max(lead / sample_rate, _SHORTEST_LEAD_S) * RATE / _ALIGNED))
    inner_after = (len(hit_audio) - lead) * RATE // sample_rate
    rush = cleaned(_approach(recipe, rng, inner_lead, inner_after), inner_lead + inner_after, fade=0.15)
    rush = at_rate(rush, RATE, sample_rate)
    hit = inner_lead * sample_rate // RATE
    window = round(0.05 * sample_rate)
    before = rush[:, max(0, hit - window) : hit]
    powers = [float(np.square(part).sum(0).mean()) for part in (before, rush[:, hit : hit + window])]
    wanted = float(np.square(hit_audio[lead : lead + window]).mean()) * 10 ** (recipe.whoosh_db / 10)
    rush = rush[:, hit - lead :] * (wanted / max(powers)) ** 0.5
    start = round(0.004 * sample_rate)
    rush[:, :start] *= rise(np.arange(start, dtype=np.float32), start)
    return placed(rush, 0, len(hit_audio))


def _approach(recipe: Recipe, rng: np.random.Generator, lead: int, most_after: int) -> np.ndarray:
    span = max(round(recipe.whoosh_span * lead), frames_in(_SHORTEST_LEAD_S))
    rush = np.pad(whoosh(recipe, rng, span, most_after), ((0, 0), (lead - span, 0)))
    share = recipe.latch * (1 - recipe.whoosh_span**3)
    if share <= 0:
        return rush
    bolt = Room(recipe, rng, lead + most_after).around(bolt_riding(recipe, rng, lead))
    return mixed(with_energy(rush, 1 - share), with_energy(bolt, share))
