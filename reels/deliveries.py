"""Notes on a stored reel that it was delivered."""

from datetime import UTC, datetime

from ..schema.caller import caller
from ..schema.delivery import CueSheetResult
from ..schema.reels import DeliveryRow
from ..sheets.plan import Plan
from ..store.reels import records


def note_delivery(plan: Plan, result: CueSheetResult) -> None:
    if reel := plan.reel:
        who = caller()
        now = datetime.now(UTC)
        files = {"folder": result.folder, "manifest": result.manifest}
        row = DeliveryRow(version=reel.version, author=who.name, job_id=who.job_id, created=now, **files)
        records.put(reel, "delivery", result.flow_run_id, row.model_dump(mode="json"))
