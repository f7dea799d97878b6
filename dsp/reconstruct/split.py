"""Splits a recording into layers. The Body is whatever the others leave, so they sum back to it."""

import numpy as np
from scipy import signal

from ...schema.finish import CEILING_DBTP, FinishSettings
from ...schema.sound import LAYERS, Layer
from ..audio import Audio, db_to_gain, sample_peak
from ..finish.layers import shape_layers
from ..levels import gain_to_fit_db
from ..synth.parts import rise
from ..true_peak import true_peak

_SUB_HZ = 120
_HIGHS_HZ = 1800
_SHORTEST_LEAD_S = 0.02
_QUIETEST_LEAD_DB = -50
_STRIKE_FADE_S = 0.001
_SWELL_FADE_S = 0.25
_MARGIN_DB = 0.1


def ceiling_gain_db(audio: Audio) -> float:
    """The plain cut that leaves the limiter nothing to do."""
    return gain_to_fit_db(true_peak(audio), db_to_gain(CEILING_DBTP - _MARGIN_DB))


def split(audio: Audio, hit: int, sample_rate: int, *, struck: bool = True) -> dict[Layer, Audio]:
    """A swell, which is not `struck`, leaves the Whoosh slowly, so that the split makes no attack of its own."""
    time = ((np.arange(len(audio)) - hit) / sample_rate)[:, None]
    lead = audio[: max(0, hit - round(_SHORTEST_LEAD_S * sample_rate))]
    parts: dict[Layer, np.ndarray] = {}
    if sample_peak(lead) > sample_peak(audio) * db_to_gain(_QUIETEST_LEAD_DB):
        fade_s = _STRIKE_FADE_S if struck else min(_SWELL_FADE_S, hit / sample_rate)
        parts["whoosh"] = audio * (1 - rise(time + fade_s, fade_s))
    strike = audio - parts.get("whoosh", 0)
    highs = strike - _below(strike, sample_rate, _HIGHS_HZ)
    parts["sub"] = _below(strike, sample_rate, _SUB_HZ) * rise(time, 0.003)
    parts["crack"] = highs * rise(time + 0.0002, 0.0002) * (1 - rise(time - 0.02, 0.08))
    parts["debris"] = highs * rise(time - 0.08, 0.15)
    parts["body"] = audio - sum(parts.values())
    return {name: parts[name].astype(np.float32) for name in LAYERS if name in parts}


def plain_finish(layers: dict[Layer, Audio], hit: int, sample_rate: int) -> FinishSettings:
    """The finish under which the layers play as their plain sum.

    The finish trims a Whoosh that crowds the HIT, by a limited amount. Raised by that amount, it ends where it began.
    """
    if "whoosh" not in layers:
        return FinishSettings(whoosh_level=0)
    if not shape_layers(layers, hit, sample_rate, FinishSettings())[1]:
        return FinishSettings()
    most_trim_db = shape_layers(layers, hit, sample_rate, FinishSettings(whoosh_level=10))[1]
    return FinishSettings(whoosh_level=db_to_gain(most_trim_db))


def _below(audio: np.ndarray, sample_rate: int, cutoff_hz: float) -> np.ndarray:
    """With no phase shift: the part and what it leaves are in phase, so raising one never cancels the other."""
    edge = sample_rate // 20
    padded = np.pad(audio, ((edge, edge), (0, 0))) + np.float64(1e-60)
    return signal.sosfiltfilt(signal.butter(2, cutoff_hz, fs=sample_rate, output="sos"), padded, axis=0)[edge:-edge]
