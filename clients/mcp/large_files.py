"""Hands over a movie that is too large to be read for each call.

On the home's own disk the service gets a hard link, which takes no time and no space. From any other disk it gets a
copy, which goes on in the background, because a call may not last as long as the copy does.
"""

import hashlib
import json
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlencode

from ...schema.errors import HitpointError
from ...schema.handover import Offer, Purpose
from ...schema.home import Home
from ...schema.text import one_line
from ..service import Json, Service

_SAMPLES = 16
_SAMPLE_BYTES = 4096
_BLOCK_BYTES = 2**20
_TELL_S = 1.0


class _Uploads(Service):
    """The routes that only large files use."""

    def takes(self, offer: Offer) -> bool:
        """Whether the service now has the file, by its link. If not, it raises what it would refuse a copy for."""
        route = f"/files/offers?{self._query(offer.model_dump(exclude_none=True))}"
        return self._request("POST", route, headers=self._authorisation)["kept"]

    def send(self, offer: Offer, blocks: Any) -> str:
        route = f"/files?{self._query(offer.model_dump(exclude={'bytes', 'link'}))}"
        return self._request("POST", route, blocks, self._authorisation | {"Content-Length": offer.bytes})["asset_id"]

    def _query(self, fields: Json) -> str:
        return urlencode(fields | {"call": json.dumps(self._caller)}, errors="replace")


class _Copy:
    def __init__(self, service: _Uploads, path: Path, offer: Offer) -> None:
        self.done = Future[str]()
        self._path = path
        self._offer = offer
        self._sent = 0
        threading.Thread(target=self._run, args=(service,), daemon=True).start()

    @property
    def is_whole(self) -> bool:
        return self.done.done() and not self.done.exception()

    @property
    def progress(self) -> str:
        return f"{self._sent / 1e9:.1f} of {self._offer.bytes / 1e9:.1f} GB"

    def _run(self, service: _Uploads) -> None:
        try:
            with self._path.open("rb") as file:
                self.done.set_result(service.send(self._offer, self._blocks(file)))
        except Exception as error:
            self.done.set_exception(error)

    def _blocks(self, file: BinaryIO) -> Iterator[bytes]:
        """The last is held back if the file has changed, so that the service keeps nothing."""
        while left := self._offer.bytes - self._sent:
            try:
                block = file.read(min(left, _BLOCK_BYTES))
                changed = not block or (len(block) == left and _id_of(self._path, file) != self._offer.asset_id)
            except OSError as error:
                message = f"Cannot read {self._path}: {error.strerror}."
                raise HitpointError("not_found", message, hint="Check its drive.") from error
            if changed:
                message = f"{self._path} changed while it was read."
                raise HitpointError("unsupported_audio", message, hint="Wait until its export has finished.")
            self._sent += len(block)
            yield block


_copies: dict[tuple[str, Purpose], _Copy] = {}
_starting = threading.Lock()


def hand_over_large(
    service: Service, path: Path, purpose: Purpose, deadline: float, tell: Callable[[str], None]
) -> str:
    """The file's id. Raises `busy` if its copy is not whole at the `deadline`, a time of `time.monotonic`."""
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        offer = Offer(purpose=purpose, name=one_line(path.name), asset_id=_id_of(path, file), bytes=status.st_size)
    key = offer.asset_id, purpose
    uploads = _Uploads(**asdict(service))
    with _starting:
        if key not in _copies or _copies[key].is_whole:
            if service.has_file(*key) or _is_linked(uploads, path, status, offer):
                return offer.asset_id
            _copies[key] = _Copy(uploads, path, offer)
        copy = _copies[key]
    while not copy.done.done():
        if (left_s := deadline - time.monotonic()) <= 0:
            message = f"{path.name} is still being copied to the service ({copy.progress})."
            raise HitpointError("busy", message, hint="The copy goes on. Send the same call again.")
        tell(f"Copying {path.name} ({copy.progress})")
        wait([copy.done], min(left_s, _TELL_S))
    _copies.pop(key, None)
    return copy.done.result()


def _id_of(path: Path, file: BinaryIO) -> str:
    """It stands for the file as it is now: its place, size and time, and a little of each part of it."""
    status = os.fstat(file.fileno())
    digest = hashlib.sha256(ascii((os.path.realpath(path), path.name, status.st_size, status.st_mtime_ns)).encode())
    for sample in range(_SAMPLES):
        file.seek(max(0, status.st_size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
        digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def _is_linked(service: _Uploads, path: Path, opened: os.stat_result, offer: Offer) -> bool:
    """The link must be to the very file that this process has opened."""
    incoming = Home.current().handovers / "incoming"
    with suppress(OSError):
        incoming.mkdir(parents=True)
    with suppress(OSError), tempfile.TemporaryDirectory(dir=incoming) as folder:
        link = Path(folder, "link")
        os.link(os.path.realpath(path), link)
        if os.path.samestat(link.lstat(), opened):
            return service.takes(offer.model_copy(update={"link": link.parent.name}))
    return service.takes(offer)
