"""Lays each sound so that its HIT is on its cue, and measures the track that results."""

from functools import partial

from ..delivery import audio
from ..delivery.arrangement import Arrangement, SoundCue, arrange
from ..schema.delivery import Levels
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds
from ..store.progress import report
from .kinds import Outcome, cached, step

_MEASURING = "Measuring the track"


class _Measured(Outcome):
    levels: Levels


@step("Placing cues")
def place_cues(plan: Plan, cue_sounds: CueSounds) -> Arrangement:
    cues = [
        SoundCue(item.cue.id, item.cue.name, item.cue.target, item.cue.cue.gain_db, item.sound, item.order.source)
        for item in cue_sounds.cues
    ]
    return arrange(plan.sheet, plan.clock, plan.length, cues)


def measure_track(arrangement: Arrangement) -> Levels:
    return _measure_track([arrangement])[0].levels


@cached(_MEASURING, _Measured)
def _measure_track(arrangement: Arrangement) -> _Measured:
    return _Measured(levels=audio.measure(arrangement, partial(report, _MEASURING)))
