"""Alternatives are offered, and the user picks."""

from typing import Any

from ..reels.options import check_proposal
from ..schema.proposals import (
    ProposalView,
    Propose,
)
from ..tasks.excerpts import sound_cues, sound_levels
from ..tasks.measure import write_options
from .job import job_flow


@job_flow()
def propose_variations(request: Propose | dict[str, Any]) -> ProposalView:
    offer = check_proposal(request)
    cues = [sound_cues(plan).cues[0] for plan in offer.plans]
    return ProposalView(**dict(write_options(offer, cues, sound_levels(cues))))
