"""Part of a reel is played, measured, judged or levelled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..reels.measure.clauses import judge, verdict
from ..reels.measure.deltas import difference, in_words
from ..schema.measuring import (
    Compare,
    Comparison,
    Excerpt,
    Matched,
    MatchLevels,
    Measure,
    Measured,
    Preview,
    Verified,
    Verify,
)
from ..schema.own_file import OwnFile
from ..schema.settings import Settings
from ..schema.take import Take
from ..schema.validation import validate
from ..store.reels import reels
from ..tasks.evidence import ReelFacts, find_clauses, keep_verdict
from ..tasks.excerpts import Scope, check_excerpt, cue_levels, play, scope_of, sound_cues, sound_levels
from ..tasks.match import set_gains
from ..tasks.measure import find_baseline, find_reference, report_measures, survey_passage, survey_reference
from ..tasks.options import check_proposal
from ..tasks.preview import write_preview
from .job import job_flow, named_after

Json = dict[str, Any]


@job_flow(run_name=named_after("reel"))
def render_preview(request: Excerpt | Json, out: Path | str | None = None, settings: Settings | None = None) -> Preview:
    return write_preview(play(check_excerpt(validate(Excerpt, request))), out, settings)


@job_flow(run_name=named_after("reel"))
def render_and_measure(request: Measure | Json) -> Measured:
    asked, scope, baseline = _to_measure(request)
    passage = play(scope)
    cues = cue_levels(passage.cue_sounds)
    return report_measures(asked, passage, survey_passage(passage, cues), cues, baseline)


@job_flow(run_name=named_after("reel"))
def compare_to_reference(request: Compare | Json) -> Comparison:
    scope, source = _to_compare(request)
    passage = play(scope)
    ours, theirs = survey_passage(passage, cue_levels(passage.cue_sounds)).measures, survey_reference(source)
    deltas = difference(ours, theirs)
    changes = in_words(ours, theirs)
    return Comparison(**dict(passage.heard), measures=ours, reference=theirs, deltas=deltas, changes=changes)


@job_flow(run_name=named_after("reel"))
def verify_outcome(request: Verify | Json) -> Verified:
    asked = validate(Verify, request)
    reel, clauses = find_clauses(asked)
    facts = ReelFacts(reel)
    judged = [judge(clause, facts) for clause in clauses]
    found = Verified(
        reel=reel.name, version=reel.version, goal_id=asked.goal_id, verdict=verdict(judged), clauses=judged
    )
    keep_verdict(reel, found)
    return found


@job_flow(run_name=named_after("reel"))
def match_levels(request: MatchLevels | Json) -> Matched:
    asked, scope = _to_match(request)
    cue_sounds = sound_cues(scope.plan)
    return set_gains(asked, scope, cue_sounds, sound_levels(cue_sounds.cues))


def _to_measure(request: Measure | Json) -> tuple[Measure, Scope, Json | None]:
    asked = validate(Measure, request)
    scope = check_excerpt(asked)
    return asked, scope, find_baseline(asked, scope)


def _to_compare(request: Compare | Json) -> tuple[Scope, Take | OwnFile]:
    asked = validate(Compare, request)
    return check_excerpt(asked), find_reference(asked)


def _to_match(request: MatchLevels | Json) -> tuple[MatchLevels, Scope]:
    asked = validate(MatchLevels, request)
    return asked, scope_of(reels.head(asked.reel), asked.cues)


def _refusing(check: Callable[[Json], object]) -> Callable[..., None]:
    """It gives no answer to a dry run: even that needs the sounds."""

    def run(arguments: Json, *_: object) -> None:
        check(arguments)

    return run


MEASURE_CHECKS = {
    "render_preview": _refusing(lambda request: check_excerpt(validate(Excerpt, request))),
    "render_and_measure": _refusing(_to_measure),
    "compare_to_reference": _refusing(_to_compare),
    "verify_outcome": _refusing(lambda request: find_clauses(validate(Verify, request))),
    "match_levels": _refusing(_to_match),
    "propose_variations": _refusing(check_proposal),
}
"""What each job can refuse before it is queued."""
