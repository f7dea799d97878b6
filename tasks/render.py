"""Brings each distinct sound to the session's rate and finish, gives it its cue's shape, and checks its onset."""

from dataclasses import replace
from typing import Any

from ..schema.delivery import OnsetCheck
from ..schema.errors import HitpointError
from ..schema.take import Take
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds, PartSound, sound_orders, with_sounds
from ..sounds import placeable
from ..sounds.clip_edits import clipped_onset
from ..sounds.onsets import check_onset
from ..sounds.placeable import Sound, SoundOrder
from ..sounds.shaped import ShapeOrder, render_shape
from ..sounds.shaped_onsets import shaped_onset, swells
from ..store.audio import CacheDamaged
from ..store.progress import report
from .kinds import Outcome, cached
from .pan import layer_sounds


class _Rendered(Outcome):
    sound: Sound | None = None
    error: dict[str, Any] = {}  # noqa: RUF012

    def still_holds(self) -> bool:
        return self.sound is not None and self.sound.is_intact()


class _Onset(Outcome):
    check: OnsetCheck


def render_sounds(plan: Plan, takes: dict[str, Take]) -> CueSounds:
    report("Reading files")
    orders = sound_orders(plan, takes)
    rendered = [item.sound or HitpointError.from_json(item.error) for item in _render_sound(orders)]
    return _shaped(with_sounds(plan, takes, orders, rendered))


def _shaped(cue_sounds: CueSounds) -> CueSounds:
    cues = list(cue_sounds.cues)
    orders = {
        index: replace(order, sounds=layer_sounds(item))
        for index, item in enumerate(cues)
        if (order := item.shape_order)
    }
    for index, shaped in zip(orders, _shape_sound(list(orders.values())), strict=True):
        cues[index] = replace(cues[index], sound=shaped.sound)
    return replace(cue_sounds, cues=cues)


def render_takes(orders: list[SoundOrder]) -> list[Sound]:
    """Like `render_sounds`, where there is no skipping a sound that fails."""
    rendered = _render_sound(orders)
    if error := next((item.error for item in rendered if item.error), None):
        raise HitpointError.from_json(error)
    return [item.sound for item in rendered if item.sound]


def check_onsets(cue_sounds: CueSounds) -> list[OnsetCheck]:
    onsets = iter(_check_onset([part for item in cue_sounds.cues for part in item.parts]))
    checks = []
    for item in cue_sounds.cues:
        orders = [part.order for part in item.parts]
        check = shaped_onset(orders, [next(onsets).check for _ in orders], item.cue.shape, cue_sounds.frame_ms)
        checks.append(clipped_onset(check, item.trims, item.sound, swells=all(map(swells, orders))))
    return checks


@cached("Rendering sounds", _Rendered)
def _render_sound(order: SoundOrder) -> _Rendered:
    try:
        return _Rendered(sound=placeable.render(order))
    except CacheDamaged:
        raise
    except HitpointError as error:
        return _Rendered(error=error.to_json())


@cached("Shaping sounds", _Rendered)
def _shape_sound(order: ShapeOrder) -> _Rendered:
    return _Rendered(sound=render_shape(order))


@cached("Checking onsets", _Onset)
def _check_onset(part: PartSound) -> _Onset:
    return _Onset(check=check_onset(part.order, part.sound))
