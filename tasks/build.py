"""Step two: make each take that the cues describe, unless it has been made before."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ..design.plan import Plan
from ..design.recipes import recipe_for, sound_name
from ..design.sources import NewSound
from ..dsp.synth.engine import synthesise
from ..schema.sound import Take
from ..store import takes
from ..store.audio import take_audio
from .kinds import Outcome, cached


@dataclass(frozen=True)
class _TakeOrder:
    new: NewSound
    sample_rate: int

    @property
    def content(self) -> Any:
        """Not the rate: a take is made once, at the rate of the first track that needs it."""
        return self.new.identity

    @property
    def label(self) -> str:
        return f"{sound_name(self.new.sound)} {self.new.variation}"


class _Built(Outcome):
    identity: str
    take: Take

    def still_holds(self) -> bool:
        return takes.find(self.identity) == self.take


def build_takes(plan: Plan) -> dict[str, Take]:
    """Every take that the plan describes, by identity."""
    orders = [_TakeOrder(new, plan.clock.sample_rate) for new in plan.described.values()]
    return {built.identity: built.take for built in _build_take(orders)}


@cached("Making sounds", _Built)
def _build_take(order: _TakeOrder) -> _Built:
    identity = order.new.identity
    return _Built(identity=identity, take=takes.find(identity) or takes.add(_synthesise(order), identity))


def _synthesise(order: _TakeOrder) -> Take:
    new, fields, now = order.new, order.new.sound, datetime.now().astimezone()
    sound = synthesise(
        recipe_for(fields, new.seed),
        seed=new.seed,
        sample_rate=order.sample_rate,
        whoosh_s=fields.whoosh_s,
        length_s=fields.length_s,
    )
    return Take(
        take_id=takes.new_id(now),
        name=order.label,
        created=now,
        source=fields.source,
        seed=new.seed,
        variation=new.variation,
        sound=fields.model_dump(mode="json", exclude_none=True),
        sample_rate=order.sample_rate,
        frames=len(sound.mix),
        hit_sample=sound.hit_sample,
        layers={name: take_audio().put(audio) for name, audio in sound.layers.items()},
        mix=take_audio().put(sound.mix),
    )
