"""The controls that act on single layers: level, tone, shelf, punch, and the whoosh's cut and trim."""

import numpy as np

from ...schema.finish import FinishSettings
from ...schema.output import STEREO
from ...schema.sound import LAYERS, Layer
from ...schema.sound_kinds import CONTROL_GROUP, DEFAULT_KIND, KINDS
from ..audio import Audio, as_stereo, db_to_gain, silence
from ..card import CLEAR_STEP_DB, STEP_S, step_db
from ..fades import fade_out_curve
from ..filters import low_pass, shelf

_TONE_CUTOFFS_HZ = {0.0: 185, 0.25: 1600, 0.3: 2500, 0.4: 6000, 0.45: 9000, 0.5: 21_000}
_TONE_LIFT_DB = 5
_TONE_LIFT_HZ = 2500
_SHELF_HZ = 120
_PUNCH_DB = 7
_PUNCH_S = 0.033
_PUNCH_LEAD_S = 0.002
_MOST_TRIM_DB = 3
_PUNCHED = {name for row in KINDS.values() for name in row.attack if CONTROL_GROUP[name] == "body"}
"""The main layer of each kind that strikes."""


def shape_layers(
    layers: dict[Layer, Audio], hit: int, sample_rate: int, settings: FinishSettings
) -> tuple[dict[Layer, Audio], float]:
    """The layers that sound, as they go into the sum, and how far the whoosh was turned down."""
    if settings.sub_level and "sub" not in layers and set(layers) <= set(KINDS[DEFAULT_KIND].layers):
        layers = {**layers, "sub": _plain_sub(len(next(iter(layers.values()))), hit, sample_rate)}
    shaped: dict[Layer, Audio] = {}
    for name in LAYERS:
        group = CONTROL_GROUP[name]
        if name in layers and (level := settings.level(name)):
            audio = _tone(layers[name], sample_rate, getattr(settings, f"{group}_tone", 0.5))
            if low_db := getattr(settings, f"{group}_low_db", 0):
                audio = shelf(audio, sample_rate, _SHELF_HZ, low_db=low_db)
            shaped[name] = audio * np.float32(level)
            if name in _PUNCHED and settings.punch:
                _punch(shaped[name], hit, sample_rate, settings.punch)
    if "whoosh" not in shaped:
        return shaped, 0.0
    if settings.whoosh_cut_s:
        after = shaped["whoosh"][hit:]
        curve = fade_out_curve(round(settings.whoosh_cut_s * sample_rate))
        after[: len(curve)] *= curve[: len(after)]
        after[len(curve) :] = 0
    trim_db = _whoosh_trim_db(shaped, hit, sample_rate)
    shaped["whoosh"] *= np.float32(db_to_gain(-trim_db))
    return shaped, trim_db


def _tone(audio: Audio, sample_rate: int, tone: float) -> Audio:
    if tone > 0.5:
        return shelf(audio, sample_rate, _TONE_LIFT_HZ, high_db=_TONE_LIFT_DB * (2 * tone - 1))
    if tone < 0.5:
        octave = np.interp(tone, list(_TONE_CUTOFFS_HZ), np.log2(list(_TONE_CUTOFFS_HZ.values())))
        return low_pass(audio, sample_rate, 2 ** float(octave))
    return audio


def _punch(body: Audio, hit: int, sample_rate: int, amount: float) -> None:
    start = max(0, hit - round(_PUNCH_LEAD_S * sample_rate))
    strike = body[start : hit + round(4 * _PUNCH_S * sample_rate)]
    time = (np.arange(len(strike)) + start - hit) / sample_rate
    bell = np.where(time < 0, 1 + time / _PUNCH_LEAD_S, np.exp(-((time / _PUNCH_S) ** 2)))
    strike *= (10 ** (_PUNCH_DB * amount * bell / 20)).astype(np.float32)[:, None]


def _whoosh_trim_db(shaped: dict[Layer, Audio], hit: int, sample_rate: int) -> float:
    """The least cut that lets the hit step up clearly from the whoosh."""
    reach = round(STEP_S * sample_rate)
    start = max(0, hit - reach)
    others = [audio[start : hit + reach] for name, audio in shaped.items() if name != "whoosh"]
    if not others:
        return 0.0
    whoosh = shaped["whoosh"][start : hit + reach]
    strike = np.sum(others, axis=0)
    for trim_db in np.arange(0, _MOST_TRIM_DB, 0.25).tolist():
        if step_db(strike + whoosh * db_to_gain(-trim_db), hit - start, sample_rate) >= CLEAR_STEP_DB + 0.5:
            return trim_db
    return _MOST_TRIM_DB


def _plain_sub(frames: int, hit: int, sample_rate: int) -> Audio:
    """For a take that has no Sub of its own: a tone that falls from 70 to 46 Hz."""
    time = np.arange(frames - hit) / sample_rate
    phase = 2 * np.pi * (46 * time + 24 * 0.15 * (1 - np.exp(-time / 0.15)))
    tone = 0.3 * (np.sin(phase) + 0.2 * np.sin(2 * phase)) * np.exp(-4.5 * time) * np.minimum(time / 0.003, 1)
    return np.concatenate(
        [silence(hit, STEREO), as_stereo(tone.astype(np.float32)[:, None]) * fade_out_curve(len(time))]
    )
