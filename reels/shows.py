"""Gives each reel of a show its folder, and keeps one reel's failure from the others."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..schema.base import Json
from ..schema.delivery import CueSheetPlan, CueSheetResult, Notice
from ..schema.errors import HitpointError
from ..schema.settings import Settings, load_settings
from ..schema.show import ReelOutcome, Show, ShowResult
from ..schema.text import file_stem, numbered, one_line
from ..schema.validation import validate
from ..sheets.requests import Sheet, sheet_data, sheet_name
from ..store.outputs.folder import choose_folder, open_delivery
from ..store.outputs.path_lengths import folder_name
from ..store.progress import JobStopped, stages_under, stop_if_asked
from ..store.reels.reels import head
from ..store.room import require_room
from .cells import reel_sheet
from .delivery_folders import read_deliveries, read_show
from .rendering import plan_cue_sheet

logger = logging.getLogger(__name__)

ShowRequest = Show | Json | Path | str
_Render = Callable[[Sheet, Path, Settings], CueSheetResult | CueSheetPlan]

_REEL_FOLDER = 16
"""The fewest characters that the show's folder leaves for a reel's."""


@dataclass(frozen=True)
class PlannedReel:
    name: str
    sheet: Path | Json
    folder: Path
    position: str
    keys: Json = field(default_factory=dict)
    """What the show says of an earlier delivery, in a sheet's keys."""
    is_new: bool = False
    """The show's `since` does not have it."""


@dataclass(frozen=True)
class ShowPlan:
    show: Show
    folder: Path
    settings: Settings
    reels: list[PlannedReel]
    removed_reels: list[str]
    empty_reels: list[str]


def show_name(request: ShowRequest) -> str:
    if isinstance(request, Path | str):
        return sheet_name(request)
    return str(dict(request).get("name") or Show.model_fields["name"].default)


def check_show(request: ShowRequest, out: Path | str | None, settings: Settings | None) -> ShowPlan:
    """Refuses only what is wrong with the show itself. A reel's own faults are found in its turn."""
    show = validate(Show, sheet_data(request))
    settings = settings or load_settings()
    where = Path(out) if out else None
    folder = choose_folder(show.name, exports=settings.exports, destination=None, out=where, spare=_REEL_FOLDER)
    require_room(folder, 0)
    taken: set[str] = set()
    reels = []
    empty = []
    for number, entry in enumerate(show.reels, 1):
        if not (entry.path or entry.reel):
            empty.append(entry.name or Path(entry.new_cut or "").stem)
            continue
        sheet = Path(entry.path) if entry.path else {"reel": entry.reel}
        name = one_line(sheet_name(sheet))[:80]
        if _has_no_cue(sheet):
            empty.append(name)
            continue
        position = f"Reel {number} of {len(show.reels)}"
        reels.append(PlannedReel(name, sheet, folder / _free_name(folder, name, taken), position))
    return ShowPlan(show, folder, settings, *_following(show, reels, settings), empty)


def _following(show: Show, reels: list[PlannedReel], settings: Settings) -> tuple[list[PlannedReel], list[str]]:
    """The reels with their earlier deliveries, and the names of the earlier reels that are left over."""
    if not show.since:
        keys = {"since": None, "changes": True} if show.changes else {"keep_gain": True} if show.keep_gain else {}
        removed = [name for name in show.removed_reels if show.changes and all(reel.name != name for reel in reels)]
        return [replace(reel, keys=keys) for reel in reels], removed
    earlier = read_show(show.since, settings.exports)
    results: dict[int, Path] = {}
    for name_of in (str, _before_conform):
        for index, reel in enumerate(reels):
            same = (pair for pair in earlier if name_of(pair[0]) == name_of(reel.name))
            if index not in results and (pair := next(same, None)):
                earlier.remove(pair)
                results[index] = pair[1]
    if not results:
        message = f"The show in {show.since} has none of these reels."
        raise HitpointError("invalid_request", message, "/since", "Name an earlier delivery of this show.")
    for result in results.values():
        read_deliveries(str(result), settings.exports)
    followers = [
        replace(reel, keys={"since": str(results[index])}) if index in results else replace(reel, is_new=True)
        for index, reel in enumerate(reels)
    ]
    return followers, [name for name, _ in earlier]


def _before_conform(name: str) -> str:
    """A conform saves `reel1.yaml` as `reel1.cut2.yaml`."""
    return name.partition(".")[0]


def _render_reel(render: _Render, reel: PlannedReel, settings: Settings) -> CueSheetResult | CueSheetPlan:
    """In a delivery of changes, a reel that the mixer does not have yet is delivered whole."""
    if not reel.is_new:
        try:
            return render(sheet_data(reel.sheet) | reel.keys if reel.keys else reel.sheet, reel.folder, settings)
        except HitpointError as error:
            if (error.code, error.field) != ("not_found", "/changes"):
                raise
    result = render(sheet_data(reel.sheet) | {"since": None, "changes": False}, reel.folder, settings)
    notice = Notice(code="no_earlier_delivery", text="It was not delivered before, so it is delivered whole.")
    return result.model_copy(update={"warnings": [notice, *result.warnings]})


def _has_no_cue(sheet: Path | Json) -> bool:
    """A rebalance may leave a reel so."""
    with suppress(HitpointError):
        return (sheet_data(sheet) if isinstance(sheet, Path) else reel_sheet(head(sheet["reel"]))).get("cues") == []
    return False


def attempt(render: _Render, reel: PlannedReel, settings: Settings) -> ReelOutcome:
    stop_if_asked()
    about: Json = {"name": reel.name, "path": str(reel.sheet) if isinstance(reel.sheet, Path) else None}
    try:
        with stages_under(reel.position):
            result = _render_reel(render, reel, settings)
    except JobStopped:
        raise
    except HitpointError as error:
        return ReelOutcome(**about, error=error.to_json())
    except Exception as error:
        logger.exception("Unexpected failure in a reel")
        return ReelOutcome(**about, error=HitpointError("internal_error", f"{type(error).__name__}: {error}").to_json())
    return ReelOutcome(**about, result=result.abridged() if isinstance(result, CueSheetResult) else result)


def report_show(show_plan: ShowPlan, reels: list[ReelOutcome], flow_run_id: str | None = None) -> ShowResult:
    show = ShowResult(
        name=show_plan.show.name,
        folder=str(show_plan.folder),
        flow_run_id=flow_run_id,
        failed_reels=sum(reel.error is not None for reel in reels),
        reels=reels,
        empty_reels=show_plan.empty_reels,
        removed_reels=show_plan.removed_reels,
    )
    if any(isinstance(reel.result, CueSheetResult) for reel in reels):
        # Written last: a show's folder without it was cut short.
        with open_delivery(show_plan.folder, dated=False) as folder:
            folder.write_text("show", ".json", show.model_dump_json(indent=1))
    return show


def _free_name(folder: Path, name: str, taken: set[str]) -> str:
    """Distinct even on a disk that ignores letter case."""
    stem = folder_name(folder, file_stem(name), spare=len(" 99"))
    free = next(name for name in numbered(stem) if name.casefold() not in taken)
    taken.add(free.casefold())
    return free


def plan_show(request: ShowRequest, out: Path | str | None = None, settings: Settings | None = None) -> ShowResult:
    """A dry run of `render_show`, at once and with no flow run. Each reel's result is its plan, or its error."""
    show_plan = check_show(request, out, settings)
    return report_show(show_plan, [attempt(plan_cue_sheet, reel, show_plan.settings) for reel in show_plan.reels])
