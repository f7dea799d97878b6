"""Finishes the record of a delivery whose service was killed after its files had appeared."""

from contextlib import suppress
from pathlib import Path

from ..delivery.delivered import Delivered, require_result_of
from ..schema.base import Json
from ..schema.caller import Caller, acting_as
from ..schema.delivery import CueSheetResult
from ..schema.errors import HitpointError
from ..schema.jobs import JobRow
from ..store import delivery_records
from .deliveries import Delivering, record_delivery, unrecorded_folder


def record_what_was_delivered() -> None:
    """For a service that starts, once half-moved deliveries have been completed."""
    for note in sorted(unrecorded_folder().glob("*.json")):
        with suppress(HitpointError, OSError, ValueError):
            about = Delivering.model_validate_json(note.read_bytes())
            require_result_of(about.manifest, note.stem)
            result = CueSheetResult.model_validate_json(Path(about.manifest).read_bytes())
            with acting_as(Caller(about.author, job_id=about.job_id)):
                record_delivery(about, result, is_late=True)
        note.unlink()


def result_if_delivered(job: JobRow) -> Json | None:
    """A render that has delivered is complete. Running it again would deliver twice."""
    for stored in delivery_records.of_job(job.job_id) if job.tool == "render_cue_sheet" else ():
        with suppress(HitpointError, OSError, ValueError):
            return CueSheetResult.model_validate(Delivered(stored).result).abridged().model_dump(mode="json")
    return None
