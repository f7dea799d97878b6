"""Plays a recipe: five aligned layers and their sum."""

from dataclasses import dataclass

import numpy as np

from ...schema.sound import Layer
from ..audio import Audio, db_to_gain, silence
from ..fades import cut_tail
from ..true_peak import true_peak
from . import layers
from .parts import unit_energy
from .recipe import Recipe

_PEAK_DBTP = -1.1


@dataclass(frozen=True)
class Sound:
    layers: dict[Layer, Audio]
    mix: Audio
    hit_sample: int


def synthesise(recipe: Recipe, *, seed: int, sample_rate: int, whoosh_s: float, length_s: float) -> Sound:
    lead, frames = round(whoosh_s * sample_rate), round(length_s * sample_rate)
    for_body, for_crack, for_debris, for_whoosh = np.random.default_rng(seed).spawn(4)
    body = layers.body(recipe, for_body, frames, sample_rate)
    whoosh = layers.whoosh(recipe, for_whoosh, lead, lead + frames, sample_rate) if lead else silence(frames)
    parts: dict[Layer, tuple[Audio, float]] = {
        "whoosh": (whoosh, recipe.whoosh_db),
        "sub": (layers.sub(recipe, body, sample_rate), recipe.sub_db),
        "crack": (layers.crack(recipe, for_crack, frames, sample_rate), recipe.crack_db),
        "body": (body, 0.0),
        "debris": (layers.debris(recipe, for_debris, frames, sample_rate), recipe.debris_db),
    }
    aligned: dict[Layer, Audio] = {}
    for name, (audio, level_db) in parts.items():
        audio = np.pad(
            unit_energy(audio, sample_rate) * db_to_gain(level_db), ((lead + frames - len(audio), 0), (0, 0))
        )
        aligned[name] = cut_tail(audio, sample_rate, hit=lead, max_tail_s=None, fade_out_s=length_s / 4)
    mix = np.sum(list(aligned.values()), axis=0)
    gain = np.float32(db_to_gain(_PEAK_DBTP) / true_peak(mix))
    return Sound({name: audio * gain for name, audio in aligned.items()}, mix * gain, lead)
