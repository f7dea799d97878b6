"""Convolution reverb. A room is noise whose octaves decay at their own rates, as `configs/rooms.toml` sets out."""

import zlib
from functools import lru_cache

import numpy as np
from scipy import fft

from ... import configs
from ...schema.finish import FinishSettings
from ..audio import Audio
from ..fades import fade_out_curve
from ..resample import resample
from .blocks import blocks_of

_ROOM_RATE = 48_000
"""Rooms are built at one rate and converted, so that a room is the same room in every session."""
_LOWEST_OCTAVE_HZ = 31.25
_USUAL_TAIL_S = 1.8
_RETURN_DB = -3.5


def added_seconds(settings: FinishSettings) -> float:
    return settings.distance + settings.tail_s if settings.reverb else 0.0


def reverberate(audio: Audio, sample_rate: int, settings: FinishSettings) -> Audio:
    """An equal-power crossfade from the dry sound to the room. The result is longer by the pre-delay and the tail."""
    if not settings.reverb:
        return audio
    room = _room(settings.space, settings.tail_s, sample_rate)
    delay = round(settings.distance * sample_rate)
    result = np.zeros((delay + len(audio) + len(room), 2), np.float32)
    wet = result[delay:]
    for start, stop in blocks_of(len(audio), sample_rate):
        wet[start : stop + len(room)] += _convolved(audio[start:stop], room)
    wet[: int(np.argmax(audio.ravel() != 0)) // 2] = 0  # Rounding noise must not come before the sound does.
    wet *= np.float32(settings.reverb**0.5)
    result[: len(audio)] += audio * np.float32((1 - settings.reverb) ** 0.5)
    result[-64:] *= fade_out_curve(64)
    return result


def _convolved(audio: Audio, room: Audio) -> Audio:
    frames = len(audio) + len(room)
    size = fft.next_fast_len(frames, real=True)
    left, right = np.asarray(fft.rfft(audio.T, size))
    to_middle, to_sides = np.asarray(fft.rfft(room.T, size))
    spread = (left + right) / 2 * to_sides
    wet = np.asarray(fft.irfft(np.stack([left * to_middle + spread, right * to_middle - spread]), size))
    return wet[:, :frames].T


def forget_rooms() -> None:
    _room.cache_clear()


@lru_cache(maxsize=12)
def _room(space: str, tail_s: float, sample_rate: int) -> Audio:
    """The impulse responses to the middle and to the sides. A longer tail goes on from the same echoes."""
    room = configs.load("rooms")[space]
    frames = round(tail_s * _ROOM_RATE)
    time = np.arange(frames, dtype=np.float32) / _ROOM_RATE
    size = fft.next_fast_len(frames + _ROOM_RATE // 4, real=True) or frames
    spectrum = np.asarray(fft.rfft(_echoes(space, time, room["dense_ms"] / 1000), size))
    octave = np.log2(np.maximum(np.fft.rfftfreq(size, 1 / _ROOM_RATE), 1) / _LOWEST_OCTAVE_HZ).astype(np.float32)
    spectrum *= np.clip(octave + 1.5, 0, 1) * np.clip((np.log2(20_000 / _LOWEST_OCTAVE_HZ) - octave) * 5, 0, 1)
    octave = np.clip(octave, 0, len(room["decay"]) - 1)
    swell = 1 - np.exp(time * np.float32(-3000 / room["build_ms"]))

    response = np.zeros((2, frames), np.float32)
    for index, (level_db, decay, side) in enumerate(zip(room["level_db"], room["decay"], room["side"], strict=True)):
        band = np.asarray(fft.irfft(spectrum * np.maximum(1 - abs(octave - index), 0), size))[:, :frames]
        envelope = swell * np.exp(time * np.float32(-np.log(1000) / (decay * tail_s)))
        gain = 10 ** ((level_db + _RETURN_DB) / 20) / np.sqrt((1 + side**2) * (envelope @ envelope))
        response += band * envelope * np.float32(gain) * np.array([[1], [side]], np.float32)
    # A room that rings longer holds more energy.
    response = response.T * np.float32((tail_s / _USUAL_TAIL_S) ** 0.25)
    response[-frames // 5 :] *= fade_out_curve(-(-frames // 5))
    if room.get("reverse"):
        response = response[::-1]
    return resample(response, _ROOM_RATE, sample_rate) * np.float32(_ROOM_RATE / sample_rate)


def _echoes(space: str, time: np.ndarray, dense_s: float) -> np.ndarray:
    """White noise for two channels that starts as single echoes, whose number grows with the square of time."""
    for_sizes, for_times = np.random.default_rng(zlib.crc32(space.encode())).spawn(2)
    chance = np.clip((time / np.float32(dense_s)) ** 2, 0.004, 1)[:, None]
    sounds = for_times.random((len(time), 2), np.float32) < chance
    return (for_sizes.standard_normal((len(time), 2), np.float32) * sounds / np.sqrt(chance)).T
