"""Checks a cue sheet, and works out where each cue and the delivery go."""

import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..reels.cells import sheet_of
from ..reels.ops import patched
from ..schema.caller import caller
from ..schema.cue_sheet import CueSheet
from ..schema.delivery import CueSheetPlan, CueSource, PlannedCue, TrackFormat
from ..schema.errors import HitpointError
from ..schema.output import Output
from ..schema.own_file import OwnFile
from ..schema.reel_steps import Head
from ..schema.reels import OneReel
from ..schema.settings import Settings, load_settings
from ..schema.sheet_file import anchor_paths, read_sheet
from ..schema.take import Take
from ..schema.validation import validate
from ..sheets.ai_needs import require_engine, with_neural_time
from ..sheets.cue_sounds import NewSound
from ..sheets.estimate import cache_bytes, delivery_bytes, estimate, take_bytes
from ..sheets.plan import CuePlan, Plan, plan_sheet
from ..sounds.own_files import own_file
from ..sounds.sources.samples import require_samples
from ..store import takes
from ..store.outputs.folder import choose_folder
from ..store.reels import reels
from ..store.room import require_room
from ..timeline.clock import Clock
from .kinds import step

Sheet = CueSheet | dict[str, Any] | Path | str
_FRESH_S = 0.5


class CheckedSheet(dict[str, Any]):
    """A sheet with the plan that its check gave. A job that starts at once need not make that again."""

    def __init__(self, sheet: dict[str, Any], plan: Plan) -> None:
        super().__init__(sheet)
        self._plan = plan
        self._made = time.monotonic()

    @property
    def fresh_plan(self) -> Plan | None:
        return self._plan if time.monotonic() - self._made < _FRESH_S else None


class _Library:
    """Looks each thing up once, however many cues use it."""

    def __init__(self, *, stored: bool) -> None:
        self.take = cache(takes.get)
        self.take_for = partial(takes.find, hidden_too=False)
        self.own_file = cache(partial(own_file, stored=stored))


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
        data = sheet if isinstance(sheet, dict) else sheet_data(sheet)
        return str(data.get("name") or data.get("reel") or CueSheet.model_fields["name"].default)
    except HitpointError:
        return Path(str(sheet)).stem


def check_sheet(sheet: Sheet, out: Path | str | None = None, settings: Settings | None = None) -> tuple[Plan, Path]:
    """The plan and its folder, or a `HitpointError` with every fault that can be found without doing the work."""
    settings = settings or load_settings()
    plan = (isinstance(sheet, CheckedSheet) and sheet.fresh_plan) or _planned(sheet_data(sheet), settings)
    where = Path(out) if out else None
    folder = choose_folder(plan.sheet.name, exports=settings.exports, destination=plan.sheet.destination, out=where)
    require_room(folder, delivery_bytes(plan), takes=take_bytes(plan), cache=cache_bytes(plan))
    return plan, folder


def _planned(data: dict[str, Any], settings: Settings) -> Plan:
    if "reels" in data:
        hint = "Give one reel's sheet. A show is rendered by itself, with `hitpoint render` or `render_show`."
        raise HitpointError("invalid_request", "This is a show, where a cue sheet is needed.", "/reels", hint)
    if (name := data.pop("reel", None)) is None:
        return checked_plan(data, settings)
    if wrong := [key for key in ("timeline", "cues", "defaults") if data.get(key)]:
        raise HitpointError("invalid_request", f"A reel has its own `{wrong[0]}`.", f"/{wrong[0]}", "Use `apply_ops`.")
    reel = reels.head(validate(OneReel, {"reel": name}).reel)
    given = {key: value for key, value in data.items() if value is not None and key not in ("cues", "defaults")}
    return checked_plan(patched(reel_sheet(reel), given), settings, reel)


def reel_sheet(reel: Head) -> dict[str, Any]:
    return {"name": reel.name} | sheet_of(reel.cells)


def checked_plan(data: dict[str, Any], settings: Settings, reel: Head | None = None) -> Plan:
    """Give `reel` only if the data is that reel's own, or has been checked against its author."""
    library: Any = _Library(stored=reel is not None)
    plan = replace(plan_sheet(data, library, settings.default_session_rate), reel=reel)
    for cue in plan.cues:
        if any(new.sound.source == "samples" and new.identity not in plan.known for new in cue.variations):
            require_samples(f"{cue.source_field}/source")
            break
    require_engine(plan)
    return plan


@step("Checking the sheet")
def resolve_cues(sheet: Sheet, out: Path | str | None, settings: Settings | None) -> tuple[Plan, Path]:
    return check_sheet(sheet, out, settings)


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
        estimate_s=with_neural_time(estimate(plan), plan),
        estimate_bytes=delivery_bytes(plan),
        estimate_home_bytes=take_bytes(plan) + cache_bytes(plan),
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
        review=cue.review,
    )
