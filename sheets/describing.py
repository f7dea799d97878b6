"""A plan as a dry run and a report show it."""

from collections.abc import Sequence
from itertools import zip_longest

from ..schema.delivery import CueSheetPlan, CueSource, LayerSource, PlannedCue, TrackFormat
from ..schema.output import Output
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..timeline.clock import Clock
from .estimate import cache_bytes, delivery_bytes, estimate, take_bytes
from .new_sound import NewSound
from .parts import Part
from .plan import CuePlan, Plan


def describe_plan(plan: Plan) -> CueSheetPlan:
    return CueSheetPlan(
        name=plan.sheet.name,
        cue_count=len(plan.cues),
        disabled=plan.disabled,
        failed=plan.failed,
        warnings=[*plan.notices, *(notice for cue in plan.cues for notice in cue.notices)],
        track=track_format(plan.clock, plan.length, plan.sheet.output, plan.pop_frame),
        cues=[planned_cue(cue, plan.clock, plan.known) for cue in plan.cues],
        new_sounds=plan.new_sounds,
        estimate_s=estimate(plan),
        estimate_bytes=delivery_bytes(plan),
        estimate_home_bytes=take_bytes(plan) + cache_bytes(plan),
        since=plan.earlier.folder if plan.earlier and (plan.sheet.since or plan.sheet.changes) else None,
    )


def track_format(clock: Clock, length: int, output: Output, pop_frame: int | None = None) -> TrackFormat:
    return TrackFormat(
        format=output.format,
        bit_depth=output.bit_depth,
        sample_rate=clock.sample_rate,
        channels=output.channel_count,
        fps=clock.rate.name if clock.rate else None,
        start_timecode=clock.label(0),
        end_timecode=clock.label(clock.frames_in(length)),
        two_pop_timecode=None if pop_frame is None else clock.label(pop_frame),
        head_samples=clock.head,
        duration_samples=length,
        duration_seconds=length / clock.sample_rate,
    )


def planned_cue(cue: CuePlan, clock: Clock, made: dict[str, Take], asset_ids: Sequence[str | None] = ()) -> PlannedCue:
    """`made` has the takes that exist so far, by identity. `asset_ids` has one for each part, once files are read."""
    sources = [_source(part, cue, made, asset_id) for part, asset_id in zip_longest(cue.parts, asset_ids)]
    layers = [
        LayerSource(**dict(source), gain_db=at.gain_db, offset_samples=at.offset)
        for source, at in zip(sources if cue.cue.layers else (), cue.shape.layers, strict=False)
    ]
    start, stop = (None if edge is None else cue.target + edge for edge in (cue.shape.start, cue.shape.stop))
    return PlannedCue(
        id=cue.id,
        name=cue.name,
        target_sample=cue.target,
        target_seconds=cue.target / clock.sample_rate,
        target_timecode=clock.timecode(cue.target),
        gain_db=cue.cue.gain_db,
        group=cue.group.name,
        source=sources[0],
        review=cue.review,
        starts_sample=start,
        starts_timecode=None if start is None else clock.timecode(start),
        ends_sample=stop,
        ends_timecode=None if stop is None else clock.timecode(stop),
        strokes=len(cue.shape.strokes) if cue.cue.repeat else None,
        layers=layers or None,
        clip_edit=cue.cue.clip,
    )


def _source(part: Part, cue: CuePlan, made: dict[str, Take], asset_id: str | None) -> CueSource:
    source = part.source
    if isinstance(source, OwnFile):
        path = None if source.private else str(source.shown_path)
        return CueSource(type="upload", path=path, asset_id=asset_id, same_as=cue.cue.same_as)
    take = made.get(source.identity) if isinstance(source, NewSound) else source
    both = {new.variation: made[new.identity].take_id for new in part.variations if new.identity in made}
    return CueSource(
        type="take",
        take_id=take.take_id if take else None,
        variations=both if len(both) > 1 else None,
        same_as=cue.cue.same_as,
    )
