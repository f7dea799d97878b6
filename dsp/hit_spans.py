"""Parts a recording of several hits, such as a row of door slams, into one span for each."""

import numpy as np
from scipy import ndimage

from .audio import Audio

_HOP_S = 0.005
_SMOOTH_HOPS = 7
_RISE_DB = 20.0
_GAP_S = 0.25
"""A hit rises this far out of a dip, at least this long after the last began."""
_NEAR_DB = 12.0
"""What comes this close to the loudest hit is one too."""
_SOFT_DB = 30.0
_SOFT_RISE_DB = 30.0
"""A softer one must rise further. Debris does not, as it falls in the tail of its own hit."""
_FLOOR_DB = 70.0
_OVER_DIP_DB = 6.0
_AHEAD_HOPS = 2


def hit_spans(audio: Audio, sample_rate: int) -> list[tuple[int, int]]:
    """Half-open spans of frames. Each starts in the quiet just ahead of its hit, and runs up to the next."""
    hop = round(_HOP_S * sample_rate)
    energy = np.add.reduceat(np.einsum("fc,fc->f", audio, audio), np.arange(0, len(audio), hop), dtype=np.float64)
    if not energy.any():
        return []
    smooth = ndimage.uniform_filter1d(energy, _SMOOTH_HOPS, mode="constant")
    level = 10 * np.log10(np.maximum(smooth / smooth.max(), 10 ** (-_FLOOR_DB / 10)))
    starts = [max(0, at - _AHEAD_HOPS) * hop for at in _starts(level.tolist())]
    return list(zip(starts, [*starts[1:], len(audio)], strict=True))


def _starts(level: list[float]) -> list[int]:
    """The last quiet hop ahead of each hit, from each hop's level in dB under the loudest."""
    gap = round(_GAP_S / _HOP_S)
    starts: list[int] = []
    began = -gap
    # A recording may begin on its first hit, but its room tone is no hit.
    dip = min(level[0], -_NEAR_DB - _RISE_DB) if max(level[:gap]) >= -_NEAR_DB else level[0]
    quiet = 0
    for at, now in enumerate(level):
        dip = min(dip, now)
        if now <= dip + _OVER_DIP_DB:
            quiet = at
        needed_db = _RISE_DB if now >= -_NEAR_DB else _SOFT_RISE_DB
        if now >= -_SOFT_DB and now - dip >= needed_db:
            if at - began >= gap:
                starts.append(quiet)
                began = at
            dip = max(level[at : at + gap // 2])
    return starts or [0]
