"""Checks a cue sheet, and works out where each cue and the delivery go."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from ..design.estimate import delivery_bytes, estimate
from ..design.plan import CuePlan, Plan, plan_sheet
from ..design.sources import NewSound
from ..schema.caller import caller
from ..schema.cue_sheet import CueSheet
from ..schema.delivery import CueSheetPlan, CueSource, PlannedCue, TrackFormat
from ..schema.errors import HitpointError
from ..schema.output import Output
from ..schema.own_file import OwnFile
from ..schema.settings import Settings, load_settings
from ..schema.sheet_file import anchor_paths, read_sheet
from ..schema.take import Take
from ..store import handovers, takes, user_files
from ..store.delivery.folder import choose_folder, require_room
from ..timeline.clock import Clock
from .kinds import step

Sheet = CueSheet | dict[str, Any] | Path | str


class _Library:
    """Looks each thing up once, however many cues use it."""

    def __init__(self) -> None:
        self.take, self.take_for, self.own_file = (
            cache(takes.get),
            partial(takes.find, hidden_too=False),
            cache(_own_file),
        )


def _own_file(key: str, value: str) -> tuple[OwnFile, float]:
    if key == "sample_id":
        caller().require_samples(None)
        raise HitpointError("feature_unavailable", "This version has no sample library.", hint="Use `audio_path`.")
    file = handovers.find(value, "cue") if key == "asset_id" else OwnFile(caller().own_path(value, "asset_id"))
    with file.discreetly():
        return file, user_files.seconds(file.path)


def sheet_data(sheet: Sheet) -> dict[str, Any]:
    if isinstance(sheet, Path | str):
        return read_sheet(Path(sheet)).data
    data = sheet.model_dump(exclude_unset=True) if isinstance(sheet, CueSheet) else dict(sheet)
    if not caller().is_agent:
        anchor_paths(data, Path.cwd())
    return data


def sheet_name(sheet: Sheet) -> str:
    """The best name there is, even for a sheet that will be refused."""
    try:
        return str(sheet_data(sheet).get("name") or CueSheet.model_fields["name"].default)
    except HitpointError:
        return Path(str(sheet)).stem


def check_sheet(sheet: Sheet, out: Path | str | None = None, settings: Settings | None = None) -> tuple[Plan, Path]:
    """The plan and its folder, or a `HitpointError` with every fault that can be found without doing the work."""
    settings = settings or load_settings()
    library: Any = _Library()
    plan = plan_sheet(sheet_data(sheet), library, settings.default_session_rate)
    where = Path(out) if out else None
    folder = choose_folder(plan.sheet.name, exports=settings.exports, destination=plan.sheet.destination, out=where)
    require_room(folder, delivery_bytes(plan))
    return plan, folder


@step("Checking the sheet")
def resolve_cues(sheet: Sheet, out: Path | str | None, settings: Settings | None) -> tuple[Plan, Path]:
    return check_sheet(sheet, out, settings)


def describe_plan(plan: Plan) -> CueSheetPlan:
    return CueSheetPlan(
        name=plan.sheet.name,
        cue_count=len(plan.cues),
        disabled=plan.disabled,
        failed=plan.failed,
        warnings=[notice for cue in plan.cues for notice in cue.notices],
        track=track_format(plan.clock, plan.length, plan.sheet.output),
        cues=[planned_cue(cue, plan.clock, plan.known) for cue in plan.cues],
        new_sounds=plan.new_sounds,
        estimate_s=estimate(plan),
        estimate_bytes=delivery_bytes(plan),
    )


def track_format(clock: Clock, length: int, output: Output) -> TrackFormat:
    return TrackFormat(
        format=output.format,
        bit_depth=output.bit_depth,
        sample_rate=clock.sample_rate,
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
    )
