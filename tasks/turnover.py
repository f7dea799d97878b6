"""The steps of a turnover. Each may be run again after a crash."""

from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from prefect.client.orchestration import get_client
from prefect.events import Event
from prefect.runtime import flow_run

from ..reels.rebalance_files import SHOW_COLUMNS, cue_rows
from ..reels.turnovers import conforming
from ..reels.turnovers.judging import judge
from ..reels.turnovers.report import write_report
from ..reels.turnovers.standing import unless_withdrawn
from ..schema.rebalance import ConformShowResult
from ..schema.text import one_line
from ..schema.watching import TurnoverRecord, Watch
from ..store import watches
from .kinds import step
from .report import publish_table


@step("Checking the turnover")
def check_turnover(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    return unless_withdrawn(watch, judge(watch, turnover))


@step("Following the picture")
def conform_turnover(watch: Watch, turnover: TurnoverRecord) -> tuple[TurnoverRecord, ConformShowResult | None]:
    change, followed = conforming.follow(watch, turnover)
    turnover = unless_withdrawn(watch, conforming.weigh(turnover, followed))
    if turnover.state != "waiting":
        return turnover, None
    turnover, result = conforming.record(watch, turnover, change, followed, str(flow_run.id))
    rows = [{"reel": reel.name} | row for reel in result.reels for row in cue_rows(reel.cues)]
    publish_table("changes", f"The changes to {watch.name}", ("reel", *SHOW_COLUMNS), rows)
    return turnover, result


@step("Reporting the turnover")
def report_turnover(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    """The state is stored last, so a crash leaves the turnover waiting."""
    turnover = write_report(watch, turnover)
    with get_client(sync_client=True) as client:  # `emit_event` only queues, and a crash would lose the event.
        client.request("POST", "/events", json=[_event(watch, turnover).model_dump(mode="json")])
    return watches.update(turnover, endings=turnover.endings + 1)


def movies_of(watch: Watch, turnover: TurnoverRecord) -> list[Path]:
    return [Path(watch.folder, cut.movie.path) for cut in turnover.cuts if cut.movie]


def _event(watch: Watch, turnover: TurnoverRecord) -> Event:
    """It has the same id if it is sent again after a crash."""
    name = one_line(f"{watch.name}: {turnover.name}")[:200]
    related = {"prefect.resource.id": f"prefect.flow-run.{flow_run.id}", "prefect.resource.role": "flow-run"}
    return Event.model_validate(
        {
            "id": uuid5(NAMESPACE_URL, f"hitpoint:{turnover.turnover_id}/{turnover.endings}/{turnover.state}"),
            "event": f"hitpoint.turnover.{turnover.state}",
            "resource": {
                "prefect.resource.id": f"hitpoint.turnover.{turnover.turnover_id}",
                "prefect.resource.name": name,
                "hitpoint.watch": watch.name,
            },
            "related": [related],
            "payload": {"reason": turnover.reason, "hint": turnover.hint, "report": turnover.report},
        }
    )
