"""Proposals that wait for the user, and the pick that settles one."""

import threading
import time

from ..schema import limits
from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.proposals import ORIGINAL, GetProposal, ListProposals, Option, Pick, Proposal, ProposalList, ProposalView
from ..schema.validation import validate
from ..store import state
from ..store.reels import proposal_rows
from .edits import edit_reel
from .options import setting

_POLL_S = 0.1
_picking = threading.Lock()


def get_variation_result(request: GetProposal | Json) -> ProposalView:
    """The proposal with this `proposal_id`, after waiting up to `wait_s` for the user's pick. Raises `not_found`."""
    asked = validate(GetProposal, request)
    deadline = time.monotonic() + asked.wait_s
    while (proposal := proposal_rows.get(asked.proposal_id)).status == "pending" and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    return ProposalView(**dict(proposal))


def list_proposals(request: ListProposals | Json | None = None) -> ProposalList:
    """The proposals that wait, then the latest of the rest, for one `reel` or for all. Raises `not_found`."""
    found = proposal_rows.listed(validate(ListProposals, request or {}).reel)
    decided = [one for one in found if one.status != "pending"][: limits.LISTED_CUES]
    return ProposalList(proposals=[one for one in found if one.status == "pending"] + decided)


def pick_variation(request: Pick | Json) -> ProposalView:
    """Settles a proposal with the user's `pick`, which is applied to its cue or word, and returns the proposal.

    Raises `not_found`, `stale_version` if the cue has changed, or `invalid_request` for an agent or a second pick.
    """
    asked = validate(Pick, request)
    if caller().is_agent:
        raise HitpointError("invalid_request", "Only the user picks.", hint="Wait with `get_variation_result`.")
    with _picking:
        proposal = proposal_rows.get(asked.proposal_id)
        options = {option.key: option for option in proposal.options if option.key != ORIGINAL}
        option = options.get(asked.pick)
        if not option and asked.pick != ORIGINAL:
            hint = f"Pick {', '.join(options)} or {ORIGINAL}."
            raise HitpointError("invalid_request", f"There is no option {asked.pick}.", "/pick", hint)
        if proposal.word:
            if option or proposal.status == "picked":
                state.put(f"meaning {proposal.word}", option.label if option else "")
        elif proposal.status != "pending" and proposal.pick != asked.pick:
            message = f"The pick was {proposal.pick}."
            hint = "`undo` takes a pick back. Ask for a new proposal."
            raise HitpointError("invalid_request", message, "/proposal_id", hint)
        elif option and proposal.status == "pending":
            _apply(proposal, option)
        proposal = proposal.model_copy(update={"status": "picked" if option else "declined", "pick": asked.pick})
        proposal_rows.save(proposal)
    return ProposalView(**dict(proposal))


def _apply(proposal: Proposal, option: Option) -> None:
    label = f"Picked {option.key}: {option.label}"[:80]
    reason = f"Proposed by {proposal.author}. {proposal.reason or ''}".strip()[:1000]
    about = {"label": label, "reason": reason, "base_version": proposal.version}
    try:
        edit_reel(setting(proposal.reel or "", proposal.cue or "", option.patch, **about))
    except HitpointError as error:
        if error.code != "stale_version":
            raise
        hint = f"Pick {ORIGINAL} to decline it, and ask for a new proposal."
        raise HitpointError(error.code, error.message, "/proposal_id", hint) from None
