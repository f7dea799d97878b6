"""A job's deliveries, and their files. A folder may be used again, so a name alone never finds a file."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ..schema.base import Json
from ..schema.deliveries import (
    DeliveredFile,
    DeliveryList,
    DeliveryRecord,
    GetDelivery,
    ListDeliveries,
    ListedDelivery,
    OpenedDelivery,
)
from ..schema.errors import HitpointError
from ..schema.jobs import Job
from ..schema.text import quoted
from ..schema.validation import validate
from ..store import delivery_records, job_records
from ..store.delivery_records import Stored
from ..store.moves import rebased
from ..store.outputs.written import Written, describe, is_intact, plain_file


class Delivered:
    def __init__(self, stored: Stored) -> None:
        self.record = stored.record
        self.subfolder = stored.subfolder
        self.folder = Path(stored.record.folder)
        self._noted = stored.written

    @cached_property
    def is_gone(self) -> bool:
        if self._noted is None:
            return not _is_result_of(self.record.manifest, self.record.flow_run_id)
        return not is_intact(self.folder, Path(self.record.manifest).name, self._noted)

    @cached_property
    def result(self) -> Json:
        """With every cue. If its folder has moved with the home, so have its paths."""
        self.require_present()
        text = Path(self.record.manifest).read_text("utf-8")
        result = json.loads(text)
        written_to = result["folder"]
        return result if written_to == self.record.folder else json.loads(rebased(text, written_to, self.folder))

    @cached_property
    def written(self) -> Written:
        return self._found_by_result() if self._noted is None else self._noted

    @property
    def listed(self) -> ListedDelivery:
        return ListedDelivery(**dict(self.record), subfolder=self.subfolder, is_gone=self.is_gone)

    def require_present(self) -> None:
        if self.is_gone:
            raise _gone(self.folder)

    def has(self, name: str) -> bool:
        return not self.is_gone and is_intact(self.folder, name, self.written)

    def file(self, name: str) -> Path:
        """By its path in the folder."""
        self.require_present()
        if not self.has(name):
            message = f"{self.folder / name} was moved, deleted or changed."
            raise HitpointError("not_found", message, hint="Put it back, or render again.")
        return self.folder / name

    def file_at(self, path: str) -> Path:
        """By a path that its result gives."""
        return self.file(Path(path).relative_to(self.folder).as_posix())

    def _found_by_result(self) -> Written:
        """Where no list was kept, its files are those that its result names, unless they are younger than the job."""
        result = self.result
        named = [result["manifest"], *_paths(result["files"])]
        for audio in (result["track"], result.get("fold_down"), result.get("two_pop"), *_clips(result)):
            named += [audio["path"], audio["provenance"]] if audio else []
        paths = [path for path in map(Path, dict.fromkeys(named)) if path.is_relative_to(self.folder)]
        found = describe(self.folder, paths, with_digests=False)
        # In a folder that was copied back, every file is younger.
        ended_ns = self.record.created.timestamp() * 10**9
        was_copied = found[Path(self.record.manifest).name].changed_ns > ended_ns
        return {
            name: file if was_copied or file.changed_ns <= ended_ns else file._replace(size=-1)
            for name, file in found.items()
        }


def find_delivery(job_id: str, subfolder: str | None = None) -> Delivered:
    """Only a show heeds `subfolder`, and its first reel is the default."""
    deliveries = deliveries_of(job_id)
    if not deliveries:
        state = job_records.get(job_id).state
        hint = "It is still running." if state == "running" else "Name a complete render."
        raise HitpointError("not_found", "The job delivered no track.", "/job_id", hint)
    for delivery in deliveries:
        if subfolder is None or delivery.subfolder in (None, subfolder):
            return delivery
    raise HitpointError("not_found", f"The show delivered no reel {quoted(subfolder)}.")


def deliveries_of(job_id: str) -> list[Delivered]:
    """Raises `not_found` if neither the job nor any delivery of it is on record."""
    return list(map(Delivered, delivery_records.of_job(job_id) or _unrecorded(job_records.get(job_id))))


def _unrecorded(job: Job) -> list[Stored]:
    """A render whose delivery the store could not take still has its result."""
    if not job.result or job.result.get("type") != "cue_sheet":
        return []
    about = {key: job.result[key] for key in ("name", "folder", "manifest", "flow_run_id")}
    record = DeliveryRecord.model_validate(about | {"job_id": job.job_id, "author": job.author, "created": job.updated})
    return [Stored(record, None)]


def list_deliveries(request: ListDeliveries | Json) -> DeliveryList:
    asked = validate(ListDeliveries, request)
    rows = delivery_records.newest(asked.limit, asked.offset)
    return DeliveryList(deliveries=[Delivered(row).listed for row in rows], total=delivery_records.count())


def get_delivery(request: GetDelivery | Json) -> OpenedDelivery:
    asked = validate(GetDelivery, request)
    delivery = find_delivery(asked.job_id, asked.subfolder)
    written = {} if delivery.is_gone else delivery.written
    files = [
        DeliveredFile(name=name, bytes=file.size if delivery.has(name) else None) for name, file in written.items()
    ]
    return OpenedDelivery(**dict(delivery.listed), files=files)


def require_result_of(manifest: str, flow_run_id: str) -> None:
    if not _is_result_of(manifest, flow_run_id):
        raise _gone(Path(manifest).parent)


def _gone(folder: Path) -> HitpointError:
    message = f"The job's files are gone: {folder} no longer holds them."
    return HitpointError("not_found", message, hint="Put them back, or run the job again.")


def _is_result_of(manifest: str, flow_run_id: str) -> bool:
    """Whether the result file at this path is the one that this run wrote."""
    with suppress(OSError, ValueError, AttributeError):
        if plain_file(Path(manifest)):
            return json.loads(Path(manifest).read_bytes()).get("flow_run_id") == flow_run_id
    return False


def _clips(result: Json) -> list[Json | None]:
    return [cue["clip"] for cue in result["cues"]]


def _paths(files: Any) -> Iterator[str]:
    if isinstance(files, dict):
        for inner in files.values():
            yield from _paths(inner)
    elif files:
        yield files
