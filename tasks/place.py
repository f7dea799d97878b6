"""Lays each sound so that its HIT is on its cue, and measures the track that results."""

from dataclasses import replace
from functools import partial

from ..delivery.arrangement import Arrangement, SoundCue, arrange
from ..delivery.ledger import kept_tracks
from ..delivery.levels import measure
from ..schema.levels import Levels
from ..sheets.plan import Plan
from ..sheets.rendered import CueSound, CueSounds
from ..store.progress import report
from .kinds import Outcome, cached, step

_MEASURING = "Measuring the track"


class _Measured(Outcome):
    levels: Levels


@step("Placing cues")
def place_cues(plan: Plan, cue_sounds: CueSounds) -> Arrangement:
    return arrangement_of(plan, cue_sounds)


def arrangement_of(plan: Plan, cue_sounds: CueSounds) -> Arrangement:
    cues = list(map(_sound_cue, cue_sounds.cues))
    ledger = plan.earlier.ledger if plan.earlier else None
    tracks = kept_tracks(ledger, cues, plan.numbered, plan.clock.stamp) if ledger else None
    arrangement = arrange(plan.sheet, plan.clock, plan.length, cues, tracks).with_pop(plan.pop_frame)
    return replace(arrangement, kept_gain_db=ledger.gain_db) if ledger and plan.sheet.keeps_gain else arrangement


def _sound_cue(item: CueSound) -> SoundCue:
    cue = item.cue
    layers = tuple(zip((part.order.source for part in item.parts), cue.shape.layers, strict=True))
    sound = cue.gain_db, item.sound, item.order.source
    return SoundCue(cue.id, cue.name, cue.target, *sound, layers=layers if cue.cue.layers else (), group=cue.group.name)


def measure_track(arrangement: Arrangement) -> Levels:
    return _measure_track([arrangement])[0].levels


@cached(_MEASURING, _Measured)
def _measure_track(arrangement: Arrangement) -> _Measured:
    return _Measured(levels=measure(arrangement, partial(report, _MEASURING)))
