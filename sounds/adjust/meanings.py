"""What the user means by the words that people mean differently, and the offer by which Hitpoint finds out."""

from datetime import UTC, datetime

from ...schema.adjust import AdjustResult, ReadingTake
from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.proposals import Option, Proposal
from ...store import state
from ...store.reels import proposal_rows
from .readings import only_reading
from .words import Reading, VagueWord, vague_words


def meanings() -> dict[str, str]:
    return {word: label for word in vague_words() if (label := state.get(f"meaning {word}"))}


def waiting_words() -> dict[str, str]:
    """The proposal in which each word waits for the user's pick."""
    return {proposal.word: proposal.proposal_id for proposal in proposal_rows.pending() if proposal.word}


def offer_readings(word: VagueWord, outcomes: list[AdjustResult | HitpointError]) -> AdjustResult:
    made = [(r, result) for r, result in zip(word.readings, outcomes, strict=True) if isinstance(result, AdjustResult)]
    if not made:
        raise next(error for error in outcomes if isinstance(error, HitpointError))
    reading, first = made[0]
    if len(made) == 1:
        return first.model_copy(update={"notes": [only_reading(word, reading), *first.notes]})
    proposal_id = _propose(word, made)
    readings = [ReadingTake(key=r.key, label=r.label, take=result.take) for r, result in made]
    both = " and ".join(f"{r.key}, {r.label} ({r.take.take_id})" for r in readings)
    asking = (
        f'People mean different things by "{word.name}", so there are two takes: {both}. The user should hear both '
        f"and pick one, which is then remembered: `hitpoint reel pick {proposal_id} KEY`. About {reading.key}:"
    )
    return first.model_copy(
        update={"readings": readings, "proposal_id": proposal_id, "summary": f"{asking} {first.summary}"}
    )


def _propose(word: VagueWord, made: list[tuple[Reading, AdjustResult]]) -> str:
    options = [
        Option.model_validate(
            {"key": reading.key, "label": reading.label, "take_id": result.take.take_id}
            | result.after.model_dump(include={"hit_s", "hit_loudness_lufs"})
        )
        for reading, result in made
    ]
    proposal = Proposal(
        proposal_id=proposal_rows.new_id(),
        word=word.name,
        author=caller().name,
        reason=f'Which of these do you mean by "{word.name}"?',
        created=datetime.now(UTC),
        options=options,
    )
    proposal_rows.save(proposal)
    return proposal.proposal_id
