"""Part of a reel is played, measured, judged or levelled."""

from pathlib import Path

from ..reels.measure.clauses import judge, keep_verdict
from ..reels.measure.deltas import difference, in_words
from ..reels.measure.evidence import Meters, ReelFacts, find_clauses
from ..reels.measure.selection import check_excerpt, select
from ..reels.measure.surveys import find_baseline, find_reference
from ..schema.base import Json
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
from ..schema.settings import Settings
from ..schema.validation import validate
from ..store.reels import reels
from ..tasks.excerpts import cue_levels, play, sound_cues, sound_levels
from ..tasks.measure import report_measures, set_gains, survey_delivery, survey_passage, survey_reference, write_preview
from ..tasks.render import check_onsets
from .job import job_flow


@job_flow()
def render_preview(request: Excerpt | Json, out: Path | str | None = None, settings: Settings | None = None) -> Preview:
    """Writes a range or some cues of a `reel` as one stamped WAV file, in `out` if given, and returns its path.

    Raises `not_found` for a reel, cue or plan, or `invalid_request` for a range that is not on the track.
    """
    return write_preview(play(check_excerpt(validate(Excerpt, request))), out, settings)


@job_flow()
def render_and_measure(request: Measure | Json) -> Measured:
    """The levels and spectrum of part of a `reel`, and their change from a `baseline`. Raises as `render_preview`."""
    asked = validate(Measure, request)
    selection = check_excerpt(asked)
    baseline = find_baseline(asked, selection)
    passage = play(selection)
    cues = cue_levels(passage.cue_sounds)
    return report_measures(asked, passage, survey_passage(passage, cues), cues, baseline)


@job_flow()
def compare_to_reference(request: Compare | Json) -> Comparison:
    """The measures of part of a `reel` and of a file or take, and how they differ. Raises as `render_preview`."""
    asked = validate(Compare, request)
    selection = check_excerpt(asked)
    source = find_reference(asked)
    passage = play(selection)
    ours = survey_passage(passage, cue_levels(passage.cue_sounds)).measures
    theirs = survey_reference(source)
    deltas = difference(ours, theirs)
    changes = in_words(ours, theirs)
    return Comparison(**dict(passage.heard), measures=ours, reference=theirs, deltas=deltas, changes=changes)


@job_flow()
def verify_outcome(request: Verify | Json) -> Verified:
    """Judges a `reel` or a `delivery` by `clauses`, or by a goal's, which keeps the verdict. Each has its evidence.

    Raises `not_found`, or `invalid_request` if there is no clause. One that cannot be judged is `unknown`.
    """
    asked = validate(Verify, request)
    reel, delivery, clauses = find_clauses(asked)
    facts = ReelFacts(reel, Meters(play, cue_levels, survey_passage, check_onsets, survey_delivery), delivery)
    return keep_verdict(reel, asked.goal_id, [judge(clause, facts) for clause in clauses], delivery)


@job_flow()
def match_levels(request: MatchLevels | Json) -> Matched:
    """Sets the gains of the cues of a `reel` for one hit loudness, as one step or a plan, and returns their levels.

    Raises `not_found`, `stale_version` if the reel changed meanwhile, or `invalid_request` if no cue sounds.
    """
    asked = validate(MatchLevels, request)
    selection = select(reels.head(asked.reel), asked.cues)
    cue_sounds = sound_cues(selection.plan)
    return set_gains(asked, selection, cue_sounds, sound_levels(cue_sounds.cues))
