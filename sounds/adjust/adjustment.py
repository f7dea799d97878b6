"""A request to adjust a take: checked, described, and saved as a new take."""

import time
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ...dsp.audio import Audio
from ...schema.adjust import Adjust, AdjustPlan, AdjustResult, NewTake, PlannedMoves, SourceTake
from ...schema.caller import caller
from ...schema.finish import Limiting, SoundCard
from ...schema.home import Home
from ...schema.take import USER, Lineage, Take
from ...schema.validation import validate
from ...store import takes
from ...store.audio import take_audio
from ...store.room import require_room
from ..take_audio import card_of, remember_card
from . import checks, wording
from .meanings import meanings, waiting_words
from .moves import Moves
from .readings import Offer, plan_readings
from .subject import Subject
from .words import vague_word

_LONGEST_GAIN_S = 9


@dataclass(frozen=True)
class Adjustment:
    request: Adjust
    parent: Take
    root: Take
    moves: Moves
    started: float
    offer: Offer | None

    @property
    def second(self) -> "Adjustment":
        """With the other reading of the word that is offered."""
        return replace(self, moves=self.offer.second if self.offer else self.moves)

    def name(self, moves: Moves) -> str:
        return self.request.name or wording.take_name(self.root.name, moves)

    @property
    def source(self) -> SourceTake:
        parent = self.parent
        from_open = self.request.take_id == takes.OPEN
        return SourceTake(
            take_id=parent.take_id, name=parent.name, version=parent.lineage.version, from_open_sound=from_open
        )


def check_adjust(request: Adjust | dict[str, Any]) -> Adjustment:
    started = time.monotonic()
    request = validate(Adjust, request)
    parent = takes.get(request.take_id)
    root = takes.get(parent.lineage.root) if parent.lineage.root else parent
    mix = 8 * (parent.frames + _LONGEST_GAIN_S * parent.sample_rate)
    require_room(Home.current().root, 0, takes=mix, cache=mix)
    subject = Subject(parent.finish, frozenset(parent.layers), card_of(parent))
    moves, offer = plan_readings(request, subject, meanings(), waiting_words())
    return Adjustment(request, parent, root, moves, started, offer)


def describe_moves(adjustment: Adjustment) -> AdjustPlan:
    moves = adjustment.moves
    notes = list(adjustment.moves.notes)
    if offer := adjustment.offer:
        notes.append(f'"{offer.word.name}" would be made both ways: {offer.word.about.lower()}. This is the first.')
    plan = PlannedMoves(name=adjustment.name(moves), changes=moves.changes, notes=notes, no_change=moves.no_change)
    return AdjustPlan(source=adjustment.source, plan=plan)


def save_take(adjustment: Adjustment, moves: Moves, mix: Audio, after: SoundCard, flow_run_id: str) -> AdjustResult:
    take = takes.add(_adjusted_take(adjustment, moves, mix, after), from_open=adjustment.source.from_open_sound)
    remember_card(take, after)
    before = moves.subject.card
    verdicts = [checks.check_word(word, before, after, moves.amount) for word in moves.moving_words]
    warnings = checks.cautions(moves, card_of(adjustment.root), after)
    return AdjustResult(
        take=NewTake(
            **take.lineage.model_dump(exclude={"adjustment"}),
            take_id=take.take_id,
            name=take.name,
            folder=take.folder,
            from_open_sound=adjustment.source.from_open_sound,
        ),
        source=adjustment.source,
        changes=moves.changes,
        notes=moves.notes,
        no_change=moves.no_change,
        before=before,
        after=after,
        checks=verdicts,
        safety=checks.safety(moves, after),
        guards=moves.guards,
        warnings=warnings,
        summary=wording.summary(take.name, moves, verdicts, warnings),
        elapsed_s=round(time.monotonic() - adjustment.started, 2),
        flow_run_id=flow_run_id,
    )


def _adjusted_take(adjustment: Adjustment, moves: Moves, mix: Audio, card: SoundCard) -> Take:
    author = caller().name
    parent = adjustment.parent
    request = adjustment.request
    now = datetime.now().astimezone()
    asked = {"moves": [word.name for word in moves.words], "amount": request.amount, "note": request.note}
    if vague := [word.name for word in map(vague_word, request.moves) if word]:
        asked["vague_words"] = list(dict.fromkeys(vague))
    lineage = Lineage(
        parent=parent.take_id,
        root=adjustment.root.take_id,
        version=parent.lineage.version + 1,
        adjustment=asked | {"set": request.set.given, "change": request.deltas},
    )
    return parent.model_copy(
        update={
            "take_id": takes.new_id(now),
            "name": adjustment.name(moves),
            "created": now,
            "finish": moves.settings,
            "mix": take_audio().put(mix),
            "frames": len(mix),
            "limiting": Limiting(**card.model_dump(include=set(Limiting.model_fields))),
            "author": author,
            "folder": parent.folder or (None if author == USER else "Agent"),
            "tags": [*([] if author == USER else ["agent"]), "adjusted", parent.family],
            "cue": None,
            "lineage": lineage,
        }
    )


def plan_adjustment(request: Adjust | dict[str, Any]) -> AdjustPlan:
    """Return what `adjust_take` would change for this request, at once and with no flow run. Raises as that does."""
    return describe_moves(check_adjust(request))
