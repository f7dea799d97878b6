"""Lays each sound so that its HIT is on its cue, and measures the track that results."""

from functools import partial

from ..delivery import audio
from ..delivery.arrangement import Layout, Placed
from ..delivery.provenance import origin
from ..schema.delivery import Levels
from ..sheets.plan import Plan
from ..store.progress import report
from ..timeline.placement import extended_length, place
from .kinds import Outcome, cached, step
from .render import Cast

_MEASURING = "Measuring the track"


class _Measured(Outcome):
    levels: Levels


@step("Placing cues")
def place_cues(plan: Plan, cast: Cast) -> Layout:
    length = plan.length
    if plan.sheet.timeline.tail == "extend":
        ends = [voiced.cue.target - voiced.sound.sync_sample + voiced.sound.frames for voiced in cast.voiced]
        length = extended_length(plan.clock, length, ends)
    placed = []
    for voiced in cast.voiced:
        cue, sound = voiced.cue, voiced.sound
        at = place(plan.clock, length, target=cue.target, sync_sample=sound.sync_sample, frames=sound.frames)
        placed.append(Placed(cue.id, cue.name, cue.target, cue.cue.gain_db, sound, at, origin(voiced.order.source)))
    return Layout(plan.sheet.name, plan.clock, length, plan.sheet.output, placed)


def measure_track(layout: Layout) -> Levels:
    return _measure_track([layout])[0].levels


@cached(_MEASURING, _Measured)
def _measure_track(layout: Layout) -> _Measured:
    return _Measured(levels=audio.measure(layout, partial(report, _MEASURING)))
