"""A take and some words in; a new take, measured against the old, out."""

from typing import Any

from ..schema.adjust import Adjust, AdjustPlan, AdjustResult
from ..tasks.adjust import (
    check_adjust,
    describe_moves,
    guard_moves,
    guard_result,
    render_moves,
    resolve_moves,
    save_adjusted,
)
from .job import job_flow, named_after


@job_flow(run_name=named_after("name", "moves", "take_id"))
def adjust_take(request: Adjust | dict[str, Any]) -> AdjustResult | AdjustPlan:
    adjustment = resolve_moves(request)
    if adjustment.request.dry_run:
        return describe_moves(adjustment)
    trial = render_moves(adjustment, adjustment.moves)
    moves = guard_moves(adjustment, trial)
    final = render_moves(adjustment, moves) if moves.guards else trial
    if milder := guard_result(adjustment, final):
        moves, final = milder, render_moves(adjustment, milder)
    return save_adjusted(adjustment, moves, final)


def plan_adjustment(request: Adjust | dict[str, Any]) -> AdjustPlan:
    """A dry run, at once and with no flow run."""
    return describe_moves(check_adjust(request))
