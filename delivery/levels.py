"""Measures an arrangement and its groups, and chooses the one gain of its track and clips."""

from collections.abc import Callable

import numpy as np

from ..dsp.audio import db_to_gain, sample_peak
from ..dsp.levels import Measurement, measure_mix, room_db
from ..dsp.pcm import headroom
from ..schema.levels import GroupLevels, Levels, Limit
from ..store.cache import ArrayMemory
from .arrangement import Arrangement, Placed

Progress = Callable[[int, int], None]
_MET_LU = 0.05
_AROUND_PEAK = 2


def passage_memory() -> ArrayMemory:
    """The levels of passages, which a delivery and a measurement of a reel share."""
    return ArrayMemory("passage", __name__)


def measure(arrangement: Arrangement, progress: Progress) -> Levels:
    output = arrangement.output
    clock = arrangement.clock
    memory = passage_memory()

    def meter(cues: list[Placed]) -> Measurement:
        mixer = arrangement.mixer(cues)
        return measure_mix(mixer, arrangement.length, clock.sample_rate, memory, progress, head=clock.head)

    # The groups come first: the track can use what they leave in the memory, but they could not use its peaks.
    members = arrangement.groups
    groups = {name: meter(cues) for name, cues in members.items()}
    track = next(iter(groups.values())) if len(groups) == 1 else meter(arrangement.cues)
    stems = groups if output.group_stems else {}

    wanted_db = _wanted_gain_db(arrangement, track)
    limit = _limit(arrangement, track, stems, wanted_db) if output.normalize == "ceiling" else None
    gain_db = limit.gain_db if limit else wanted_db

    figures = track.figures(gain_db)
    peaks = [track.sample_peak, *(stem.sample_peak for stem in stems.values()), *map(_clip_peak, arrangement.cues)]
    return Levels(
        **dict(figures),
        gain_db=gain_db,
        clipped=output.bits != 32 and max(peaks) * db_to_gain(gain_db) > 1,
        target_lufs=output.loudness_lufs,
        target_missed_lu=_missed_lu(figures.loudness_lufs, output.loudness_lufs),
        groups={
            name: GroupLevels(**dict(group.figures(gain_db)), cue_count=len(members[name]))
            for name, group in groups.items()
        },
        held_by=limit,
    )


def _wanted_gain_db(arrangement: Arrangement, track: Measurement) -> float:
    output = arrangement.output
    if arrangement.kept_gain_db is not None:
        return arrangement.kept_gain_db
    if output.loudness_lufs is None or output.normalize == "none":
        return 0.0
    return track.gain_for_db(output.loudness_lufs) or 0.0


def _limit(
    arrangement: Arrangement, track: Measurement, stems: dict[str, Measurement], wanted_db: float
) -> Limit | None:
    """The peak that forbids `wanted_db` most, if one does.

    Sounds may cancel in the track, so a clip or a stem can be hotter than the track is. Those stay under full scale.
    """
    cues = arrangement.cues
    margin = headroom(arrangement.output.bits)
    limits = []
    if (gain_db := room_db(track.true_peak, db_to_gain(arrangement.output.ceiling_db) - margin)) < wanted_db:
        limits.append(Limit(gain_db=gain_db, peak_of="track", cue_index=_loudest_at_peak(arrangement, cues, track)))
    for index, cue in enumerate(cues):
        if (gain_db := room_db(_clip_peak(cue), 1 - margin)) < wanted_db:
            limits.append(Limit(gain_db=gain_db, peak_of="clip", cue_index=index))
    for name, stem in stems.items():
        if (gain_db := room_db(stem.sample_peak, 1 - margin)) < wanted_db:
            index = _loudest_at_peak(arrangement, arrangement.groups[name], stem)
            limits.append(Limit(gain_db=gain_db, peak_of="group stem", cue_index=index))
    return min(limits, key=lambda limit: limit.gain_db, default=None)


def _clip_peak(cue: Placed) -> float:
    return cue.sound.peak * db_to_gain(cue.gain_db)


def _loudest_at_peak(arrangement: Arrangement, cues: list[Placed], measured: Measurement) -> int:
    """The index in the arrangement of the one of `cues` that gives most to their highest sample."""
    start, stop = measured.peak_span
    peak = start + int(np.abs(arrangement.mixer(cues).mix(start, stop)).max(axis=1).argmax())
    around = peak - _AROUND_PEAK, peak + _AROUND_PEAK + 1
    near = [cue for cue in cues if cue.at.start <= peak < cue.at.stop] or cues
    loudest = max(near, key=lambda cue: sample_peak(arrangement.mixer([cue]).mix(*around)))
    return [cue.id for cue in arrangement.cues].index(loudest.id)


def _missed_lu(loudness_lufs: float | None, target_lufs: float | None) -> float | None:
    if loudness_lufs is None or target_lufs is None:
        return None
    missed = round(loudness_lufs - target_lufs, 2)
    return missed if abs(missed) > _MET_LU else 0.0
