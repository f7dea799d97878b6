"""Proposals that wait for the user, and the pick that settles one."""

import threading
import time

from ..schema import limits
from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.proposals import ORIGINAL, GetProposal, ListProposals, Option, Pick, Proposal, ProposalList, ProposalView
from ..schema.reels import Edited
from ..schema.take_tools import ApplyPick
from ..schema.validation import validate
from ..store import state
from ..store.progress import stop_if_asked
from ..store.reels import picks, proposal_rows, reels
from .edits import as_seen, edit_reel, state_of
from .options import setting

_POLL_S = 0.1
_picking = threading.Lock()


def get_variation_result(request: GetProposal | Json) -> ProposalView:
    """The proposal with this `proposal_id`, after waiting up to `wait_s` for the user's pick. Raises `not_found`."""
    asked = validate(GetProposal, request)
    deadline = time.monotonic() + asked.wait_s
    while (proposal := proposal_rows.get(asked.proposal_id)).status == "pending" and time.monotonic() < deadline:
        time.sleep(_POLL_S)
        stop_if_asked()
    return ProposalView(**dict(proposal))


def list_proposals(request: ListProposals | Json | None = None) -> ProposalList:
    """The proposals that wait, then the latest of the rest, for one `reel` or for all. Raises `not_found`."""
    found = proposal_rows.listed(validate(ListProposals, request or {}).reel)
    decided = [one for one in found if one.status != "pending"]
    # A word's pick can be changed at any time, so it stays in the list.
    older = [one for one in decided[limits.LISTED_CUES :] if one.word and one.status == "picked"]
    pending = [one for one in found if one.status == "pending"]
    return ProposalList(proposals=[*pending, *decided[: limits.LISTED_CUES], *older])


def pick_variation(request: Pick | Json) -> ProposalView:
    """Settles a proposal with the user's `pick`, which is applied to its cue or word, and returns the proposal.

    Raises `not_found`, `stale_version` if the cue has changed, or `invalid_request` for an agent or for a second pick
    for a cue while the first stands.
    """
    asked = validate(Pick, request)
    with _picking:
        _settle(asked)
        return ProposalView(**dict(proposal_rows.get(asked.proposal_id)))


def apply_pick(request: ApplyPick | Json) -> Edited:
    """As `pick_variation`, for a `reel` that is still at `base_version`. Returns the reel and a diff."""
    asked = validate(ApplyPick, request)
    with _picking:
        reel = as_seen(asked.reel, asked.base_version)
        if proposal_rows.get(asked.proposal_id).reel != reel.name:
            hint = "`list_proposals` tells what each is for."
            raise HitpointError("invalid_request", "The proposal is not for this reel.", "/proposal_id", hint)
        return _settle(asked) or Edited(**dict(state_of(reel)), diff=[])


def _settle(asked: Pick) -> Edited | None:
    """Gives the edit, if the pick made one."""
    if caller().is_agent:
        raise HitpointError("invalid_request", "Only the user picks.", hint="Wait with `get_variation_result`.")
    proposal = proposal_rows.get(asked.proposal_id)
    options = {option.key: option for option in proposal.options if option.key != ORIGINAL}
    option = options.get(asked.pick)
    if not option and asked.pick != ORIGINAL:
        hint = f"Pick {', '.join(options)} or {ORIGINAL}."
        raise HitpointError("invalid_request", f"There is no option {asked.pick}.", "/pick", hint)
    edited = None
    if proposal.word:
        if option or proposal.status == "picked":
            state.put(f"meaning {proposal.word}", option.label if option else "")
    elif proposal.status == "pending":
        reel = reels.head(proposal.reel or "")
        picks.adopt(reel, proposal_rows.stored(proposal.proposal_id))
        if option:
            edited = _apply(proposal, option)
            picks.note(reel, proposal, option.key, edited.version if edited.diff else None)
    elif proposal.pick != asked.pick:
        undoing = "`undo` takes a pick back, and the proposal then waits again."
        hint = undoing if proposal.status == "picked" else "Ask for a new proposal."
        raise HitpointError("invalid_request", f"The pick was {proposal.pick}.", "/proposal_id", hint)
    proposal_rows.save(proposal.model_copy(update={"status": "picked" if option else "declined", "pick": asked.pick}))
    return edited


def _apply(proposal: Proposal, option: Option) -> Edited:
    reason = f"Proposed by {proposal.author}. {proposal.reason or ''}".strip()[:1000]
    about = {"label": picks.label_of(option), "reason": reason, "base_version": proposal.version}
    try:
        return edit_reel(setting(proposal.reel or "", proposal.cue or "", option.patch, **about))
    except HitpointError as error:
        if error.code != "stale_version":
            raise
        hint = f"Pick {ORIGINAL} to decline it, and ask for a new proposal."
        raise HitpointError(error.code, error.message, "/proposal_id", hint) from None
