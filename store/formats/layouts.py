"""What a file's channels are, and how more than two of them are folded down to stereo."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...dsp.audio import Audio
from ...schema.layouts import Layout
from .speakers import are_placeable, gains_in

_HALF_POWER = math.sqrt(0.5)
_SPEAKERS = {
    (1.0, 0.0): "FL DL BIL",
    (0.0, 1.0): "FR DR BIR",
    (0.92, 0.38): "FLC",
    (0.38, 0.92): "FRC",
    (_HALF_POWER, _HALF_POWER): "FC",
    (_HALF_POWER, 0.0): "BL SL WL SDL SSL TFL TSL TBL TTL BFL",
    (0.0, _HALF_POWER): "BR SR WR SDR SSR TFR TSR TBR TTR BFR",
    (0.5, 0.5): "LFE LFE2 BC TC TFC TBC BFC",
}
"""The gains to the left and the right, by FFmpeg's names. A broadcast fold-down drops the LFE, but a hit needs it."""
_GAINS = {name: gains for gains, names in _SPEAKERS.items() for name in names.split()}
_USUAL = {
    3: ("FL FR FC", "L R C"),
    4: ("FL FR BL BR", "L R Ls Rs"),
    5: ("FL FR FC BL BR", "L R C Ls Rs"),
    6: ("FL FR FC LFE BL BR", "L R C LFE Ls Rs"),
    7: ("FL FR FC LFE BC SL SR", "L R C LFE Cs Ls Rs"),
    8: ("FL FR FC LFE BL BR SL SR", "L R C LFE Lrs Rrs Ls Rs"),
}
VORBIS_ORDER = {
    3: "FL FC FR",
    4: "FL FR BL BR",
    5: "FL FC FR BL BR",
    6: "FL FC FR BL BR LFE",
    7: "FL FC FR SL SR BC LFE",
    8: "FL FC FR SL SR BL BR LFE",
}
_AMBIX_NAME = re.compile(r"ambix|(?<![a-z])(acn|sn3d)(?![a-z])", re.IGNORECASE)
_FUMA_NAME = re.compile(r"(?<![a-z])fuma(?![a-z])|\.amb$", re.IGNORECASE)


class Fold(NamedTuple):
    gains: tuple[tuple[float, ...], ...]
    """For each channel, to the left and the right, or to each channel of a layout."""
    how: str
    """For the user, to follow "The file's 6 channels were folded down to stereo"."""
    speakers: tuple[str, ...] = ()
    guessed_order: str | None = None
    """Both as in `OwnFile`."""

    @property
    def channels(self) -> int:
        return len(self.gains[0])

    def into(self, layout: Layout | None) -> "Fold":
        return self._replace(gains=gains_in(layout, self.speakers)) if layout and self.speakers else self

    def apply(self, audio: Audio, first: int = 0) -> Audio:
        """`audio` has the file's channels from the `first` on."""
        return np.einsum("fc,cs->fs", audio, np.array(self.gains[first : first + audio.shape[1]], np.float32))


def fold_of(speakers: Sequence[str], file_name: str, *, is_fuma: bool = False) -> Fold | None:
    """`speakers` has FFmpeg's name for each channel, known or not. None for mono and stereo."""
    count = len(speakers)
    if count <= 2:
        return None
    is_sphere = math.isqrt(count) ** 2 == count
    is_stated = all(name in _GAINS for name in speakers)
    # Many programs mark any four channels as quad, so a name that says otherwise counts for more.
    if is_fuma or (is_sphere and _FUMA_NAME.search(file_name)):
        return _cardioids(count, _HALF_POWER, 2, "as FuMa Ambisonics")
    if speakers[0].startswith("AMBI") or (is_sphere and _AMBIX_NAME.search(file_name)):
        return _cardioids(count, 0.5, 1, "as AmbiX Ambisonics")
    if is_stated:
        placed = tuple(speakers) if are_placeable(speakers) else ()
        return Fold(tuple(_GAINS[name] for name in speakers), "by the layout that it states", placed)
    guess = "by a guess, as it states no layout:"
    if count in _USUAL:
        names, told = _USUAL[count]
        other = ". If it is Ambisonics, put AmbiX or FuMa in its name" if is_sphere else ""
        gains = tuple(_GAINS[name] for name in names.split())
        return Fold(gains, f"{guess} {told}{other}", tuple(names.split()), told + other)
    if is_sphere:
        return _cardioids(count, 0.5, 1, f"{guess} AmbiX Ambisonics")
    gain = math.sqrt(2 / count)
    sides = tuple((0.0, gain) if index % 2 else (gain, 0.0) for index in range(count))
    return Fold(sides, f"{guess} odd channels left, even channels right")


def _cardioids(count: int, all_round: float, sideways: int, how: str) -> Fold:
    """Two microphones that face left and right, from the W channel and the Y channel, whose index is `sideways`."""
    gains = [(all_round, all_round), *[(0.0, 0.0)] * (count - 1)]
    gains[sideways] = 0.5, -0.5
    return Fold(tuple(gains), how)
