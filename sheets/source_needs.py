"""What a plan asks of the sources of its new sounds."""

from ..schema.errors import Faults
from ..sounds.sources import source_named
from .plan import Plan


def require_sources(plan: Plan) -> None:
    """A cue whose take exists needs none. One fault stands for all the cues, since one command mends them all."""
    faults = Faults()
    for part in (part for cue in plan.cues for part in cue.parts):
        if missing := [new.sound for new in part.variations if new.identity not in plan.known]:
            source_named(missing[0].source).check(missing[0], f"{part.source_field}/source", faults)
            faults.raise_any()
