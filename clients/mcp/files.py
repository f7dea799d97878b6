"""Reads the files that an agent names, with the MCP client's own permissions, and hands them to the service."""

import hashlib
import os
import stat
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from ...schema import limits
from ...schema.errors import HitpointError
from ...schema.handover import FileField, Handover, Purpose
from ...schema.home import Home
from ...schema.paths import is_midi_name, user_path
from ...schema.text import one_line, quoted
from ..service import Json, Service
from .large_files import hand_over_large

_ABOUT_THE_FILE = {"invalid_request", "not_found", "unsupported_audio", "private_audio"}
_ABOUT_A_MOVIE = {*_ABOUT_THE_FILE, "quota_exceeded", "insufficient_storage"}
"""A sheet's picture may not be needed, so a lack of room for it does not refuse the call by itself."""
_paths: dict[str, str] = {}
"""What each document's id stands for, over all calls: a job's result may be read in a later one."""


class FileHandover:
    """Inside it, errors name the paths' fields and not the ids'."""

    def __init__(
        self, service: Service, fields: tuple[FileField, ...], deadline: float, tell: Callable[[str], None]
    ) -> None:
        self._service = service
        self._fields = fields
        self._deadline = deadline
        self._tell = tell
        self._ids: dict[tuple[str, str], str] = {}
        self.unread: Json = {}
        """The service reports these with the request's other faults, or skips their cues if it is told to."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, HitpointError) and self._ids:
            raise HitpointError.of([replace(fault, field=self._as_sent(fault.field)) for fault in error.faults])

    def with_ids(self, arguments: Json) -> Json:
        fields = [field for field in self._fields if field.needed(arguments)]
        arguments = deepcopy(arguments)
        for field in fields:
            for timeline in _holders(arguments, field.inside[:-1]) if field.path == "midi" else ():
                if is_midi_name(timeline.get("tempo")):
                    timeline["tempo"] = {"midi": timeline["tempo"]}
            for holder in _holders(arguments, field.inside)[: limits.CUES]:
                if isinstance(path := holder.get(field.path), str) and path and holder.get(field.id) is None:
                    holder[field.id] = self._id_of(holder.pop(field.path), field.purpose)
                    if field.inside == ("cues",) and not holder.get("name"):
                        holder["name"] = Path(path).stem[:200]
        return arguments

    def _as_sent(self, pointer: str | None) -> str | None:
        parent, _, key = (pointer or "").rpartition("/")
        return next((f"{parent}/{field.path}" for field in self._fields if field.id == key), pointer)

    def _id_of(self, path: str, purpose: Purpose) -> str:
        if (path, purpose) not in self._ids:
            request = Handover(purpose=purpose, name="file" + one_line(Path(path).suffix)[:9])
            try:
                asset_id = self._hand_over(user_path(path), request)
            except HitpointError as error:
                if error.code not in (_ABOUT_A_MOVIE if request.is_movie else _ABOUT_THE_FILE):
                    raise
                asset_id = f"unread-{hashlib.sha256(ascii((path, purpose)).encode()).hexdigest()[:16]}"
                self.unread[asset_id] = error.to_json()
            self._ids[path, purpose] = asset_id
            if purpose == "document":
                _paths[asset_id] = path
        return self._ids[path, purpose]

    def _hand_over(self, path: Path, request: Handover) -> str:
        if not path.is_absolute():
            raise HitpointError("invalid_request", f"{quoted(str(path))} is not an absolute path.", hint="Give one.")
        try:
            _refuse_private(path)
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise HitpointError("unsupported_audio", f"{path} is not a file.", hint="Name one file.")
            request.require_size(status.st_size, str(path))
            if status.st_size > limits.SMALL_FILE_BYTES:
                return hand_over_large(self._service, path, request.purpose, self._deadline, self._tell)
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                if self._service.has_file(digest, request.purpose):
                    return digest
                size = file.tell()
                file.seek(0)
                return self._service.hand_over(file, size, path.name, request.purpose)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise HitpointError("not_found", f"Cannot read {path}: {reason}.", hint="Check the path.") from error


def with_paths(answer: Json) -> Json:
    """A sheet in a job's result names its files as the agent did, so that it can be sent back or saved as it is."""
    for keys in (("result", "sheet"), ("result", "reels", "sheet")):
        for sheet in _holders(answer, keys):
            if sheet.get("picture_id") in _paths:
                sheet["picture"] = _paths[sheet.pop("picture_id")]
            for tempo in _holders(sheet, ("timeline", "tempo")):
                if tempo.get("midi_id") in _paths:
                    tempo["midi"] = _paths[tempo.pop("midi_id")]
    return answer


def _holders(value: Any, keys: tuple[str, ...]) -> list[Json]:
    items = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
    return [holder for item in items for holder in _holders(item.get(keys[0]), keys[1:])] if keys else items


def _refuse_private(path: Path) -> None:
    real = Path(os.path.realpath(path))
    if any(real.is_relative_to(os.path.realpath(folder)) for folder in Home.current().private):
        message = f"{path} is in Hitpoint's own data."
        hint = "Use a `take_id`, or a file from somewhere else."
        raise HitpointError("private_audio", message, hint=hint)
