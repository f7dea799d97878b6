"""Where each cue of a reel sounds, whether its sound is made, is still to be made, or cannot be had."""

from pathlib import Path

from ..delivery.arrangement import Arrangement, Placed
from ..schema.base import Json
from ..schema.cue_sheet import Cue
from ..schema.errors import Faults
from ..schema.groups import DEFAULT_GROUP
from ..schema.landing import lies_before_cue
from ..schema.live_sounds import LiveAudio, LiveCue, LiveReel
from ..schema.own_file import OwnFile
from ..sheets.cue_sounds import source_cues
from ..sheets.groups import Groups
from ..sheets.parts import Part
from ..sheets.plan import CuePlan, Plan
from ..sheets.positions import positions_of
from .live_plan import LivePlan, recipe_of


def describe_live(live: LivePlan, arrangement: Arrangement, errors: dict[str, Json]) -> LiveReel:
    """`arrangement` has the cues whose sounds are made, and `errors` those of the plan whose sounds cannot be."""
    plan = live.plan
    cues = {cue.id: _made(cue, arrangement) for cue in arrangement.cues}
    cues |= {cue.id: _unmade(cue, plan, errors.get(cue.id)) for cue in plan.cues if cue.id not in cues}
    cues |= {cue.id: cue for cue in _unplanned(plan, live.errors)}
    return LiveReel(
        reel=live.reel.name,
        version=live.reel.version,
        length_seconds=arrangement.length / plan.clock.sample_rate,
        cues=[cues[cue.id] for cue in plan.sheet.cues if cue.id in cues],
    )


def _made(cue: Placed, arrangement: Arrangement) -> LiveCue:
    rate = arrangement.clock.sample_rate
    sound = cue.sound
    voice = arrangement.voice(cue, 0)
    return LiveCue(
        id=cue.id,
        name=cue.name,
        group=cue.group,
        hit_seconds=cue.hit_sample / rate,
        start_seconds=voice.start / rate,
        stop_seconds=voice.stop / rate,
        gain_db=cue.gain_db,
        fade_in_seconds=voice.fade_in / rate,
        fade_out_seconds=voice.fade_out / rate,
        ready=True,
        audio=LiveAudio(
            digest=sound.digest,
            checksum=sound.checksum,
            frames=sound.frames,
            sample_rate=rate,
            sync_sample=sound.sync_sample,
        ),
    )


def _unmade(cue: CuePlan, plan: Plan, error: Json | None) -> LiveCue:
    rate = plan.clock.sample_rate
    first = cue.parts[0]
    # Until a file is searched for its HIT, the plan allows it to lie anywhere. Most lie near the start.
    lead = 0 if first.lead_s >= first.seconds and not lies_before_cue(first.cue) else first.lead_s * rate
    start = -lead if cue.shape.start is None else max(-lead, cue.shape.start)
    stop = min(start + cue.seconds * rate, plan.length if cue.shape.stop is None else cue.shape.stop)
    return LiveCue(
        id=cue.id,
        name=cue.name,
        group=cue.group.name,
        hit_seconds=cue.target / rate,
        start_seconds=max(0, cue.target + start) / rate,
        stop_seconds=min(plan.length, cue.target + stop) / rate,
        gain_db=cue.gain_db,
        recipe=recipe_of(cue),
        error=error,
    )


def _unplanned(plan: Plan, errors: dict[str, Json]) -> list[LiveCue]:
    """They have a place and no length."""
    if not errors:
        return []
    sheet = plan.sheet
    rate = plan.clock.sample_rate
    positions = positions_of(sheet.timeline, rate, Faults())
    sourced = source_cues(sheet.cues, sheet.defaults, Faults())
    groups = Groups(sheet, [item.cue for item in sourced])
    cues = []
    for item in (item for item in sourced if item.id in errors):
        seconds = (positions.target(item.cue, "") or 0) / rate
        cues.append(
            LiveCue(
                id=item.id,
                name=item.cue.name or item.id,
                group=_group_of(item.cue, sourced[item.owner or 0].cue, groups),
                hit_seconds=seconds,
                start_seconds=seconds,
                stop_seconds=seconds,
                error=errors[item.id],
            )
        )
    return cues


def _group_of(cue: Cue, owner: Cue, groups: Groups) -> str:
    """A cue whose file is gone stays in its lane. Of any other source that is gone, the kind is not known."""
    parts = [Part(cue, "", "", OwnFile(Path(owner.audio_path)))] if owner.audio_path else []
    return groups.of(cue, parts).name if cue.group or parts else DEFAULT_GROUP
