"""Proposals. An agent sees those of the reels that it may see."""

from collections.abc import Callable
from functools import cache

from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.proposals import ORIGINAL, Proposal
from ...schema.reel_steps import Head
from ...schema.take import USER
from ...schema.text import quoted
from .. import state
from . import picks, records, reels

_KIND = "proposal"


def new_id() -> str:
    return records.new_id(_KIND)


def save(proposal: Proposal) -> None:
    records.put(None, _KIND, proposal.proposal_id, proposal.model_dump(mode="json", exclude={"notice"}))


def get(proposal_id: str) -> Proposal:
    return _as_it_stands(stored(proposal_id), reels.head)


def stored(proposal_id: str) -> Proposal:
    """With the answer that the user last gave to it, whatever has happened since."""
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
    visible = [one for one in found if one.reel in names and (caller().sees_takes or one.author != USER)]
    head = cache(reels.head)
    return [_as_it_stands(one, head) for one in visible]


def pending() -> list[Proposal]:
    return [proposal for proposal in listed() if proposal.status == "pending"]


def _as_it_stands(proposal: Proposal, head: Callable[[str], Head]) -> Proposal:
    """A cue's pick may have been taken back or redone since, and a word's replaced in another proposal."""
    if proposal.status == "pending":
        return proposal
    if proposal.word:
        meaning = state.get(f"meaning {proposal.word}") if proposal.status == "picked" else None
        key = next((option.key for option in proposal.options if option.label == meaning), None)
    else:
        key = picks.in_effect(head(proposal.reel or ""), proposal)
    if key:
        return proposal.model_copy(update={"status": "picked", "pick": key})
    if proposal.word or proposal.status == "declined":
        return proposal.model_copy(update={"status": "declined", "pick": ORIGINAL})
    return proposal.model_copy(update={"status": "pending", "pick": None})
