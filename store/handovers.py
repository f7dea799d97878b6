"""Files that agents handed over, kept under their ids until they have gone unused for a while."""

import hashlib
import os
import re
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..schema import limits
from ..schema.base import Request
from ..schema.caller import caller
from ..schema.errors import HitpointError, did_you_mean
from ..schema.handover import HandedOver, Handover, Offer, Purpose
from ..schema.home import Home
from ..schema.own_file import OwnFile
from ..schema.text import file_stem, quoted
from . import state, user_files
from .handover_quota import count, require_allowance, used_today
from .room import require_room

_KEPT_DAYS = {"cue": 7, "reference": 1, "document": 7, "incoming": 1}
_PINNED_MOVIE_DAYS = 30
_ROOM_CHECK_BYTES = 2**26
_VERSION_FILE = ".linked version 1"
"""Beside a hard link. No file that is handed over has such a name."""


def receive(
    request: Handover, chunks: Iterable[bytes], declared_bytes: int, quota_bytes: int, asset_id: str | None = None
) -> HandedOver:
    """Keep a file if it is fit for its purpose. What was read counts toward the day's quota even if it is not."""
    admit(request, declared_bytes, quota_bytes)
    digest = hashlib.sha256()
    with _incoming(request) as path:
        with path.open("wb") as file, closing(_counted(request, chunks, quota_bytes)) as counted:
            for chunk in counted:
                file.write(chunk)
                if not asset_id:
                    digest.update(chunk)
        return _keep(path, request.purpose, asset_id or digest.hexdigest())


def admit(request: Handover, size: int, quota_bytes: int) -> None:
    """Refuses a file by its size alone."""
    sweep()
    require_allowance(request, size, quota_bytes - used_today(movies=request.is_movie))
    require_room(_folder("incoming"), size)


def take_link(offer: Offer, quota_bytes: int) -> HandedOver:
    """Keeps the hard link that the MCP server made. It takes no space, so only a quota of 0 refuses it."""
    assert offer.link
    sweep()
    offer.require_size(offer.bytes)
    require_allowance(offer, 1, quota_bytes)
    with _incoming(offer) as path:
        (_folder("incoming") / offer.link / "link").rename(path)
        path.with_name(_VERSION_FILE).write_text(_version(path))
        return _keep(path, offer.purpose, offer.asset_id)


def find(asset_id: str, purpose: Purpose) -> OwnFile:
    """Finding a file counts as using it."""
    if error := caller().unread.get(asset_id):
        raise HitpointError.from_json(error)
    if re.fullmatch("[0-9a-f]{64}", asset_id):
        version = _folder(purpose) / asset_id / _VERSION_FILE
        for path in set(version.parent.glob("*")) - {version}:
            if version.exists() and version.read_text() != _version(path):
                message = f"{path.name} has been written over since it was handed over."
                raise HitpointError("not_found", message, hint="Name it again by its path.")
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


def pin_in(db: sqlite3.Connection, asset_id: str) -> None:
    state.add_in(db, f"pinned {asset_id}", "yes")


def place_of(asset_id: str, name: str) -> Path:
    """For a cue's sound that comes in a pack."""
    return Home.current().handovers / "cue" / asset_id / name


def sweep() -> None:
    for purpose, days in _KEPT_DAYS.items():
        for folder in _folder(purpose).iterdir():
            with suppress(OSError):
                unused_days = (time.time() - folder.stat().st_mtime) / 86_400
                if unused_days > days and not _is_held(folder, unused_days):
                    shutil.rmtree(folder)


def _is_held(folder: Path, unused_days: float) -> bool:
    """By a reel. Each of its cuts may be a large movie, so those are not held for ever unless they take no space."""
    if not state.get(f"pinned {folder.name}"):
        return False
    movies = (path for path in folder.iterdir() if folder.parent.name != "cue" or Handover(name=path.name).is_movie)
    statuses = (path.stat() for path in movies)
    takes_space = any(status.st_size > limits.SMALL_FILE_BYTES and status.st_nlink == 1 for status in statuses)
    return unused_days <= _PINNED_MOVIE_DAYS or not takes_space


@contextmanager
def _incoming(request: Handover) -> Iterator[Path]:
    """Where a file is until it is kept: alone in a folder, under a safe form of its name."""
    given = Path(request.name.replace("\\", "/"))
    name = file_stem(given.stem) + (given.suffix if re.fullmatch(r"\.\w{1,8}", given.suffix) else "")
    with tempfile.TemporaryDirectory(dir=_folder("incoming")) as scratch:
        Path(scratch, "file").mkdir()
        yield Path(scratch, "file", name)


def _counted(request: Handover, chunks: Iterable[bytes], quota_bytes: int) -> Generator[bytes]:
    """The disk is checked again as they come, because their size may not have been declared."""
    size = 0
    checked = 0
    left_bytes = quota_bytes - used_today(movies=request.is_movie)
    try:
        for chunk in chunks:
            size += len(chunk)
            require_allowance(request, size, left_bytes)
            if size - checked >= _ROOM_CHECK_BYTES:
                require_room(_folder("incoming"), len(chunk))
                checked = size
            yield chunk
    finally:
        count(request, size)


def _keep(path: Path, purpose: Purpose, asset_id: str) -> HandedOver:
    size = path.stat().st_size
    if purpose != "document":
        with OwnFile(path, private=True).discreetly():
            user_files.seconds(path, limits.REFERENCE_SECONDS if purpose == "reference" else limits.AUDIO_FILE_SECONDS)
            user_files.decode(path)
    with suppress(OSError):  # It is here already.
        path.parent.rename(_folder(purpose) / asset_id)
    return HandedOver(asset_id=asset_id, source_id=asset_id, name=find(asset_id, purpose).path.name, bytes=size)


def _version(path: Path) -> str:
    """A hard link changes with the user's file, if a program writes over that in place."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _folder(purpose: str) -> Path:
    folder = Home.current().handovers / purpose
    folder.mkdir(parents=True, exist_ok=True)
    return folder
