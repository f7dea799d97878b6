"""A cue sheet in, a delivery out."""

from pathlib import Path

from ..delivery.movies import NO_MOVIES
from ..delivery.result import Checks
from ..reels.comparison import compare_with_earlier, following
from ..reels.deliveries import note_delivery
from ..reels.worker import Opening
from ..schema.delivery import CueSheetPlan, CueSheetResult
from ..schema.settings import Settings
from ..schema.take import Take
from ..sheets.describing import describe_plan
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds
from ..sheets.requests import Sheet, sheet_name
from ..sounds.placeable import relying_on
from ..store.outputs.folder import DeliveryFolder
from ..tasks.build import build_takes
from ..tasks.clip_edits import edit_clips
from ..tasks.pan import pan_sounds
from ..tasks.place import measure_track, place_cues
from ..tasks.reel_cluster import here_or_on_a_worker
from ..tasks.render import check_onsets, render_sounds
from ..tasks.report import publish_cue_table, write_reports
from ..tasks.resolve import resolve_cues
from ..tasks.trim import trim_tails
from ..tasks.write import check_placements, write_audio, write_reference_movies, write_timelines
from .job import job_flow


@job_flow(run_name=lambda parameters: sheet_name(parameters["sheet"]))
def render_cue_sheet(
    sheet: Sheet, out: Path | str | None = None, settings: Settings | None = None
) -> CueSheetResult | CueSheetPlan:
    """Render a sheet (a file's path, a dict or a `CueSheet`) into the folder `out`, or else into the exports folder.

    Returns the delivery, or the plan of a `dry_run`. Raises `HitpointError` with every fault of the sheet, or if a
    sound cannot be had or a file written; no file is then left.
    """
    plan, path = resolve_cues(sheet, out, settings)
    if plan.sheet.dry_run:
        return describe_plan(plan)
    takes = (build_takes(plan.before_conform) if plan.before_conform else {}) | build_takes(plan)
    result, folder = here_or_on_a_worker(_deliver, plan, takes, path, dated=not out)
    result = note_delivery(plan, result, folder)
    publish_cue_table(result)
    return result


def _deliver(plan: Plan, takes: dict[str, Take], opening: Opening) -> tuple[CueSheetResult, DeliveryFolder]:
    if before := plan.before_conform:
        as_it_was = place_cues(before, _make_sounds(before, takes))
        plan = following(plan, as_it_was, measure_track(as_it_was))
    cue_sounds = _make_sounds(plan, takes)
    arrangement = place_cues(plan, cue_sounds)
    with opening as folder, relying_on(cue.sound for cue in arrangement.cues):
        levels = measure_track(arrangement)
        comparison = compare_with_earlier(plan, cue_sounds, arrangement, levels)
        audio = write_audio(plan.sheet, arrangement, levels, comparison, folder)
        timelines = write_timelines(plan, audio, comparison, folder)
        checks = Checks(check_onsets(cue_sounds), check_placements(audio, folder))
        movies = write_reference_movies(plan.reference, audio, folder) if plan.reference else NO_MOVIES
        result = write_reports(plan, cue_sounds, audio, checks, comparison, timelines, movies, folder)
    return result, folder


def _make_sounds(plan: Plan, takes: dict[str, Take]) -> CueSounds:
    cue_sounds = render_sounds(plan, takes)
    cue_sounds = pan_sounds(plan, cue_sounds)
    cue_sounds = trim_tails(plan, cue_sounds)
    return edit_clips(cue_sounds)
