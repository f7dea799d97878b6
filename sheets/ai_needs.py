"""What a plan asks of the neural source: its model, and its time."""

from ..schema.caller import caller
from ..schema.delivery import Estimate
from ..schema.errors import Faults
from ..sounds.ai.engine import pass_seconds
from ..sounds.ai.layers import layers_asked
from ..sounds.ai.model import find_model
from ..sounds.sources.ai import check_engine
from .plan import Plan

_LOAD_S = 60


def require_engine(plan: Plan) -> None:
    """A cue whose take exists needs none. One fault stands for all the cues, since one command mends them all."""
    faults = Faults()
    for cue in plan.cues:
        if missing := [new for new in cue.variations if new.identity not in plan.known]:
            check_engine(missing[0].sound, cue.source_field, faults)
            faults.raise_any()


def with_neural_time(estimate: Estimate, plan: Plan) -> Estimate:
    new = [new.sound for key, new in plan.described.items() if key not in plan.known and new.sound.source == "ai"]
    if not new:
        return estimate
    passes = sum(len(layers_asked(sound)) for sound in new)
    (fast, slow) = pass_seconds(find_model(caller().settings))
    # The high end allows one retry for each sound.
    high = estimate.high + _LOAD_S + (passes + len(new)) * slow
    return Estimate(low=round(estimate.low + passes * fast, 1), high=round(high, 1))
