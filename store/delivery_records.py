"""The record of what jobs have delivered. It outlasts the jobs' own records, and is the user's alone."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from ..schema.deliveries import DeliveryRecord
from . import database
from .outputs.written import Written, WrittenFile


@dataclass(frozen=True)
class Stored:
    record: DeliveryRecord
    written: Written | None
    """None if no list was kept, as before the store's format 3."""

    @property
    def subfolder(self) -> str | None:
        """What tells the reels of a show apart."""
        return None if self.record.show is None else Path(self.record.folder).name


def add(record: DeliveryRecord, written: Written) -> None:
    """Its job must be on record. Jobs are listed in the order in which they were asked for."""
    database.run(
        "INSERT INTO deliveries (job_id, asked, record, written)"
        " SELECT job_id, created, ?, ? FROM jobs WHERE job_id = ?",
        record.model_dump_json(),
        zlib.compress(json.dumps(written).encode()),
        record.job_id,
    )


def of_job(job_id: str) -> list[Stored]:
    return _rows("WHERE job_id = ? ORDER BY id", job_id)


def newest(limit: int, offset: int) -> list[Stored]:
    """The reels of a show keep their order."""
    return _rows("ORDER BY asked DESC, id LIMIT ? OFFSET ?", limit, offset)


def count() -> int:
    return database.run("SELECT count(*) FROM deliveries")[0][0]


def _rows(clauses: str, *values: int | str) -> list[Stored]:
    rows = database.run(f"SELECT record, written FROM deliveries {clauses}", *values)
    return [
        Stored(DeliveryRecord.model_validate_json(record), written and _unpacked(written)) for record, written in rows
    ]


def _unpacked(written: bytes) -> Written:
    return {name: WrittenFile(*file) for name, file in json.loads(zlib.decompress(written)).items()}
