"""The record of jobs, which outlives the service."""

import time

from ..schema.errors import HitpointError, did_you_mean
from ..schema.jobs import Job
from ..schema.text import quoted
from .database import transaction

_KEY_SECONDS = 24 * 3600


def add(job: Job, tool: str, idempotency_key: str | None, fingerprint: str) -> None:
    with transaction() as db:
        db.execute(
            "INSERT INTO jobs (job_id, tool, created, state, idempotency_key, fingerprint, record)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (job.job_id, tool, time.time(), job.state, idempotency_key, fingerprint, job.model_dump_json()),
        )


def update(job: Job) -> None:
    with transaction() as db:
        db.execute(
            "UPDATE jobs SET state = ?, record = ? WHERE job_id = ?", (job.state, job.model_dump_json(), job.job_id)
        )


def set_flow_run(job_id: str, flow_run_id: str) -> None:
    with transaction() as db:
        db.execute("UPDATE jobs SET flow_run_id = ? WHERE job_id = ?", (flow_run_id, job_id))


def get(job_id: str) -> Job:
    with transaction() as db:
        if row := db.execute("SELECT record FROM jobs WHERE job_id = ?", (job_id,)).fetchone():
            return Job.model_validate_json(row[0])
        newest = [other for (other,) in db.execute("SELECT job_id FROM jobs ORDER BY rowid DESC LIMIT 5")]
    raise HitpointError("not_found", f"There is no job {quoted(job_id)}.", "/job_id", did_you_mean(job_id, newest))


def repeated(idempotency_key: str | None, fingerprint: str) -> str | None:
    """The job that this key started in the last day, if any."""
    with transaction() as db:
        query = "SELECT job_id, fingerprint FROM jobs WHERE idempotency_key = ? AND created > ?"
        row = db.execute(query, (idempotency_key, time.time() - _KEY_SECONDS)).fetchone()
    if row and row[1] != fingerprint:
        message = f"The key started job {row[0]}, which had other arguments."
        raise HitpointError("idempotency_conflict", message, "/idempotency_key", "Use a new key.")
    return row[0] if row else None


def unfinished() -> list[tuple[str, str | None]]:
    """The id and flow run of each job that has not ended."""
    with transaction() as db:
        return db.execute("SELECT job_id, flow_run_id FROM jobs WHERE state = 'running'").fetchall()
