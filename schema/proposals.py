"""Alternatives that wait for the user's pick."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Name, Quoting, Record, Request, spelt
from .jobs import JobRequest, WaitSeconds
from .reels import CueName, OneReel

ORIGINAL = "original"
OptionKey = Literal["original", "A", "B", "C", "D"]


class Alternative(Request):
    label: Name = Field(description="What differs, in a few words.")
    patch: dict[str, Any] = Field(description="The fields to set on the cue, as for cue.set.")


class Propose(JobRequest, OneReel):
    cue: CueName
    variations: list[Alternative] = Field(min_length=2, max_length=4)
    reason: str | None = Field(None, max_length=1000, description="Why the user is asked.")


class OneProposal(Request):
    proposal_id: str = Field(max_length=64)


class GetProposal(OneProposal):
    wait_s: WaitSeconds = 0


class ListProposals(Request):
    reel: Name | None = Field(None, description="Default: every reel, and the sound words.")


class Pick(OneProposal):
    pick: Annotated[OptionKey, spelt(lambda key: key.upper() if len(key) == 1 else key.lower())]


class Option(Record):
    key: OptionKey
    label: str
    patch: dict[str, Any] = {}  # noqa: RUF012
    take_id: str | None = None
    path: str | None = None
    hit_s: float | None = None
    hit_loudness_lufs: float | None = None
    """As in the file, where the options are matched."""


class Proposal(Record):
    """For a cue of a reel, or else for what a sound `word` is to mean."""

    proposal_id: str
    reel: str | None = None
    cue: str | None = None
    version: int | None = None
    """The reel's, when the options were made."""
    word: str | None = None
    author: str
    reason: str | None = None
    created: datetime
    status: Literal["pending", "picked", "declined"] = "pending"
    pick: OptionKey | None = None
    options: list[Option]


class ProposalView(Quoting, Proposal):
    pass


class ProposalList(Quoting):
    proposals: list[Proposal]
    """Those that wait, then the latest of the rest; each newest first."""
