"""Whether the step that a pick made is still in effect."""

from ...schema.proposals import Option, OptionKey, Proposal
from ...schema.reel_steps import Head
from ...schema.take import USER
from . import records, reels

_KIND = "pick"
_FORMAT_VERSION = 1


def label_of(option: Option) -> str:
    return f"Picked {option.key}: {option.label}"[:80]


def note(reel: Head, proposal: Proposal, key: OptionKey, version: int | None) -> None:
    """`version` is that of the step, or None if the pick changed nothing."""
    records.put(reel, _KIND, proposal.proposal_id, {"format_version": _FORMAT_VERSION, "key": key, "version": version})


def in_effect(reel: Head, proposal: Proposal) -> OptionKey | None:
    """The option that was applied last, unless that has been taken back."""
    if noted := records.find(_KIND, proposal.proposal_id):
        key, version = noted["key"], noted["version"]
    elif proposal.status == "picked":
        key, version = proposal.pick, _version_by_label(reel, proposal)
    else:
        return None
    return key if version is None or _stands(reel, version) else None


def adopt(reel: Head, proposal: Proposal) -> None:
    """Notes a pick that an earlier Hitpoint stored, before the proposal's own record of it is written over."""
    if proposal.status == "picked" and proposal.pick and not records.find(_KIND, proposal.proposal_id):
        note(reel, proposal, proposal.pick, _version_by_label(reel, proposal))


def _version_by_label(reel: Head, proposal: Proposal) -> int | None:
    option = next(option for option in proposal.options if option.key == proposal.pick)
    condition = "kind = 'edit' AND author = ? AND label = ? AND version > ?"
    steps = reels.steps(reel, condition, USER, label_of(option), proposal.version or 0)
    return min((step.version for step in steps), default=None)


def _stands(reel: Head, version: int) -> bool:
    """An undo, a revert or a return to an earlier checkpoint takes a step back. The last of them decides."""
    later = "version > ? AND kind = 'edit' AND live_since IS NOT NULL AND coalesce(restores, reverses) IS NOT NULL"
    for step in reels.steps(reel, f"(version = ? OR ({later}))", version, version):
        if step.version == version:
            return step.live_since is not None
        if step.restores is not None and step.restores < version:
            return False
        if any(version in taken for taken in step.reverses.values()):
            return False
    return True
