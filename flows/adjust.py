"""A take and some words in; a new take, measured against the old, out."""

from typing import Any

from ..schema.adjust import Adjust, AdjustPlan, AdjustResult
from ..schema.errors import HitpointError
from ..sounds.adjust.adjustment import Adjustment, describe_moves
from ..sounds.adjust.meanings import offer_readings
from ..tasks.adjust import guard_moves, guard_result, render_moves, resolve_moves, save_adjusted
from .job import job_flow, once


@job_flow()
def adjust_take(request: Adjust | dict[str, Any]) -> AdjustResult | AdjustPlan:
    """Change a take by sound words or exact values, and return the new take, measured against the old.

    With `dry_run`, returns only the plan. Raises `HitpointError` for an unknown take or word, or if nothing would
    change.
    """
    adjustment = once(resolve_moves, request)
    if adjustment.request.dry_run:
        return describe_moves(adjustment)
    if offer := adjustment.offer:
        return offer_readings(offer.word, [_attempt(adjustment), _attempt(adjustment.second)])
    return _make(adjustment)


def _make(adjustment: Adjustment) -> AdjustResult:
    trial = render_moves(adjustment, adjustment.moves)
    moves = guard_moves(adjustment, trial)
    final = render_moves(adjustment, moves) if moves.guards else trial
    if milder := guard_result(adjustment, final):
        moves = milder
        final = render_moves(adjustment, milder)
    return once(save_adjusted, adjustment, moves, final)


def _attempt(adjustment: Adjustment) -> AdjustResult | HitpointError:
    """The guard may take back all of one reading, and the other is still worth having."""
    try:
        return _make(adjustment)
    except HitpointError as error:
        if error.code != "nothing_to_change":
            raise
        return error
