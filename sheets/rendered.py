"""The audio that each cue of a plan needs, and the sounds that were rendered for it."""

import json
from dataclasses import dataclass, replace
from typing import Any

from ..dsp.mix import in_runs
from ..dsp.sync_points import FRAME_MS
from ..schema.delivery import FailedCue, Notice, SheetSummary
from ..schema.errors import Faults, HitpointError
from ..schema.output import STEREO
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..sounds.clip_edits import Trims, trims_of
from ..sounds.making import cue_take_notices
from ..sounds.placeable import Sound, SoundOrder, UserFile
from ..sounds.shaped import ShapeOrder
from ..sounds.shaped_onsets import swells
from ..store import user_files
from .cue_edits import sound_order
from .describing import planned_cue
from .new_sound import NewSound
from .plan import CuePlan, Plan, failure, refuse_failures


@dataclass(frozen=True)
class PartSound:
    """One source of a cue, as it is before it is layered, repeated or cut."""

    order: SoundOrder
    sound: Sound

    @property
    def content(self) -> Any:
        return [self.order.content, self.sound.digest, self.sound.sync_sample]

    @property
    def label(self) -> str:
        return self.order.label

    @property
    def asset_id(self) -> str | None:
        return self.order.source.sha256 if isinstance(self.order.source, UserFile) else None


@dataclass(frozen=True)
class CueSound:
    """A cue and its sound."""

    cue: CuePlan
    parts: tuple[PartSound, ...]
    sound: Sound

    @property
    def order(self) -> SoundOrder:
        return self.parts[0].order

    @property
    def content(self) -> Any:
        return [self.order.content, self.sound.digest, self.sound.sync_sample, self.cue.shape.loudest_stroke]

    @property
    def label(self) -> str:
        return self.cue.name

    @property
    def trims(self) -> Trims:
        return trims_of(self.cue.cue.clip, self.order.sample_rate)

    @property
    def shape_order(self) -> ShapeOrder | None:
        """None if its one source plays as it is."""
        shape = self.cue.shape
        if shape.leaves_whole(self.parts[0].sound):
            return None
        source = self.order.source
        seed = 0 if not shape.vary else source.seed if isinstance(source, Take) else int(source.sha256[:8], 16)
        on_cue = [part for part, at in zip(self.parts, shape.layers, strict=True) if not at.offset]
        strikes = any(part.sound.sync_by != "request" and not swells(part.order) for part in on_cue)
        sounds = tuple(part.sound for part in self.parts)
        return ShapeOrder(sounds, shape, self.order.sample_rate, seed, strikes, self.label)


@dataclass(frozen=True)
class CueSounds:
    takes: dict[str, Take]
    cues: list[CueSound]
    failed: list[FailedCue]
    frame_ms: float = FRAME_MS
    """How long a frame of the sheet is."""


def sound_orders(plan: Plan, takes: dict[str, Take]) -> list[SoundOrder]:
    """One for each part of each cue. `takes` are those that the plan describes, by identity."""
    parts = [(part, cue.name) for cue in plan.cues for part in cue.parts]
    own = list({part.source for part, _ in parts if isinstance(part.source, OwnFile)})
    files = {file.own: file for file in in_runs(_hashed, own, 1 + len(own) // 8)}
    output = plan.sheet.output
    orders = []
    for part, name in parts:
        source = part.source
        source = takes[source.identity] if isinstance(source, NewSound) else source
        source = files[source] if isinstance(source, OwnFile) else source
        order = sound_order(part.cue, source, plan.clock.sample_rate, name)
        keeps_channels = isinstance(source, UserFile) and source.own.speakers and output.channel_count > STEREO
        orders.append(replace(order, layout=output.layout) if keeps_channels else order)
    return orders


def with_sounds(
    plan: Plan, takes: dict[str, Take], orders: list[SoundOrder], rendered: list[Sound | HitpointError]
) -> CueSounds:
    """Each cue with its first part's sound. One that lacks a sound is refused, or skipped if the sheet says so."""
    cues = []
    failed = list(plan.failed)
    results = iter(zip(orders, rendered, strict=True))
    for cue in plan.cues:
        parts = []
        failures = []
        for part, (order, sound) in zip(cue.parts, results, strict=False):
            if isinstance(sound, HitpointError):
                failures.append(failure(cue.id, part.source_field, sound))
            else:
                parts.append(PartSound(order, sound))
        if failures:
            failed.append(failures[0])
        else:
            cues.append(CueSound(cue, tuple(parts), parts[0].sound))
    refuse_failures(plan.sheet, failed, Faults(), survivors=len(cues))
    return CueSounds(takes, cues, failed, float(1000 / plan.clock.fps) if plan.clock.rate else FRAME_MS)


def summarise(plan: Plan, cue_sounds: CueSounds) -> SheetSummary:
    cues = cue_sounds.cues
    parts = [part for item in cues for part in item.parts]
    skipped = [Notice(code="cue_skipped", text=f"Skipped. {cue.message}", cue=cue.id) for cue in cue_sounds.failed]
    rendered = [part.order for part in parts if part.sound.altered] + [item.shape_order for item in cues]
    return SheetSummary(
        name=plan.sheet.name,
        cue_count=len(cues),
        disabled=plan.disabled,
        failed=cue_sounds.failed,
        warnings=[*skipped, *plan.notices],
        generated=plan.new_sounds,
        reused=len({part.sound.digest for part in parts if part.sound.is_take_mix}),
        renders=len({json.dumps(order.content) for order in rendered if order}),
        reel=plan.reel.name if plan.reel else None,
        version=plan.reel.version if plan.reel else None,
        cues=[
            planned_cue(item.cue, plan.clock, cue_sounds.takes, [part.asset_id for part in item.parts]) for item in cues
        ],
        cue_warnings=[[*item.cue.notices, *_take_notices(item)] for item in cues],
        group_gains_db={cue.group.name: cue.group.gain_db for cue in plan.cues},
    )


def _take_notices(item: CueSound) -> list[Notice]:
    return [notice for part in item.parts for notice in cue_take_notices(part.order.source, item.cue.id)]


def _hashed(file: OwnFile) -> UserFile:
    with file.discreetly():
        return UserFile(file, user_files.digest(file.path))
