"""Makes takes. A cue's take is made once, and found again by the cue's identity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..schema.caller import caller
from ..schema.take import Take, TakeAudio
from ..sheets.fitting import with_fit
from ..sheets.new_sound import NewSound
from ..sheets.plan import Plan
from ..sounds.design import Design
from ..sounds.making import designed_take, make_audio
from ..sounds.recipes import sound_name
from ..sounds.sources import source_named
from ..store import take_cues, takes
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
        new = self.new
        return Design(new.sound, new.seed, self.sample_rate, dict(new.finish or {}), fit=new.fit)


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
    _note_cue_names(plan, made)
    return made


def _note_cue_names(plan: Plan, made: dict[str, Take]) -> None:
    """So that a search for a cue's name finds its takes. A reel that an agent may see today can be the user's."""
    played = [
        (take.take_id, cue.cue.name)
        for cue in plan.cues
        if cue.cue.name
        for source in (*(part.source for part in cue.parts), *cue.variations)
        if isinstance(take := made.get(source.identity) if isinstance(source, NewSound) else source, Take)
    ]
    if played:
        take_cues.note(played, shared=caller().is_agent and not (plan.reel and caller().sees_takes))


def _add_take(order: _TakeOrder, design: Design, audio: TakeAudio) -> Take:
    new = order.new
    take = designed_take(design, audio, name=order.label, variation=new.variation, cue=new.cue_id)
    return takes.add(with_fit(take, design.lengths) if new.unfitted_identity else take, new.identity)


def _build_on_cluster(orders: dict[str, _TakeOrder]) -> Iterator[tuple[str, _Built]]:
    designs = {key: order.design for key, order in orders.items() if not takes.find(order.new.identity)}
    for key, audio in make_on_cluster(designs):
        yield key, _Built(identity=orders[key].new.identity, take=_add_take(orders[key], designs[key], audio))


@cached(MAKING, _Built, _build_on_cluster)
def _build_take(order: _TakeOrder) -> _Built:
    new = order.new
    if not (take := takes.find(new.identity)):
        material = source_named(new.sound.source).gather(new.sound, (new.first or new).seed)
        design = replace(order.design, material=material.get(new.variation))
        take = _add_take(order, design, make_audio(design))
    return _Built(identity=new.identity, take=take)
