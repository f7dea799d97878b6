"""Alternatives are offered, and the user picks."""

from ..reels.options import check_proposal
from ..schema.base import Json
from ..schema.proposals import ProposalView, Propose
from ..tasks.excerpts import sound_cues, sound_levels
from ..tasks.measure import write_options
from .job import job_flow


@job_flow()
def propose_variations(request: Propose | Json) -> ProposalView:
    """Writes a `cue` and its `variations` as files of one loudness, and returns the proposal for the user to settle.

    Raises `not_found`, or `invalid_request` for a patch that is wrong or changes nothing.
    """
    offer = check_proposal(request)
    cues = [sound_cues(plan).cues[0] for plan in offer.plans]
    return ProposalView(**dict(write_options(offer, cues, sound_levels(cues))))
