"""Trims and fades a finished sound as a DAW does a clip: on the sample, and with nothing added."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..schema.clip_edit import Curve
from .audio import Audio

_CURVES: dict[Curve, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda x: x,
    "equal_power": lambda x: np.sin(np.pi / 2 * x),
    "fast": lambda x: 1 - (1 - x) ** 2,
    "faster": lambda x: 1 - (1 - x) ** 4,
    "slow": lambda x: x**2,
    "slower": lambda x: x**4,
    "s": lambda x: x**2 * (3 - 2 * x),
    "steep_s": lambda x: np.where(x < 0.5, 8 * x**4, 1 - 8 * (1 - x) ** 4),
}
"""The gain, from 0 at a fade's silent end to 1 at its other."""


@dataclass(frozen=True)
class Trim:
    """One end of a clip, in samples from the sync point. Its fade lies inside the clip."""

    at: int | None = None
    """None is the sound's own end."""
    fade: int = 0
    curve: Curve = "linear"


def trimmed_clip(audio: Audio, sync: int, head: Trim, tail: Trim) -> tuple[Audio, int]:
    """What lies from `head` up to `tail`, and the frame that `sync` now is.

    Either may lie outside the audio. Silence reaches to a sync point that is outside what is kept.
    """
    start = 0 if head.at is None else sync + head.at
    stop = len(audio) if tail.at is None else sync + tail.at
    first = max(start, 0)
    last = min(stop, len(audio))
    if last <= first:
        return np.zeros((1, audio.shape[1]), np.float32), 0
    kept = audio[first:last].copy()
    rising = np.arange(first, min(start + head.fade, last))
    falling = np.arange(max(stop - tail.fade, first), last)
    kept[: len(rising)] *= _CURVES[head.curve]((rising - start) / max(head.fade, 1))[:, None]
    kept[len(kept) - len(falling) :] *= _CURVES[tail.curve]((stop - falling) / max(tail.fade, 1))[:, None]
    before = max(0, first - sync)
    after = max(0, sync - last)
    return np.pad(kept, ((before, after), (0, 0))), sync - first + before
