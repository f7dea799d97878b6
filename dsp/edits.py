"""The edits of a sound. Each gives the sound with its marks where they now are."""

from dataclasses import dataclass

from .audio import Audio, sample_peak
from .fades import DECLICK_S, cut_tail, fade_out_curve
from .onset import find_attacks
from .stops import STOP_S
from .stretch import stretch
from .sync_points import late_top

LOOK_S = 0.005
"""How much `trimmed` looks at on each side of an in point."""
_OUT_FADE_S = 0.005
_ATTACK_STEP = 10
"""A sound that is this many times higher after its in point than before it is cut on an attack, which needs no fade."""
_ON_ATTACK_S = 0.015
_SILENT_DB = -80.0


@dataclass(frozen=True)
class Marked:
    audio: Audio
    hit: int
    sync: int
    """The frame that goes on the cue. It is `len(audio)` for a sound that ends there."""


def trimmed(audio: Audio, sample_rate: int, start: int, stop: int) -> Audio:
    """Frames `start` up to `stop`, with a short fade at each cut."""
    if start == 0 and stop >= len(audio):
        return audio
    part = audio[start:stop].copy()
    look = round(LOOK_S * sample_rate)
    if start and sample_peak(part[:look]) < _ATTACK_STEP * sample_peak(audio[max(0, start - look) : start]):
        fade = min(round(DECLICK_S * sample_rate), len(part) // 2)
        part[:fade] *= fade_out_curve(fade)[::-1]
    if stop < len(audio):
        fade = min(round(_OUT_FADE_S * sample_rate), len(part) // 2)
        part[len(part) - fade :] *= fade_out_curve(fade)
    return part


def stretched(sound: Marked, sample_rate: int, *, factor: float, semitones: float, is_attack: bool) -> Marked:
    """`is_attack` says that the HIT is known to be on one. An attack under the sync point stays exactly on it."""
    if factor == 1 and not semitones:
        return sound
    attacks = find_attacks(sound.audio, sample_rate)
    if is_attack:
        attacks = _with_attack(attacks, sound.hit, sample_rate)
    if any(abs(at - sound.sync) <= _ON_ATTACK_S * sample_rate for at in attacks):
        attacks = _with_attack(attacks, sound.sync, sample_rate)
    audio = stretch(sound.audio, sample_rate, factor=factor, semitones=semitones, attacks=attacks)
    hit, sync = (min(round(at * factor), len(audio) - 1) for at in (sound.hit, sound.sync))
    return Marked(audio, hit, sync)


def _with_attack(attacks: list[int], exact: int, sample_rate: int) -> list[int]:
    """One that is known to the sample takes the place of those that were found about it."""
    near = _ON_ATTACK_S * sample_rate
    return sorted([exact, *(at for at in attacks if not -near <= at - exact <= 4 * near)])


def backwards(sound: Marked) -> Marked:
    """What started on a mark now ends on it."""
    frames = len(sound.audio)
    return Marked(sound.audio[::-1].copy(), frames - sound.hit, frames - sound.sync)


def from_its_top(sound: Marked, sample_rate: int) -> Marked | None:
    """What follows the top of a slow attack, faded in. None if the sync point is at the top already."""
    tail = sound.audio[sound.sync :]
    top = late_top(tail, sample_rate)
    return None if top is None else Marked(faded_in(tail[top:], sample_rate, STOP_S), 0, 0)


def sucked_in(sound: Marked, sample_rate: int, most_s: float | None) -> Marked:
    """What follows the sync point, backwards, so that it rises out of silence and ends there."""
    tail = sound.audio[sound.sync :]
    sounding = abs(tail).max(1) >= sample_peak(tail) * 10 ** (_SILENT_DB / 20)
    tail = tail[: len(tail) - int(sounding[::-1].argmax())]
    fade_s = most_s / 2 if most_s and most_s * sample_rate < len(tail) else _OUT_FADE_S
    tail = cut_tail(tail, sample_rate, hit=0, max_tail_s=most_s, fade_out_s=fade_s)
    return backwards(Marked(faded_in(tail, sample_rate, DECLICK_S / 2), 0, 0))


def faded_in(audio: Audio, sample_rate: int, fade_s: float | None) -> Audio:
    if not fade_s:
        return audio
    fade = min(round(fade_s * sample_rate), len(audio))
    audio = audio.copy()
    audio[:fade] *= fade_out_curve(fade)[::-1]
    return audio
