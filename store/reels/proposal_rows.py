"""Proposals. An agent sees those of the reels that it may see."""

from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.proposals import Proposal
from ...schema.take import USER
from ...schema.text import quoted
from . import records, reels

_KIND = "proposal"


def new_id() -> str:
    return records.new_id(_KIND)


def save(proposal: Proposal) -> None:
    records.put(None, _KIND, proposal.proposal_id, proposal.model_dump(mode="json", exclude={"notice"}))


def get(proposal_id: str) -> Proposal:
    if not (saved := records.find(_KIND, proposal_id)):
        message = f"There is no proposal {quoted(proposal_id)}."
        raise HitpointError("not_found", message, "/proposal_id", "`list_proposals` has them all.")
    proposal = Proposal.model_validate(saved)
    if proposal.reel:
        reels.head(proposal.reel)
    if proposal.author == USER:
        caller().require_takes("/proposal_id")
    return proposal


def listed(reel: str | None = None) -> list[Proposal]:
    """Newest first. With no reel, those of every reel and word."""
    names = {reels.head(reel).name} if reel else {None, *(row.reel for row in reels.rows())}
    found = map(Proposal.model_validate, reversed(records.of(None, _KIND).values()))
    return [one for one in found if one.reel in names and (caller().sees_takes or one.author != USER)]


def pending() -> list[Proposal]:
    return [proposal for proposal in listed() if proposal.status == "pending"]
