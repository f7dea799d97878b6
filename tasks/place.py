"""Lays each sound so that its HIT is on its cue, and measures the track that results."""

from functools import partial

from ..delivery import audio
from ..delivery.arrangement import Arrangement, Placed
from ..delivery.provenance import origin
from ..schema.delivery import Levels
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds
from ..store.progress import report
from ..timeline.placement import extended_length, place
from .kinds import Outcome, cached, step

_MEASURING = "Measuring the track"


class _Measured(Outcome):
    levels: Levels


@step("Placing cues")
def place_cues(plan: Plan, cue_sounds: CueSounds) -> Arrangement:
    length = plan.length
    if plan.sheet.timeline.tail == "extend":
        ends = [
            cue_sound.cue.target - cue_sound.sound.sync_sample + cue_sound.sound.frames for cue_sound in cue_sounds.cues
        ]
        length = extended_length(plan.clock, length, ends)
    placed = []
    for cue_sound in cue_sounds.cues:
        cue = cue_sound.cue
        sound = cue_sound.sound
        at = place(plan.clock, length, target=cue.target, sync_sample=sound.sync_sample, frames=sound.frames)
        placed.append(Placed(cue.id, cue.name, cue.target, cue.cue.gain_db, sound, at, origin(cue_sound.order.source)))
    return Arrangement(plan.sheet.name, plan.clock, length, plan.sheet.output, placed)


def measure_track(arrangement: Arrangement) -> Levels:
    return _measure_track([arrangement])[0].levels


@cached(_MEASURING, _Measured)
def _measure_track(arrangement: Arrangement) -> _Measured:
    return _Measured(levels=audio.measure(arrangement, partial(report, _MEASURING)))
