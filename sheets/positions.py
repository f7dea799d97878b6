"""A sheet's positions, with the MIDI file that its tempo may name."""

from ..schema.cue_sheet import Timeline
from ..schema.errors import Faults
from ..store import scores
from ..timeline.positions import Positions


def positions_of(timeline: Timeline, default_sample_rate: int, faults: Faults) -> Positions:
    return Positions(timeline, default_sample_rate, faults, scores.find)
