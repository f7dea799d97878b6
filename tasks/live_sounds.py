"""The sounds that the dashboard plays: found in the cache or made, by the very tasks of a render."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..reels.live_cues import describe_live
from ..reels.live_plan import live_plan, only, recipe_of
from ..schema.base import Json
from ..schema.errors import HitpointError
from ..schema.live_sounds import LiveReel, MadeCueSounds, MakeCueSounds
from ..schema.reels import OneReel
from ..schema.validation import validate
from ..sheets.new_sound import NewSound
from ..sheets.plan import CuePlan, Plan
from ..sheets.rendered import CueSound, CueSounds
from ..sheets.source_needs import require_sources
from ..store.audio import CacheDamaged
from ..store.reels import reels
from .excerpts import finish_sounds, sound_cues
from .kinds import NotCached, only_recalling, step
from .place import arrangement_of

_FIRST_BATCH = 2
_ROUND_S = 1.5
"""A job starts no batch after this long, so that the next one can follow the playhead and the latest edit."""


def get_cue_sounds(request: OneReel | dict[str, Any]) -> LiveReel:
    live = live_plan(reels.head(validate(OneReel, request).reel))
    plan = live.plan
    with_takes = [cue for cue in plan.cues if _has_its_takes(cue, plan)]
    found, errors = _each_by_itself(only(plan, with_takes), _recall)
    return describe_live(live, arrangement_of(plan, CueSounds({}, found, [])), errors)


@step("Checking the reel")
def plan_cues(request: MakeCueSounds | dict[str, Any]) -> Plan:
    """Of the cues that are asked for, in that order. Those that have gone meanwhile are left out."""
    asked = validate(MakeCueSounds, request)
    plan = live_plan(reels.head(asked.reel)).plan
    cues = {cue.id: cue for cue in plan.cues}
    return only(plan, [cues[cue_id] for cue_id in dict.fromkeys(asked.cues) if cue_id in cues])


def make_first_sounds(plan: Plan) -> MadeCueSounds:
    made: list[str] = []
    errors: dict[str, Json] = {}
    for batch in _batches(plan.cues):
        sounds, failed = _each_by_itself(only(plan, batch), _make)
        made += [item.cue.id for item in sounds]
        errors |= failed
    return MadeCueSounds(made=made, failed={recipe_of(cue): errors[cue.id] for cue in plan.cues if cue.id in errors})


def _batches(cues: list[CuePlan]) -> Iterator[list[CuePlan]]:
    deadline = time.monotonic() + _ROUND_S
    size = _FIRST_BATCH
    while cues and time.monotonic() < deadline:
        yield cues[:size]
        cues = cues[size:]
        size *= 2


def _has_its_takes(cue: CuePlan, plan: Plan) -> bool:
    return all(part.source.identity in plan.known for part in cue.parts if isinstance(part.source, NewSound))


def _make(plan: Plan) -> CueSounds:
    require_sources(plan)
    return sound_cues(plan)


def _recall(plan: Plan) -> CueSounds:
    """The cues whose every step is in the cache. An order has its cue's name as its label, so here that is the id."""
    cues = {cue.id: cue for cue in plan.cues}
    wanted = [replace(cue, name=cue.id) for cue in plan.cues]
    while wanted:
        try:
            with only_recalling():
                found = finish_sounds(replace(plan, cues=wanted), plan.known)
        except NotCached as missing:
            assert not missing.labels.isdisjoint(cue.id for cue in wanted)
            wanted = [cue for cue in wanted if cue.id not in missing.labels]
        else:
            return replace(found, cues=[replace(item, cue=cues[item.cue.id]) for item in found.cues])
    return CueSounds({}, [], [])


def _each_by_itself(plan: Plan, work: Callable[[Plan], CueSounds]) -> tuple[list[CueSound], dict[str, Json]]:
    """The sounds, and the errors by cue. Cues that fail together are halved, until each error has its own cue."""
    try:
        done = work(plan)
    except CacheDamaged:
        raise
    except HitpointError as error:
        if len(plan.cues) == 1:
            return [], {plan.cues[0].id: error.to_json()}
        middle = len(plan.cues) // 2
        first, first_errors = _each_by_itself(only(plan, plan.cues[:middle]), work)
        second, second_errors = _each_by_itself(only(plan, plan.cues[middle:]), work)
        return first + second, first_errors | second_errors
    return done.cues, {cue.id: cue.model_dump(exclude={"id"}) for cue in done.failed}
