"""The steps that carry the reels of a show over to their new cuts."""

from pathlib import Path

from prefect.runtime import flow_run

from ..reels.rebalance_files import SHOW_COLUMNS, cue_rows, write_reel_files
from ..reels.rebalance_request import ShowChange, check_show_change
from ..reels.rebalancing import FollowedShow, follow_show, record_show
from ..schema.base import Json
from ..schema.rebalance import ConformShow, ConformShowResult
from ..schema.settings import Settings
from ..store.outputs.folder import DeliveryFolder
from ..store.progress import stop_if_asked
from .kinds import step
from .report import publish_table


@step("Checking the reels")
def resolve_show_change(request: ConformShow | Json, out: Path | str | None, settings: Settings | None) -> ShowChange:
    return check_show_change(request, out, settings)


@step("Following the picture")
def move_show_cues(change: ShowChange) -> FollowedShow:
    return follow_show(change)


@step("Writing the changes")
def write_show_changes(change: ShowChange, followed: FollowedShow, folder: DeliveryFolder) -> ConformShowResult:
    files = [write_reel_files(change, followed, number, folder) for number in range(len(change.reels))]
    manifest = folder.claim("conform", ".json")
    stop_if_asked()  # The last chance: stored reels change next.
    plan = record_show(change, followed)
    filed = {"folder": str(folder.path), "manifest": str(manifest.final), "flow_run_id": str(flow_run.id)}
    reels = [
        dict(reel) | filed | {"type": "conform", "files": own} for reel, own in zip(plan.reels, files, strict=True)
    ]
    result = ConformShowResult.model_validate(dict(plan) | filed | {"type": "conform_show", "reels": reels})
    manifest.write_json(result.model_dump_json(indent=1))
    rows = [{"reel": reel.name} | row for reel in plan.reels for row in cue_rows(reel.cues)]
    publish_table("changes", f"The changes to {plan.name}", ("reel", *SHOW_COLUMNS), rows)
    return result
