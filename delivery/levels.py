"""Measures an arrangement, and chooses the one gain of its track and clips."""

from collections.abc import Callable

from ..dsp.audio import db_to_gain, gain_to_db
from ..dsp.levels import gain_to_fit_db, measure_mix
from ..dsp.pcm import headroom
from ..schema.levels import Levels
from ..store.cache import ArrayMemory
from .arrangement import Arrangement

Progress = Callable[[int, int], None]


def passage_memory() -> ArrayMemory:
    """The levels of passages, which a delivery and a measurement of a reel share."""
    return ArrayMemory("passage", __name__)


def measure(arrangement: Arrangement, progress: Progress) -> Levels:
    output = arrangement.output
    mixer = arrangement.mixer(arrangement.cues)
    measured = measure_mix(mixer, arrangement.length, arrangement.clock.sample_rate, passage_memory(), progress)
    # Sounds may cancel in the track, so a clip can be hotter than the track is.
    clip_peak = max((cue.sound.peak * db_to_gain(cue.gain_db) for cue in arrangement.cues), default=0)
    margin = headroom(output.bits)
    gain_db = 0.0
    if output.normalize == "ceiling":
        gain_db = gain_to_fit_db(measured.true_peak, db_to_gain(output.ceiling_db) - margin)
        gain_db = min(gain_db, gain_to_fit_db(clip_peak, 1 - margin))
    loudness = measured.loudness_lufs(gain_db)
    return Levels(
        gain_db=gain_db,
        loudness_lufs=None if loudness is None else round(loudness, 2),
        true_peak_dbtp=round(gain_to_db(measured.true_peak) + gain_db, 2) if measured.true_peak else None,
        clipped=output.bits != 32 and max(measured.sample_peak, clip_peak) * db_to_gain(gain_db) > 1,
    )
