"""The audio that each cue of a plan needs, and the sounds that were rendered for it."""

import json
from dataclasses import dataclass
from typing import Any

from ..dsp.mix import in_runs
from ..schema.delivery import FailedCue, Notice, SheetSummary
from ..schema.errors import Faults, HitpointError
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..sounds.making import cue_take_notices
from ..sounds.placeable import Sound, SoundOrder, UserFile
from ..store import user_files
from .cue_edits import sound_order
from .cue_sounds import NewSound
from .describing import planned_cue
from .plan import CuePlan, Plan, failure, refuse_failures


@dataclass(frozen=True)
class CueSound:
    """A cue and its sound."""

    cue: CuePlan
    order: SoundOrder
    sound: Sound

    @property
    def content(self) -> Any:
        return [self.order.content, self.sound.digest, self.sound.sync_sample]

    @property
    def label(self) -> str:
        return self.cue.name

    @property
    def asset_id(self) -> str | None:
        return self.order.source.sha256 if isinstance(self.order.source, UserFile) else None


@dataclass(frozen=True)
class CueSounds:
    takes: dict[str, Take]
    cues: list[CueSound]
    failed: list[FailedCue]


def sound_orders(plan: Plan, takes: dict[str, Take]) -> list[SoundOrder]:
    """One for each cue. `takes` are those that the plan describes, by identity."""
    own = list({cue.source for cue in plan.cues if isinstance(cue.source, OwnFile)})
    files = {file.own: file for file in in_runs(_hashed, own, 1 + len(own) // 8)}
    orders = []
    for cue in plan.cues:
        source = cue.source
        source = takes[source.identity] if isinstance(source, NewSound) else source
        source = files[source] if isinstance(source, OwnFile) else source
        orders.append(sound_order(cue.cue, source, plan.clock.sample_rate, cue.name))
    return orders


def with_sounds(
    plan: Plan, takes: dict[str, Take], orders: list[SoundOrder], rendered: list[Sound | HitpointError]
) -> CueSounds:
    """A cue whose sound could not be rendered is refused, or skipped if the sheet says so."""
    cues = []
    failed = list(plan.failed)
    for cue, order, sound in zip(plan.cues, orders, rendered, strict=True):
        if isinstance(sound, HitpointError):
            failed.append(failure(cue.id, cue.source_field, sound))
        else:
            cues.append(CueSound(cue, order, sound))
    refuse_failures(plan.sheet, failed, Faults(), survivors=len(cues))
    return CueSounds(takes, cues, failed)


def summarise(plan: Plan, cue_sounds: CueSounds) -> SheetSummary:
    cues = cue_sounds.cues
    skipped = [Notice(code="cue_skipped", text=f"Skipped. {cue.message}", cue=cue.id) for cue in cue_sounds.failed]
    return SheetSummary(
        name=plan.sheet.name,
        cue_count=len(cues),
        disabled=plan.disabled,
        failed=cue_sounds.failed,
        warnings=[*skipped, *plan.notices],
        generated=plan.new_sounds,
        reused=len({item.sound.digest for item in cues if item.sound.is_take_mix}),
        renders=len({json.dumps(item.order.content) for item in cues if item.sound.altered}),
        reel=plan.reel.name if plan.reel else None,
        version=plan.reel.version if plan.reel else None,
        cues=[planned_cue(item.cue, plan.clock, cue_sounds.takes, item.asset_id) for item in cues],
        cue_warnings=[[*item.cue.notices, *cue_take_notices(item.order.source, item.cue.id)] for item in cues],
    )


def _hashed(file: OwnFile) -> UserFile:
    with file.discreetly():
        return UserFile(file, user_files.digest(file.path))
