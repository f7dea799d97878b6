"""Finds what differs from an earlier delivery."""

from dataclasses import replace

from ..delivery.arrangement import Arrangement
from ..delivery.changes import Comparison
from ..delivery.ledger import ledger_of
from ..schema.changes import EarlierDelivery
from ..schema.levels import Levels
from ..sheets.cue_marks import cue_marks
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds


def compare_with_earlier(plan: Plan, cue_sounds: CueSounds, arrangement: Arrangement, levels: Levels) -> Comparison:
    sheet = plan.sheet
    return Comparison(
        sheet,
        arrangement,
        ledger_of(sheet, arrangement, levels.gain_db, cue_marks(sheet.cues)),
        plan.earlier if sheet.since or sheet.changes else None,
        numbered=plan.numbered,
        disabled=frozenset(plan.disabled),
        failed=frozenset(cue.id for cue in cue_sounds.failed),
        in_doubt=frozenset(cue.id for cue in plan.cues if cue.review),
    )


def following(plan: Plan, arrangement: Arrangement, levels: Levels) -> Plan:
    """The plan as if that arrangement had been delivered before it."""
    ledger = ledger_of(plan.sheet, arrangement, levels.gain_db, [])
    return replace(plan, earlier=EarlierDelivery(folder="", ledger=ledger))
