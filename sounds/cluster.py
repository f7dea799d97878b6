"""This machine's side of the work on Dask: the shared folder, checking the workers, and waiting for their work."""

import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.take import TakeAudio
from ..store.atomic import replacing
from ..store.audio import AudioStore, take_audio
from ..store.copying import copy_file
from .worker import Exchange, code_version

STAGE = "Making sounds on Dask"
_POLL_S = 0.05
_NO_WORKERS_S = 60
OR_LOCAL = "Or remove the setting `dask_scheduler`, to work on this machine."


@contextmanager
def open_exchange(shared: Path | None) -> Iterator[Exchange]:
    hint = "Set `shared_folder` to the absolute path of a folder that this machine and every worker can write to."
    if not shared or not shared.is_absolute():
        raise HitpointError("invalid_settings", "Dask needs a shared folder.", "/shared_folder", hint)
    exchange = Exchange(shared / f"hitpoint-{secrets.token_hex(6)}", code_version())
    notes = Home.current().service / "exchanges"
    _sweep(notes, shared)
    note = notes / exchange.folder.name
    try:
        with FileLock(note):
            try:
                exchange.folder.mkdir()
                exchange.sign.touch()
            except OSError as error:
                raise unavailable(f"Cannot write to the shared folder {shared}: {error.strerror}.", hint) from error
            yield exchange
    finally:
        _close(exchange, note)


def _sweep(notes: Path, shared: Path) -> None:
    """Removes what this home's killed jobs left in the shared folder. A living one holds the lock of that name."""
    Home.current().create()
    notes.mkdir(exist_ok=True)
    for folder in shared.glob("hitpoint-*"):
        if (note := notes / folder.name).exists():
            with suppress(Timeout):
                with FileLock(note, timeout=0):
                    pass
                _close(Exchange(folder, code_version()), note)


def _close(exchange: Exchange, note: Path) -> None:
    with suppress(OSError):
        exchange.sign.unlink()
    shutil.rmtree(exchange.folder, ignore_errors=True)
    note.unlink(missing_ok=True)


class Sender:
    """Puts files where the workers can read them, each once."""

    def __init__(self, exchange: Exchange) -> None:
        self._folder = exchange.folder
        self._share = exchange.folder.parent.resolve()
        self._locks: dict[str, threading.Lock] = {}

    def send(self, source: Path, name: str) -> Path:
        """Where the workers find it. `name` is a relative path that stands for its content."""
        if (real := source.resolve()).is_relative_to(self._share):
            return self._folder.parent / real.relative_to(self._share)
        copy = self._folder / "sent" / name
        with self._locks.setdefault(name, threading.Lock()):
            if not copy.exists():
                with replacing(copy, durable=False) as file:
                    copy_file(source, file)
        return copy


def check_workers(client: Any, check: Callable[[], None]) -> None:
    """`check` runs on each, and raises `HitpointError` on one that cannot do the work."""
    with _naming_the_cluster():
        answers = client.run(check, on_error="return")
    if not answers:
        raise unavailable("The Dask scheduler has no workers.", "Start one with `dask worker`.")
    for address, error in answers.items():
        if isinstance(error, HitpointError):
            raise HitpointError(error.code, f"{error.message} It is {address}.", hint=error.hint)
        if error and not isinstance(error, OSError):  # One that has just died is the scheduler's concern.
            message = f"The Dask worker {address} cannot run this version of Hitpoint: {error!r}."
            raise unavailable(message, "Install the same `hitpoint[dask]` there.")


def as_they_end(client: Any, futures: dict[int, Any], tell: Callable[[int], None]) -> Iterator[tuple[int, Any]]:
    """`tell` is called all the while, with the number that have ended."""
    total = len(futures)
    last_seen = time.monotonic()
    last_asked = time.monotonic()
    while futures:
        tell(total - len(futures))
        number = next((number for number, future in futures.items() if future.done()), None)
        if number is not None:
            with _naming_the_cluster():
                answer = futures.pop(number).result()
            yield number, answer
            continue
        time.sleep(_POLL_S)
        if (now := time.monotonic()) - last_asked > 1:
            with _naming_the_cluster():
                last_asked = now
                last_seen = now if client.nthreads() else last_seen
            if now - last_seen > _NO_WORKERS_S:
                raise unavailable(f"Dask has had no workers for {_NO_WORKERS_S} s.", "Start one, and run it again.")


def bring_home(audio: TakeAudio, shared: AudioStore) -> TakeAudio:
    for digest in {audio.mix, *audio.layers.values()}:
        take_audio().put(shared.load(digest))
    shutil.rmtree(shared.folder, ignore_errors=True)
    return audio


@contextmanager
def _naming_the_cluster() -> Iterator[None]:
    try:
        yield
    except HitpointError:
        raise
    except Exception as error:
        message = f"The work on Dask failed: {type(error).__name__}: {error}"
        raise unavailable(message, "Run it again: what was already made is kept.") from error


def unavailable(message: str, hint: str) -> HitpointError:
    return HitpointError("cluster_unavailable", message, hint=f"{hint} {OR_LOCAL}")
