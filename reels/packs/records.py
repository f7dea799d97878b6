"""Which of a reel's records travel, and how those of two homes come together."""

from collections.abc import Iterable
from typing import Literal

from pydantic import FiniteFloat

from ...schema.base import Record
from ...schema.changes import EarlierDelivery
from ...schema.cue_sheet import CueSheet
from ...schema.measuring import Measures
from ...schema.notes import Decision, Goal, Memory
from ...schema.packed import PackedRecord, PackedReel, short_digest
from ...schema.proposals import OptionKey, Proposal
from ...store.reels.travel import PROPOSAL
from ..deliveries import delivered_at
from .references import LAST_CONFORM, rewritten

LAST_DELIVERY = "last delivery"
LINKED = "linked step"
PICK = "pick"


class _Versioned(Record):
    format_version: Literal[1]


class _Conformed(_Versioned):
    by_agent: bool
    cue_marks: list[str]
    about: CueSheet


class _Delivered(_Conformed):
    about: EarlierDelivery  # pyright: ignore[reportIncompatibleVariableOverride]


class _Linked(_Versioned):
    rebalance: str
    versions: dict[str, int]


class _Picked(_Versioned):
    key: OptionKey
    version: int | None


class _Dismissal(_Versioned):
    dismissed: bool


class _Checkpoint(Record):
    version: int


class _Baseline(_Checkpoint):
    scope: object
    measures: Measures
    cues: dict[str, FiniteFloat | None]


class _Verdict(Record):
    verdict: str | None = None
    version: int | None = None
    open_clauses: list[str] = []  # noqa: RUF012


SHAPES: dict[str, type[Record]] = {
    "goal": Goal,
    "decision": Decision,
    "memory": Memory,
    "verdict": _Verdict,
    "checkpoint": _Checkpoint,
    "baseline": _Baseline,
    "dismissal": _Dismissal,
    PROPOSAL: Proposal,
    PICK: _Picked,
    LINKED: _Linked,
    LAST_DELIVERY: _Delivered,
    LAST_CONFORM: _Conformed,
}
"""The other kinds stay in their home: they are about its folders and jobs, or are soon made again."""


def with_delivery(rows: Iterable[PackedRecord], delivery: EarlierDelivery | None) -> list[PackedRecord]:
    """What the mixer holds takes the place of the last delivery, which may have been a trial."""
    kept = [row for row in rows if row.kind != LAST_DELIVERY]
    if not delivery:
        return kept
    ledger = delivery.ledger
    record = _Delivered(format_version=1, by_agent=ledger.by_agent, cue_marks=ledger.cue_marks, about=delivery)
    return [*kept, PackedRecord(kind=LAST_DELIVERY, name="last", record=record.model_dump(mode="json"))]


def digest_of(row: PackedRecord) -> str:
    """The same on every home, so it leaves out what unpacking rewrites."""
    content = {key: value for key, value in row.record.items() if key not in ("reel", "proposal_id")}
    if row.kind == LAST_CONFORM:
        content = rewritten([content["about"]["timeline"], content["about"]["cues"]], lambda *_: {})
    elif row.kind == PROPOSAL:
        content["options"] = [option["label"] for option in content["options"]]
    return short_digest([row.kind, row.name, content])


def all_exchanged(*reels: PackedReel) -> set[str]:
    """The last reel is the one that travels."""
    return {digest for reel in reels for digest in reel.exchanged} | set(map(digest_of, reels[-1].records))


def merged(here: PackedReel | None, packed: PackedReel) -> tuple[list[PackedRecord], list[PackedRecord]]:
    """The packed records that are news here, and those that have changed in both homes."""
    own = {(row.kind, row.name): row for row in here.records} if here else {}
    seen = set(here.exchanged if here else ())
    news = []
    clashes = []
    for row in packed.records:
        mine = own.get((row.kind, row.name))
        if digest_of(row) in seen or (mine and digest_of(mine) == digest_of(row)):
            continue
        if mine and row.kind == LAST_DELIVERY:
            news += [row] if _delivered_at(row) > _delivered_at(mine) else []
        elif not mine or digest_of(mine) in packed.exchanged:
            news.append(row)
        else:
            clashes.append(row)
    return news, clashes


def with_whole_links(rows: Iterable[PackedRecord], names: dict[str, str]) -> list[PackedRecord]:
    """Steps stay linked if all their reels are among `names`, which gives what each is called here."""
    kept = []
    for row in rows:
        if row.kind != LINKED:
            kept.append(row)
        elif (versions := row.record["versions"]).keys() <= names.keys():
            renamed = {names[name]: version for name, version in versions.items()}
            kept.append(row.model_copy(update={"record": row.record | {"versions": renamed}}))
    return kept


def _delivered_at(row: PackedRecord) -> float:
    return delivered_at(EarlierDelivery.model_validate(row.record["about"]))
