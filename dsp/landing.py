"""Makes one recording a sound of a kind other than a hit: finds its sync point, and fits it to its lengths."""

from dataclasses import dataclass, replace

import numpy as np

from ..schema.sound_kinds import KINDS, main_layer
from .audio import Audio, db_to_gain, sample_peak
from .edits import faded_in
from .fades import DECLICK_S, fade_out_curve
from .onset import find_hit
from .stretch import stretch
from .sync_points import sync_points
from .synth.kind import LayeredSound, at_new_take_peak

_SILENT_DB = -60
_STRETCHES = {"peak": (0.5, 2), "top": (0.5, 4), "start": (1, 4), "attack": (1, 1)}
"""The least and the most that it is stretched by. What is still too long is faded."""
_NEAR_ENOUGH = 0.02
_REACH_S = 0.5
_FADED_SHARE = 1 / 3
_LONGEST_FADE_S = 2


@dataclass(frozen=True)
class Landed:
    audio: Audio
    point: int
    """The frame that lands on the cue."""
    is_given: bool = False
    """The user chose that point, so it is not looked for again."""

    def length(self, kind: str) -> int:
        """In frames, as `length_s` counts it for the kind."""
        return {"peak": len(self.audio), "top": self.point}.get(KINDS[kind].sync, len(self.audio) - self.point)


def land(audio: Audio, sample_rate: int, kind: str, point: int | None = None) -> Landed:
    """Without the silence around it. A reverse that does not swell is turned round, and ends on its former attack."""
    sync = KINDS[kind].sync
    sounding = np.flatnonzero(np.abs(audio).max(1) >= sample_peak(audio) * db_to_gain(_SILENT_DB))
    start, stop = int(sounding[0]), int(sounding[-1]) + 1
    found = _find(audio, sample_rate, sync) if point is None else point
    if kind == "reverse" and found - start < (stop - start) / 2:
        attack = find_hit(audio, sample_rate) if point is None else point
        turned = faded_in(audio[attack : max(stop, attack + 1)], sample_rate, DECLICK_S / 2)[::-1]
        return Landed(faded_in(turned, sample_rate, DECLICK_S), len(turned), point is not None)
    if sync == "start" and point is None:
        found = start
    start = found if sync == "start" else min(start, found)
    kept = audio[start : max(stop, found + 1)].copy()
    _fade_out(kept, min(round(DECLICK_S * sample_rate), len(kept) // 2))
    fade_s = DECLICK_S if sync != "attack" else min(DECLICK_S, (found - start) / sample_rate)
    return Landed(faded_in(kept, sample_rate, fade_s), found - start, point is not None)


def fitted(sound: Landed, sample_rate: int, kind: str, *, lead_s: float, tail_s: float) -> Landed:
    """No longer than that on either side of its point, and as near to it as stretching allows."""
    sync = KINDS[kind].sync
    lead = round(lead_s * sample_rate)
    tail = round(tail_s * sample_rate)
    wanted = {"peak": lead + tail, "top": lead}.get(sync, tail)
    factor = float(np.clip(wanted / max(sound.length(kind), 1), *_STRETCHES[sync]))
    if abs(factor - 1) > _NEAR_ENOUGH:
        audio = stretch(sound.audio, sample_rate, factor=factor, semitones=0, attacks=[])
        _fade_out(audio, min(round(DECLICK_S * sample_rate), len(audio) // 2))
        point = round(sound.point * factor)
        if not sound.is_given and sync != "start":
            # Stretching reshapes the level a little, so the peak or top is looked for again, near its old place.
            reach = round(_REACH_S * sample_rate)
            start = max(0, point - reach)
            point = start + _find(audio[start : point + reach], sample_rate, sync)
        sound = replace(sound, audio=audio, point=point)
    # A strike keeps the little that comes before its attack, and a riser its own way of ending.
    lead = sound.point if sync == "attack" else lead
    return cut_to(sound, sample_rate, lead, len(sound.audio) if kind == "riser" else tail)


def cut_to(sound: Landed, sample_rate: int, lead: int, tail: int) -> Landed:
    """At most so many frames before its point, and from it. Each cut has a fade."""
    start = max(0, sound.point - lead)
    audio = sound.audio[start : sound.point + tail].copy()
    if sound.point + tail < len(sound.audio):
        _fade_out(audio, min(round(_FADED_SHARE * tail), _LONGEST_FADE_S * sample_rate))
    if start:
        audio = faded_in(audio, sample_rate, min(_FADED_SHARE * lead / sample_rate, _LONGEST_FADE_S))
    return replace(sound, audio=audio, point=sound.point - start)


def as_layers(sound: Landed, kind: str) -> LayeredSound:
    """The recording is the kind's main layer. It has a frame on its point, even if it ends there."""
    audio = np.pad(sound.audio, ((0, max(0, sound.point + 1 - len(sound.audio))), (0, 0)))
    return replace(at_new_take_peak({main_layer(kind): audio}, audio, sound.point), kind=kind)


def _find(audio: Audio, sample_rate: int, sync: str) -> int:
    return find_hit(audio, sample_rate) if sync == "attack" else sync_points(audio, sample_rate, sync)[-1]


def _fade_out(audio: Audio, frames: int) -> None:
    audio[len(audio) - frames :] *= fade_out_curve(frames)
