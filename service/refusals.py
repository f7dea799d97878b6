"""A row for a job that was refused before it was queued, so that the user sees that nothing was made."""

from datetime import UTC, datetime
from itertools import takewhile

from ..schema.base import Json
from ..schema.caller import Caller, acting_as, caller
from ..schema.errors import HitpointError
from ..schema.jobs import Job
from ..schema.runs import JobDetails
from ..store import job_records
from .causes import Places, trouble_of
from .events import Events

_MOST_IN_A_ROW = 10
"""Of one author's, with no job between them. A further one takes the place of the last."""
_LOOKED_BACK = 50
_FAULTS_IN_ROW = 20
_NO_FAULT_OF_THE_WORK = {"idempotency_conflict", "stale_version", "nothing_to_change"}


def is_worth_a_row(arguments: Json, error: HitpointError) -> bool:
    return not arguments.get("dry_run") and error.code not in _NO_FAULT_OF_THE_WORK


def record_refusal(events: Events, tool: str, label: str, call: Json, error: HitpointError) -> None:
    """It has no `idempotency_key`, so the mended request can use the same one."""
    now = datetime.now(UTC)
    job = Job(job_id="", state="failed", tool=tool, label=label, author=caller().name, error=error.to_json())
    causes = Places(tool, call["arguments"]).causes(error.faults)
    abridged = HitpointError(error.code, error.message, error.field, error.hint, error.faults[:_FAULTS_IN_ROW])
    fields = {"created": now, "refused": True, "trouble": trouble_of(job, causes), "error": abridged.to_json()}
    job = job.model_copy(update=fields)
    earlier = _replaced_by(job)
    job = job.model_copy(update={"job_id": earlier or job_records.new_id(), "updated": now})
    if earlier:
        job_records.replace_call(job, call)
    else:
        job_records.add(job, None, "", call)
    job_records.update(events.publish(job), JobDetails(causes=causes))


def _replaced_by(job: Job) -> str | None:
    """The id of the refusal that this one repeats, or else of the last of too many."""
    with acting_as(Caller()):
        latest = takewhile(lambda row: row.refused, job_records.newest(_LOOKED_BACK))
    own = [row for row in latest if row.author == job.author]
    same = [row for row in own if (row.tool, row.label, row.trouble) == (job.tool, job.label, job.trouble)]
    if same or len(own) >= _MOST_IN_A_ROW:
        return (same or own)[0].job_id
    return None
