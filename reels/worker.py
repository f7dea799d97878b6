"""What renders a reel on a Dask worker. All that it reads and writes of the job is in the shared folder.

A worker's home is a folder in Dask's own scratch space. It holds only copies and a cache, and lasts as the worker does.
"""

import os
import pickle
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..dsp.blas import one_blas_thread
from ..schema.caller import Caller, acting_as
from ..schema.delivery import CueSheetResult
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.take import Take
from ..sheets.plan import Plan
from ..sounds.worker import Exchange
from ..store import cache_files
from ..store.atomic import replacing
from ..store.code_version import code_version
from ..store.copying import copy_file
from ..store.outputs.folder import DeliveryFolder
from ..store.outputs.remote import Files, Listing, RemoteFolder
from ..store.progress import MONITOR, JobStopped, Monitor
from ..store.working import working
from .parcels import Input, Parcel, with_copies

Opening = AbstractContextManager[DeliveryFolder]
Pipeline = Callable[[Plan, dict[str, Take], Opening], tuple[CueSheetResult, Any]]
"""From a plan, its takes and the way to open its folder, to the result and that folder."""

PIPELINE_VERSION = code_version("hitpoint.flows.cue_sheet")
PROCESS = secrets.token_hex(8)
_HOME = "hitpoint"


@dataclass(frozen=True)
class Terms:
    """What a worker must agree with before it is given a reel."""

    exchange: Exchange
    pipeline_version: str = PIPELINE_VERSION
    coordinator: str = PROCESS

    def check(self) -> None:
        self.exchange.check()
        if self.pipeline_version != PIPELINE_VERSION:
            raise HitpointError("cluster_unavailable", "A Dask worker runs another version of the code.")
        if self.coordinator == PROCESS:  # It could have no home of its own.
            raise HitpointError("cluster_unavailable", "A Dask worker runs inside this process.")


@dataclass(frozen=True)
class ReelOrder:
    pipeline: Pipeline
    parcel: Parcel
    who: Caller
    path: Path
    """Of the delivery, on the coordinator."""
    listing: Listing


@dataclass(frozen=True)
class Rendered:
    result: CueSheetResult
    staging: Path
    files: Files
    work: dict[str, dict[str, bool]]


class _Withdrawn(threading.Event):
    """Dask cannot end a task that has started. It only marks it, as when the coordinator is killed."""

    def __init__(self, exchange: Exchange, worker: Any) -> None:
        super().__init__()
        self._sign = exchange.sign
        self._task = worker.state.tasks[worker.get_current_task()]

    def is_set(self) -> bool:
        return self._task.state == "cancelled" or not self._sign.exists()


def lacking(names: list[str], dask_worker: Any) -> list[str]:
    return [name for name in names if not Path(dask_worker.local_directory, _HOME, name).exists()]


def render_on_worker(terms: Terms, pickled_order: bytes, shared: dict[str, Path]) -> Rendered | None:
    """`shared` has the inputs that are in the shared folder, by name. None if it needs others, or the job has ended.

    The order comes through Dask as the call itself does. It stays packed until this code is known to be the same.
    """
    from distributed import get_worker

    terms.check()
    os.environ["HITPOINT_HOME"] = str(Path(get_worker().local_directory, _HOME).absolute())
    one_blas_thread()  # Never undone: the worker's other threads may be in the middle of a reel.
    order: ReelOrder = pickle.loads(pickled_order)
    monitor = Monitor(stop=_Withdrawn(terms.exchange, get_worker()))
    token = MONITOR.set(monitor)
    try:
        with suppress(JobStopped), acting_as(order.who), working():
            if all(_fetch(item, shared.get(item.name)) for item in order.parcel.inputs):
                return Rendered(*_render(order, terms.exchange), monitor.work)
        return None
    finally:
        MONITOR.reset(token)
        if not terms.exchange.sign.exists():
            shutil.rmtree(terms.exchange.folder, ignore_errors=True)
        _prune(order.who.settings.cache_bytes)


def _fetch(item: Input, shared: Path | None) -> bool:
    own = Home.current().root / item.name
    with suppress(HitpointError):
        if item.is_at(own):
            return True
    if not shared:
        return False
    with replacing(own, durable=False) as file:
        copy_file(shared, file)
    if not item.is_at(own):
        raise HitpointError("cluster_unavailable", f"{item.source} changed on its way to the worker.")
    return True


def _render(order: ReelOrder, exchange: Exchange) -> tuple[CueSheetResult, Path, Files]:
    root = Home.current().root
    parcel = order.parcel
    plan = with_copies(parcel.plan, {item.source: root / item.name for item in parcel.inputs if item.measure})
    try:
        result, folder = order.pipeline(plan, parcel.takes, _staged(order, exchange))
    except HitpointError as error:
        if error.code == "damaged_audio":
            _forget_takes(parcel)
        raise
    if any(cue.code == "damaged_audio" for cue in result.failed):  # A cue is not skipped for a fault of the copy.
        _forget_takes(parcel)
        raise HitpointError("damaged_audio", "The worker's copy of a take is damaged.")
    return result, folder.staging, folder.files


def _forget_takes(parcel: Parcel) -> None:
    for item in parcel.inputs:
        if not item.measure:
            (Home.current().root / item.name).unlink(missing_ok=True)


@contextmanager
def _staged(order: ReelOrder, exchange: Exchange) -> Iterator[RemoteFolder]:
    """Each attempt has a folder of its own, because a worker that was given up for lost may still be writing."""
    staging = Path(tempfile.mkdtemp(dir=exchange.folder))
    folder = RemoteFolder(order.path, staging, order.listing)
    try:
        with closing(folder.spool):
            yield folder
            folder.spool.finish()
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise


def _prune(limit_bytes: int) -> None:
    with suppress(BlockingIOError):
        list(cache_files.remove(cache_files.surplus(limit_bytes, cache_files.files_in(Home.current().take_audio))))
