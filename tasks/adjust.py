"""The steps that change a take and save the result as another."""

from dataclasses import dataclass
from typing import Any

from prefect.runtime import flow_run

from ..dsp.card import measure_card
from ..dsp.finish.chain import finish_sound
from ..schema.adjust import Adjust, AdjustResult
from ..schema.finish import FinishSettings, SoundCard
from ..schema.take import Take
from ..sounds.adjust.adjustment import Adjustment, check_adjust, save_take
from ..sounds.adjust.guard import guard, last_guard
from ..sounds.adjust.moves import Moves
from ..sounds.take_audio import card_of, load_layers
from ..store.audio import cached_audio
from .kinds import Outcome, cached, step


@dataclass(frozen=True)
class _Refinish:
    take: Take
    settings: FinishSettings

    @property
    def content(self) -> Any:
        take = self.take
        return [take.layers, take.hit_sample, take.sample_rate, take.kind, take.pitch_hz, self.settings.model_dump()]

    @property
    def label(self) -> str:
        return self.take.name


class Render(Outcome):
    digest: str
    frames: int
    card: SoundCard

    def still_holds(self) -> bool:
        return cached_audio().holds(self.digest, self.frames)


@step("Planning the moves")
def resolve_moves(request: Adjust | dict[str, Any]) -> Adjustment:
    return check_adjust(request)


def render_moves(adjustment: Adjustment, moves: Moves) -> Render:
    return _finish_take([_Refinish(adjustment.parent, moves.settings)])[0]


@step("Guarding the hit")
def guard_moves(adjustment: Adjustment, trial: Render) -> Moves:
    return guard(adjustment.moves, card_of(adjustment.root), trial.card)


def guard_result(adjustment: Adjustment, result: Render) -> Moves | None:
    return last_guard(adjustment.moves, card_of(adjustment.root), result.card)


@step("Saving the take")
def save_adjusted(adjustment: Adjustment, moves: Moves, render: Render) -> AdjustResult:
    return save_take(adjustment, moves, cached_audio().load(render.digest), render.card, str(flow_run.id))


@cached("Rendering the take", Render)
def _finish_take(order: _Refinish) -> Render:
    take = order.take
    finished = finish_sound(load_layers(take), take.hit_sample, take.sample_rate, order.settings)
    card = measure_card(finished.audio, take.hit_sample, take.sample_rate, finished.limiting, take.kind, take.pitch_hz)
    return Render(digest=cached_audio().put(finished.audio), frames=len(finished.audio), card=card)
