"""The record of jobs, which outlives the service. Agents see only the jobs of agents, and no refusals."""

import json
import secrets
import time
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from ..schema.caller import caller
from ..schema.errors import HitpointError, did_you_mean
from ..schema.jobs import DeliveredReel, Job, JobRow
from ..schema.runs import JobDetails
from ..schema.take import USER
from ..schema.text import quoted
from ..schema.tools import ASIDE
from . import database, delivery_records, takes
from .database import transaction

_KEY_SECONDS = 24 * 3600
_IS_ASIDE = f"json_extract(record, '$.tool') IN (SELECT value FROM json_each('{json.dumps(sorted(ASIDE))}'))"
_ASIDE_KEPT = 20
"""They are kept only until those who waited have read them, so that they push no other job out of the record."""


def new_id() -> str:
    return f"job-{secrets.token_hex(8)}"


def is_visible(job: JobRow) -> bool:
    return not caller().is_agent or (job.author != USER and not job.refused)


def add(job: Job, idempotency_key: str | None, fingerprint: str, call: dict[str, Any]) -> None:
    texts = job.row.model_dump_json(), json.dumps(call, default=str)
    database.run(
        "INSERT INTO jobs (job_id, author, created, updated, state, idempotency_key, fingerprint, record, call)"
        " VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6, ?7, ?8)",
        *(job.job_id, job.author, time.time(), job.state, idempotency_key, fingerprint, *texts),
    )
    if job.tool in ASIDE:
        old = f"SELECT rowid FROM jobs WHERE state != 'running' AND {_IS_ASIDE} ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        database.run(f"DELETE FROM jobs WHERE rowid IN ({old})", _ASIDE_KEPT)


def replace_call(job: JobRow, call: dict[str, Any]) -> None:
    database.run("UPDATE jobs SET call = ? WHERE job_id = ?", json.dumps(call, default=str), job.job_id)


def update(job: Job, details: JobDetails | None = None) -> None:
    updated = (job.updated or datetime.now()).timestamp()
    outcome = to_json({"result": job.result, "details": details}, inf_nan_mode="null")
    texts = job.row.model_dump_json(), outcome.decode()
    statement = "UPDATE jobs SET state = ?, updated = ?, record = ?, result = ? WHERE job_id = ?"
    database.run(statement, job.state, updated, *texts, job.job_id)


def get(job_id: str) -> Job:
    for record, result in database.run(f"SELECT record, result FROM jobs WHERE job_id = ? AND {_visible()}", job_id):
        return with_partial(Job.model_validate(json.loads(record) | json.loads(result or "{}")))
    hint = did_you_mean(job_id, [job.job_id for job in newest(5)])
    raise HitpointError("not_found", f"There is no job {quoted(job_id)}.", "/job_id", hint)


def call_of(job: JobRow) -> dict[str, Any]:
    """What started the job: its arguments, and whose they were."""
    return json.loads(database.run("SELECT call FROM jobs WHERE job_id = ?", job.job_id)[0][0])


def details_of(job: JobRow) -> JobDetails | None:
    """None until it has ended, and for a job from before details were kept."""
    rows = database.run("SELECT result FROM jobs WHERE job_id = ?", job.job_id)
    details = json.loads(rows[0][0] or "{}").get("details")
    return details and JobDetails.model_validate(details)


def with_partial(job: Job) -> Job:
    if job.state in ("running", "complete"):
        return job
    delivered = [
        DeliveredReel(**stored.record.model_dump(include={"name", "folder", "manifest"}), subfolder=stored.subfolder)
        for stored in delivery_records.of_job(job.job_id)
    ]
    return job.model_copy(update={"partial": takes.made_by(job.job_id), "delivered": delivered})


def newest(limit: int, before: str | None = None) -> list[JobRow]:
    listed = f"NOT coalesce({_IS_ASIDE}, 0)"
    if before is None:
        return _rows(f"{listed} ORDER BY rowid DESC LIMIT ?", limit)
    if not among([before]):
        raise HitpointError("not_found", f"There is no job {quoted(before)}.", "/before", "List the jobs anew.")
    is_older = "rowid < (SELECT rowid FROM jobs WHERE job_id = ?)"
    return _rows(f"{listed} AND {is_older} ORDER BY rowid DESC LIMIT ?", before, limit)


def newest_with(tool: str, argument: str, value: str) -> JobRow | None:
    condition = "json_extract(record, '$.tool') = ? AND json_extract(call, ?) = ? ORDER BY rowid DESC LIMIT 1"
    return next(iter(_rows(condition, tool, f"$.arguments.{argument}", value)), None)


def among(job_ids: list[str]) -> list[JobRow]:
    return _rows("job_id IN (SELECT value FROM json_each(?))", json.dumps(job_ids))


def completed(tools: tuple[str, ...], result_types: tuple[str, ...]) -> list[JobRow]:
    """Newest first. The tool is tested first, so that no other job's result is read."""
    is_tool = "json_extract(record, '$.tool') IN (SELECT value FROM json_each(?))"
    kind = "coalesce(json_extract(result, '$.result.conform.type'), json_extract(result, '$.result.type'))"
    is_type = f"{kind} IN (SELECT value FROM json_each(?))"
    condition = f"state = 'complete' AND CASE WHEN {is_tool} THEN {is_type} END ORDER BY rowid DESC"
    return _rows(condition, json.dumps(tools), json.dumps(result_types))


def updated_between(after: float, before: float) -> list[JobRow]:
    return _rows("updated > ? AND updated < ? ORDER BY updated", after, before)


def unfinished() -> list[JobRow]:
    return _rows("state = 'running'")


def count() -> int:
    return database.run("SELECT count(*) FROM jobs")[0][0]


def forget_oldest(kept: int) -> bool:
    """A few of the jobs before the newest `kept`, but none that a key can still repeat or that a reel points to."""
    with transaction() as db:
        old = """SELECT rowid FROM jobs
            WHERE rowid <= (SELECT rowid FROM jobs ORDER BY rowid DESC LIMIT 1 OFFSET ?) AND state != 'running'
            AND (idempotency_key IS NULL OR created < ?)
            AND job_id NOT IN (SELECT coalesce(json_extract(record, '$.job_id'), '') FROM reel_records) LIMIT 50"""
        rows = db.execute(old, (kept, time.time() - _KEY_SECONDS)).fetchall()
        db.executemany("DELETE FROM jobs WHERE rowid = ?", rows)
    return bool(rows)


def repeated(idempotency_key: str | None, fingerprint: str) -> str | None:
    """The job that this key started in the last day, if any."""
    if idempotency_key is None:
        return None
    with transaction() as db:
        query = f"SELECT job_id, fingerprint FROM jobs WHERE idempotency_key = ? AND created > ? AND {_visible()}"
        row = db.execute(query, (idempotency_key, time.time() - _KEY_SECONDS)).fetchone()
    if row and row[1] != fingerprint:
        message = f"The key started job {row[0]}, which had other arguments."
        raise HitpointError("idempotency_conflict", message, "/idempotency_key", "Use a new key.")
    return row[0] if row else None


def _rows(condition: str, *values: float | str) -> list[JobRow]:
    rows = database.run(f"SELECT record FROM jobs WHERE {_visible()} AND {condition}", *values)
    return [JobRow.model_validate_json(record) for (record,) in rows]


def _visible() -> str:
    if not caller().is_agent:
        return "1"
    shared = "1" if caller().sees_takes else "shared"
    return f"author != '{USER}' AND {shared} AND json_extract(record, '$.refused') IS NOT 1"
