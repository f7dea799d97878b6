"""The sound card: what can be said of a finished sound without hearing it."""

from typing import Any

import numpy as np
from scipy import fft, ndimage

from ..schema.finish import Limiting, SoundCard
from ..schema.pitch import note_name
from ..schema.sound_kinds import DEFAULT_KIND, KINDS
from .audio import Audio, gain_to_db, sample_peak
from .filters import high_pass, low_pass
from .loudness import sound_loudness
from .sync_points import LOUDEST_S, loudness_point, sync_offset_ms
from .true_peak import true_peak

STEP_S = 0.05
CLEAR_STEP_DB = 1.0
CLEAR_LOW_STEP_DB = 3.0
_BASS_HZ = 120
_STRIKE_S = 0.02
_HIT_S = 0.2
_LEAD_S = 0.15
_OF_AN_ATTACK = ("hit_step_db", "hit_low_step_db", "punch_db", "attack_ms", "hit_crest_db", "lead_db")
_WIDEST_DB = 80.0
"""A ratio to silence reads as this."""


def measure_card(
    audio: Audio,
    hit: int,
    sample_rate: int,
    limiting: Limiting,
    kind: str = DEFAULT_KIND,
    pitch_hz: float | None = None,
) -> SoundCard:
    """`pitch_hz` is what the sound was tuned to, if anything."""
    sync = KINDS[kind].sync
    loudness, hit_loudness = sound_loudness(audio, sample_rate, loudness_point(audio, sample_rate, sync, hit))
    peak = true_peak(audio)
    measures = {
        **dict.fromkeys(_OF_AN_ATTACK),
        "loudness_lufs": loudness,
        "hit_loudness_lufs": hit_loudness,
        "true_peak_dbtp": gain_to_db(peak) if peak else None,
        **(_hit(audio, hit, sample_rate) if sync == "attack" else _swell(audio, hit, sample_rate, sync)),
        **_spectrum(audio, sample_rate),
    }
    rounded: dict[str, Any] = {name: None if value is None else round(value, 2) for name, value in measures.items()}
    return SoundCard(
        **dict(limiting),
        **rounded,
        correlation=round(_correlation(audio), 3),
        tail_s=round(_tail_s(audio, hit, sample_rate, sync), 3),
        duration_s=round(len(audio) / sample_rate, 6),
        hit_s=round(hit / sample_rate, 6),
        kind=kind,
        pitch=note_name(pitch_hz) if pitch_hz else None,
        pitch_hz=pitch_hz,
    )


def step_db(audio: np.ndarray, hit: int, sample_rate: int, seconds: float = STEP_S) -> float:
    """The power just after the HIT against the power just before it."""
    reach = round(seconds * sample_rate)
    return _ratio_db(_power(audio[hit : hit + reach]), _power(audio[max(0, hit - reach) : hit]))


def _hit(audio: Audio, hit: int, sample_rate: int) -> dict[str, float | None]:
    """Punch and attack are measured above the bass, so that more or less Sub does not read as another attack."""
    if hit >= len(audio):
        return {}
    start = max(0, hit - round(2 * _LEAD_S * sample_rate))
    strike = round(_STRIKE_S * sample_rate)
    near = audio[start : hit + round(_HIT_S * sample_rate)]
    at = hit - start
    above = high_pass(near, sample_rate, _BASS_HZ, order=4)[at:]
    envelope = ndimage.uniform_filter1d(np.square(above).sum(1), round(0.002 * sample_rate), mode="constant")
    return {
        "hit_step_db": step_db(near, at, sample_rate),
        "hit_low_step_db": step_db(low_pass(near, sample_rate, _BASS_HZ, order=4), at, sample_rate),
        "punch_db": _ratio_db(_power(above[:strike]), _power(above[strike:])),
        "attack_ms": 1000 * int(np.argmax(envelope >= envelope.max() / 2)) / sample_rate,
        "hit_crest_db": _ratio_db(sample_peak(near[at:]) ** 2, _power(near[at:])),
        "lead_db": -step_db(near, at, sample_rate, _LEAD_S) if near[:at].any() else None,
    }


def _swell(audio: Audio, hit: int, sample_rate: int, sync: str) -> dict[str, float | None]:
    """The rise is from the first half of the lead-in to its last tenth."""
    swells_in = sync == "start" and hit > 0
    rises = hit >= 10 and audio.any()
    start = max(0, loudness_point(audio, sample_rate, sync, hit))
    loudest = audio[start : start + round(LOUDEST_S * sample_rate)]
    return {
        "hit_crest_db": _ratio_db(sample_peak(loudest) ** 2, _power(loudest)),
        "sync_offset_ms": None if swells_in else sync_offset_ms(audio, sample_rate, sync, hit),
        "rise_db": _ratio_db(_power(audio[hit - hit // 10 : hit]), _power(audio[: hit // 2])) if rises else None,
    }


def _spectrum(audio: Audio, sample_rate: int) -> dict[str, float]:
    size = fft.next_fast_len(max(len(audio), sample_rate), real=True) or len(audio)
    left, right = np.asarray(fft.rfft(audio.T, size))
    power = (abs(left) ** 2 + abs(right) ** 2).astype(np.float64)
    hz = np.fft.rfftfreq(size, 1 / sample_rate)

    def bins(low_hz: float, high_hz: float = np.inf) -> slice:
        return slice(*np.searchsorted(hz, [low_hz, high_hz]))

    def band(low_hz: float, high_hz: float = np.inf) -> float:
        return float(power[bins(low_hz, high_hz)].sum())

    heard = bins(20, 20_000)
    bass = bins(0, _BASS_HZ)
    magnitude = np.sqrt(power[heard])
    return {
        "brightness_hz": float(hz[heard] @ magnitude / (magnitude.sum() + 1e-30)),
        "air_db": _ratio_db(band(2000), band(_BASS_HZ)),
        "boom_db": _ratio_db(band(60, 250), band(250)),
        "low_end_db": _ratio_db(band(20, _BASS_HZ), band(_BASS_HZ)),
        "sub_db": _ratio_db(band(20, 60), band(0)),
        "mono_bass_loss_db": _ratio_db(band(0, _BASS_HZ), float((abs(left[bass] + right[bass]) ** 2).sum()) / 2),
    }


def _correlation(audio: Audio) -> float:
    (left, both), (_, right) = (audio.T.astype(np.float64) @ audio).tolist()
    return both / (left * right) ** 0.5 if left and right else 1.0


def _tail_s(audio: Audio, hit: int, sample_rate: int, sync: str) -> float:
    """Until the power of 10 ms is 60 dB under its highest for good. A top's highest is just before the sync point."""
    hop = sample_rate // 100
    after = audio[hit:]
    if not len(after):
        return 0.0
    power = np.add.reduceat(np.einsum("fc,fc->f", after, after), np.arange(0, len(after), hop))
    top = float(np.square(audio[max(0, hit - hop) : hit]).sum()) if sync == "top" else 0.0
    heard = np.flatnonzero(power > 1e-6 * max(power.max(), top))
    return min(hop * (int(heard[-1]) + 1), len(after)) / sample_rate if len(heard) else 0.0


def _power(audio: np.ndarray) -> float:
    return float(np.square(audio, dtype=np.float64).mean()) if len(audio) else 0.0


def _ratio_db(power: float, reference: float) -> float:
    return float(np.clip(10 * np.log10((power + 1e-30) / (reference + 1e-30)), -_WIDEST_DB, _WIDEST_DB))
