"""What each job on a sheet or a reel refuses before it is queued. For a dry run, the check gives the answer."""

from pathlib import Path

from ..schema.base import Json
from ..schema.conform import ConformPlan
from ..schema.delivery import CueSheetPlan
from ..schema.measuring import Compare, Excerpt, MatchLevels, Measure, Verify
from ..schema.settings import Settings
from ..schema.show import ShowResult
from ..schema.validation import validate
from ..sheets.describing import describe_plan
from ..store.reels import reels
from .conforming import check_conform, follow_cuts, record_change
from .measure.evidence import find_clauses
from .measure.selection import check_excerpt, select
from .measure.surveys import find_baseline, find_reference
from .options import check_proposal
from .rendering import check_sheet
from .shows import check_show, plan_show


def render_cue_sheet(arguments: Json, out: Path | None, settings: Settings) -> CueSheetPlan | None:
    plan = check_sheet(arguments, out, settings, for_job=True)[0]
    return describe_plan(plan) if plan.sheet.dry_run else None


def render_show(arguments: Json, out: Path | None, settings: Settings) -> ShowResult | None:
    return plan_show(arguments, out, settings) if check_show(arguments, out, settings).show.dry_run else None


def conform_cue_sheet(arguments: Json, out: Path | None, settings: Settings) -> ConformPlan | None:
    """A dry run that has movies to read is a job, which can be watched and stopped."""
    change = check_conform(arguments, out, settings)
    return record_change(change, follow_cuts(change)) if change.request.dry_run and not change.movies else None


def render_preview(arguments: Json, out: Path | None, settings: Settings) -> None:
    check_excerpt(validate(Excerpt, arguments))


def render_and_measure(arguments: Json, out: Path | None, settings: Settings) -> None:
    asked = validate(Measure, arguments)
    find_baseline(asked, check_excerpt(asked))


def compare_to_reference(arguments: Json, out: Path | None, settings: Settings) -> None:
    asked = validate(Compare, arguments)
    check_excerpt(asked)
    find_reference(asked)


def verify_outcome(arguments: Json, out: Path | None, settings: Settings) -> None:
    find_clauses(validate(Verify, arguments))


def match_levels(arguments: Json, out: Path | None, settings: Settings) -> None:
    """Even its dry run is a job, since it needs the sounds."""
    asked = validate(MatchLevels, arguments)
    select(reels.head(asked.reel), asked.cues)


def propose_variations(arguments: Json, out: Path | None, settings: Settings) -> None:
    check_proposal(arguments)
