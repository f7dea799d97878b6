"""The stereo fold-down of a surround arrangement, and the gain that keeps it under the ceiling."""

from dataclasses import replace

from ..dsp.audio import db_to_gain, gain_to_db
from ..dsp.fold_down import fold_down
from ..dsp.levels import gain_to_fit_db, measure_mix
from ..dsp.mix import Mixer, Voice
from ..dsp.pcm import headroom
from ..schema.delivery import FoldDownLevels
from ..schema.output import STEREO
from ..store import cache
from .arrangement import Arrangement
from .levels import Progress, passage_memory


def folded_mixer(arrangement: Arrangement, gain_db: float) -> Mixer:
    """Folding is linear, so each sound is folded by itself, and the passages are cached as a stereo track's are."""
    return Mixer([_folded(voice) for voice in arrangement.mixer(arrangement.cues, gain_db).voices], STEREO)


def measure_fold_down(arrangement: Arrangement, track_gain_db: float, progress: Progress) -> FoldDownLevels:
    """Channels add up in a fold-down, so it can pass a ceiling that the track keeps."""
    output = arrangement.output
    mixer = folded_mixer(arrangement, 0)
    clock = arrangement.clock
    measured = measure_mix(mixer, arrangement.length, clock.sample_rate, passage_memory(), progress, head=clock.head)
    peak = measured.true_peak * db_to_gain(track_gain_db)
    gain_db = gain_to_fit_db(peak, db_to_gain(output.ceiling_db) - headroom(output.bits))
    loudness = measured.loudness_lufs(track_gain_db + gain_db)
    return FoldDownLevels(
        gain_db=gain_db,
        loudness_lufs=None if loudness is None else round(loudness, 2),
        true_peak_dbtp=round(gain_to_db(peak) + gain_db, 2) if peak else None,
    )


def _folded(voice: Voice) -> Voice:
    name = cache.key("folded", voice.name, fold_down.__module__)
    return replace(voice, read=lambda start, stop: fold_down(voice.read(start, stop)), name=name)
