"""Brings each distinct sound to the session's rate and finish, and checks its onset."""

from typing import Any

from ..dsp.mix import in_runs
from ..schema.delivery import OnsetCheck
from ..schema.errors import Faults, HitpointError
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..sheets.cue_sounds import NewSound
from ..sheets.plan import Plan, failure, refuse_failures
from ..sheets.rendered import CueSound, CueSounds
from ..sounds import placeable
from ..sounds.onsets import check_onset
from ..sounds.placeable import Sound, SoundOrder, UserFile
from ..store import user_files
from ..store.audio import CacheDamaged
from ..store.progress import report
from .kinds import Outcome, cached


class _Rendered(Outcome):
    sound: Sound | None = None
    error: dict[str, Any] | None = None

    def still_holds(self) -> bool:
        return self.sound is not None and self.sound.is_intact()


class _Onset(Outcome):
    check: OnsetCheck


def render_sounds(plan: Plan, takes: dict[str, Take]) -> CueSounds:
    report("Reading files")
    own = list({cue.source for cue in plan.cues if isinstance(cue.source, OwnFile)})
    files = {file.own: file for file in in_runs(_hashed, own, 1 + len(own) // 8)}
    orders = []
    for cue in plan.cues:
        source = cue.source
        source = takes[source.identity] if isinstance(source, NewSound) else source
        source = files[source] if isinstance(source, OwnFile) else source
        own_sync_s = cue.source.sync_s if isinstance(cue.source, OwnFile) else None
        sync_s = cue.cue.sync_at_s if cue.cue.sync_at_s is not None else 0.0 if cue.cue.sync == "start" else own_sync_s
        orders.append(SoundOrder(source, plan.clock.sample_rate, cue.cue.finish.given, sync_s, cue.name))

    cues = []
    failed = list(plan.failed)
    for cue, order, rendered in zip(plan.cues, orders, _render_sound(orders), strict=True):
        if rendered.sound:
            cues.append(CueSound(cue, order, rendered.sound))
        elif rendered.error:
            failed.append(failure(cue.id, cue.source_field, HitpointError.from_json(rendered.error)))
    refuse_failures(plan.sheet, failed, Faults(), survivors=len(cues))
    return CueSounds(takes, cues, failed)


def render_takes(orders: list[SoundOrder]) -> list[Sound]:
    """Like `render_sounds`, where there is no skipping a sound that fails."""
    rendered = _render_sound(orders)
    if error := next((item.error for item in rendered if item.error), None):
        raise HitpointError.from_json(error)
    return [item.sound for item in rendered if item.sound]


def check_onsets(cue_sounds: CueSounds) -> list[OnsetCheck]:
    return [onset.check for onset in _check_onset(cue_sounds.cues)]


def _hashed(file: OwnFile) -> UserFile:
    with file.discreetly():
        return UserFile(file, user_files.digest(file.path))


@cached("Rendering sounds", _Rendered)
def _render_sound(order: SoundOrder) -> _Rendered:
    try:
        return _Rendered(sound=placeable.render(order))
    except CacheDamaged:
        raise
    except HitpointError as error:
        return _Rendered(error=error.to_json())


@cached("Checking onsets", _Onset)
def _check_onset(cue_sound: CueSound) -> _Onset:
    return _Onset(check=check_onset(cue_sound.order, cue_sound.sound))
