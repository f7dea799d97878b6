"""A plan as a dry run and a report show it."""

from ..schema.delivery import CueSheetPlan, CueSource, PlannedCue, TrackFormat
from ..schema.output import Output
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..timeline.clock import Clock
from .cue_sounds import NewSound
from .estimate import cache_bytes, delivery_bytes, estimate, take_bytes
from .plan import CuePlan, Plan


def describe_plan(plan: Plan) -> CueSheetPlan:
    return CueSheetPlan(
        name=plan.sheet.name,
        cue_count=len(plan.cues),
        disabled=plan.disabled,
        failed=plan.failed,
        warnings=[*plan.notices, *(notice for cue in plan.cues for notice in cue.notices)],
        track=track_format(plan.clock, plan.length, plan.sheet.output),
        cues=[planned_cue(cue, plan.clock, plan.known) for cue in plan.cues],
        new_sounds=plan.new_sounds,
        estimate_s=estimate(plan),
        estimate_bytes=delivery_bytes(plan),
        estimate_home_bytes=take_bytes(plan) + cache_bytes(plan),
    )


def track_format(clock: Clock, length: int, output: Output) -> TrackFormat:
    return TrackFormat(
        format=output.format,
        bit_depth=output.bit_depth,
        sample_rate=clock.sample_rate,
        channels=output.channel_count,
        fps=clock.rate.name if clock.rate else None,
        start_timecode=clock.label(0),
        end_timecode=clock.label(clock.frames_in(length)),
        duration_samples=length,
        duration_seconds=length / clock.sample_rate,
    )


def planned_cue(cue: CuePlan, clock: Clock, made: dict[str, Take], asset_id: str | None = None) -> PlannedCue:
    """`made` has the takes that exist so far, by identity."""
    if isinstance(cue.source, OwnFile):
        path = None if cue.source.private else str(cue.source.path)
        source = CueSource(type="upload", path=path, asset_id=asset_id, same_as=cue.cue.same_as)
    else:
        take = made.get(cue.source.identity) if isinstance(cue.source, NewSound) else cue.source
        both = {new.variation: made[new.identity].take_id for new in cue.variations if new.identity in made}
        source = CueSource(
            type="take",
            take_id=take.take_id if take else None,
            variations=both if len(both) > 1 else None,
            same_as=cue.cue.same_as,
        )
    return PlannedCue(
        id=cue.id,
        name=cue.name,
        target_sample=cue.target,
        target_seconds=cue.target / clock.sample_rate,
        target_timecode=clock.timecode(cue.target),
        gain_db=cue.cue.gain_db,
        source=source,
        review=cue.review,
    )
