"""The briefing from which work on a reel is resumed."""

from typing import Any

from ..schema.notes import Briefing
from ..schema.reels import OneReel
from ..schema.validation import validate
from ..sounds.adjust.meanings import meanings
from ..store.reels import proposal_rows, records, reels
from .briefing_budget import STEPS, brief
from .edits import state_of
from .notes import get_notes


def get_briefing(request: OneReel | dict[str, Any]) -> Briefing:
    reel = reels.head(validate(OneReel, request).reel)
    waiting = [
        f"{one.proposal_id}, for {one.cue or repr(one.word)}: {', '.join(f'{o.key} {o.label}' for o in one.options)}"
        for one in proposal_rows.pending()
        if one.word or one.reel == reel.name
    ]
    notes = get_notes({"reel": reel.name})
    verdicts = records.of(reel, "verdict")
    return brief(state_of(reel), notes, verdicts, reels.history(reel, STEPS), waiting, meanings())
