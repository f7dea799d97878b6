"""Files that agents handed over, kept under their SHA-256 until they have gone unused for a while."""

import hashlib
import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path

from ..schema import limits
from ..schema.base import Request
from ..schema.caller import caller
from ..schema.errors import HitpointError, did_you_mean
from ..schema.handover import HandedOver, Handover, Purpose
from ..schema.home import Home
from ..schema.own_file import OwnFile
from ..schema.text import file_stem, quoted
from . import state, user_files
from .room import require_room

_KEPT_DAYS = {"cue": 7, "reference": 1, "document": 7, "incoming": 1}
_counting = threading.Lock()


def receive(request: Handover, chunks: Iterable[bytes], declared_bytes: int, quota_bytes: int) -> HandedOver:
    """Keep a file if it is fit for its purpose. What was read counts toward the day's quota even if it is not."""
    sweep()
    _require_allowance(declared_bytes, quota_bytes - used_today())
    require_room(_folder("incoming"), declared_bytes)
    given = Path(request.name.replace("\\", "/"))
    name = file_stem(given.stem) + (given.suffix if re.fullmatch(r"\.\w{1,8}", given.suffix) else "")
    with tempfile.TemporaryDirectory(dir=_folder("incoming")) as scratch:
        file = OwnFile(Path(scratch, "file", name), private=True)
        file.path.parent.mkdir()
        digest, size = _write(file.path, chunks, quota_bytes)
        if request.purpose != "document":
            _check(file, request.purpose, digest)
        with suppress(OSError):  # It is here already.
            file.path.parent.rename(_folder(request.purpose) / digest)
    return HandedOver(asset_id=digest, source_id=digest, name=find(digest, request.purpose).path.name, bytes=size)


def find(asset_id: str, purpose: Purpose) -> OwnFile:
    """Finding a file counts as using it."""
    if error := caller().unread.get(asset_id):
        raise HitpointError.from_json(error)
    if re.fullmatch("[0-9a-f]{64}", asset_id):
        for path in (_folder(purpose) / asset_id).glob("*"):
            os.utime(path.parent)
            return OwnFile(path, private=True)
    known = did_you_mean(asset_id, os.listdir(_folder(purpose)), most=3, cutoff=0.9)  # noqa: PTH208
    hint = f"Hand the file over again: one that goes unused is removed. {known}"
    raise HitpointError("not_found", f"No {purpose} file has the id {quoted(asset_id)}.", hint=hint)


def document(request: Request, path_key: str, id_key: str) -> Path:
    return named_file(request, path_key, id_key, "document").path


def named_file(request: Request, path_key: str, id_key: str, purpose: Purpose) -> OwnFile:
    """The file that a request names, by its path or by the id that it was handed over under."""
    path = getattr(request, path_key)
    asset_id = getattr(request, id_key)
    if (path is None) == (asset_id is None):
        raise HitpointError(
            "invalid_request", f"Give one of `{path_key}` and `{id_key}`.", f"/{path_key}", "Name one file."
        )
    if path is not None:
        return OwnFile(caller().own_path(path, id_key, f"/{path_key}").absolute())
    try:
        return find(asset_id, purpose)
    except HitpointError as error:
        raise HitpointError(error.code, error.message, f"/{id_key}", error.hint) from None


def pin(asset_id: str) -> None:
    """A reel may need the file at any time, if only after an undo."""
    state.put(f"pinned {asset_id}", "yes")


def used_today() -> int:
    day, _, size = (state.get("handed_over") or "").partition(" ")
    return int(size) if day == str(date.today()) else 0


def sweep() -> None:
    for purpose, days in _KEPT_DAYS.items():
        for folder in _folder(purpose).iterdir():
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > days * 86_400 and not state.get(f"pinned {folder.name}"):
                    shutil.rmtree(folder)


def _write(path: Path, chunks: Iterable[bytes], quota_bytes: int) -> tuple[str, int]:
    digest = hashlib.sha256()
    size = 0
    allowance = quota_bytes - used_today()
    try:
        with path.open("wb") as file:
            for chunk in chunks:
                size += len(chunk)
                _require_allowance(size, allowance)
                file.write(chunk)
                digest.update(chunk)
    finally:
        with _counting:
            state.put("handed_over", f"{date.today()} {used_today() + size}")
    return digest.hexdigest(), size


def _require_allowance(size: int, allowance: int) -> None:
    if size > limits.AUDIO_FILE_BYTES:
        message = f"The file is over {limits.AUDIO_FILE_BYTES // 10**6} MB."
        raise HitpointError("unsupported_audio", message, hint="Hand over only the part that is needed.")
    if size > allowance:
        message = f"The day's quota for files handed over has {max(allowance, 0) / 1e6:.1f} MB left."
        raise HitpointError("quota_exceeded", message, hint="It resets at midnight. Nothing left this machine.")


def _check(file: OwnFile, purpose: Purpose, digest: str) -> None:
    with file.discreetly():
        user_files.seconds(file.path, limits.REFERENCE_SECONDS if purpose == "reference" else limits.AUDIO_FILE_SECONDS)
        user_files.decode(file.path, digest)


def _folder(purpose: str) -> Path:
    folder = Home.current().handovers / purpose
    folder.mkdir(parents=True, exist_ok=True)
    return folder
