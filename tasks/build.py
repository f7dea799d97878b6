"""Makes takes. A cue's take is made once, and found again by the cue's identity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..schema.caller import caller
from ..schema.take import Take, TakeAudio
from ..sheets.cue_sounds import NewSound
from ..sheets.plan import Plan
from ..sounds import take_audio
from ..sounds.making import Design, new_take
from ..sounds.recipes import sound_name
from ..sounds.sources.ai import make_neural_audio
from ..sounds.sources.samples import build_audio, pick_material
from ..store import takes
from .cluster import make_on_cluster
from .kinds import Outcome, cached

MAKING = "Making sounds"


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

    @property
    def design(self) -> Design:
        return Design(self.new.sound, self.new.seed, self.sample_rate, {})


class _Built(Outcome):
    identity: str
    take: Take

    def still_holds(self) -> bool:
        return takes.find(self.identity) == self.take


def build_takes(plan: Plan) -> dict[str, Take]:
    """Every take that the plan describes, by identity."""
    orders = [_TakeOrder(new, plan.clock.sample_rate) for new in plan.described.values()]
    made = {built.identity: built.take for built in _build_take(orders)}
    if not caller().sees_takes:
        # The agent has described each of these in full, and will need their ids for the next cut.
        takes.share([take.take_id for take in made.values()])
    return made


def make_audio(design: Design) -> TakeAudio:
    if design.sound.source == "ai":
        return make_neural_audio(design)
    if design.material:
        return build_audio(design)
    sound, settings = design.play()
    return take_audio.keep(sound.layers, sound.hit_sample, design.sample_rate, settings)


def _add_take(order: _TakeOrder, design: Design, audio: TakeAudio) -> Take:
    take = new_take(design, audio, order.label, order.new.variation)
    return takes.add(take.model_copy(update={"cue": order.new.cue_id}), order.new.identity)


def _build_on_cluster(orders: dict[str, _TakeOrder]) -> Iterator[tuple[str, _Built]]:
    designs = {key: order.design for key, order in orders.items() if not takes.find(order.new.identity)}
    for key, audio in make_on_cluster(designs):
        yield key, _Built(identity=orders[key].new.identity, take=_add_take(orders[key], designs[key], audio))


@cached(MAKING, _Built, _build_on_cluster)
def _build_take(order: _TakeOrder) -> _Built:
    new = order.new
    if not (take := takes.find(new.identity)):
        design = order.design
        if new.sound.source == "samples":
            design = replace(design, material=pick_material(new.sound, (new.first or new).seed)[new.variation])
        take = _add_take(order, design, make_audio(design))
    return _Built(identity=new.identity, take=take)
