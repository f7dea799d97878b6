"""The reports of a conform."""

from pydantic_core import to_json

from ..delivery.reports import CSV_ENCODING, table_csv
from ..schema.base import Json
from ..schema.conform import ConformFiles, ConformPlan
from ..sheets.conform.sheet import Conformed
from ..store.outputs.folder import DeliveryFolder
from ..timeline.conform.changes import stretches
from ..timeline.edl import write_change_edl

CUE_COLUMNS = ("id", "name", "status", "old_timecode", "new_timecode", "shift_frames", "reason", "alternatives")
EDGE_COLUMNS = ("old_starts", "new_starts", "old_ends", "new_ends")


def write_change_files(name: str, conformed: Conformed, folder: DeliveryFolder) -> ConformFiles:
    """`name` is the sheet's."""
    plan = conformed.plan
    follower = conformed.follower
    cues = table_csv((*CUE_COLUMNS, *EDGE_COLUMNS), cue_rows(plan))
    shots = table_csv(("name", "timecode", "frames"), map(dict, plan.new_shots))
    moved = [(stretch.start, stretch.stop, stretch.shift) for stretch in stretches(follower)]
    edl = write_change_edl(f"{plan.old_cut.name} to {plan.new_cut.name}", follower.new.cut.rate, moved)
    return ConformFiles(
        sheet=str(folder.write_text(f"{name} sheet", ".json", to_json(plan.sheet, indent=1).decode())),
        report_csv=str(folder.write_text("changes", ".csv", cues, CSV_ENCODING)),
        change_edl=str(folder.write_text("changes", ".edl", edl)),
        new_shots_csv=str(folder.write_text("new shots", ".csv", shots, CSV_ENCODING)),
    )


def cue_rows(plan: ConformPlan) -> list[Json]:
    return [dict(cue) | {"alternatives": " ".join(cue.alternatives)} for cue in plan.cues]
