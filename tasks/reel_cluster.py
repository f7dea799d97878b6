"""Has the reels of a show rendered on a Dask cluster. What cannot be rendered there is rendered here."""

import logging
import pickle
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from ..reels.deliveries import expect_delivery
from ..reels.parcels import Input, Parcel
from ..reels.side_by_side import wait_for_the_others
from ..reels.worker import Pipeline, ReelOrder, Rendered, Terms, lacking, render_on_worker
from ..schema.caller import caller
from ..schema.delivery import CueSheetResult, Notice
from ..schema.errors import HitpointError
from ..schema.take import Take
from ..sheets.plan import Plan
from ..sounds.cluster import Sender, as_they_end, check_workers, open_exchange
from ..store.outputs.folder import DeliveryFolder, open_delivery
from ..store.outputs.remote import adopt, listing_of
from ..store.progress import JobStopped, count_work, stop_if_asked
from .cluster import connected, literal

logger = logging.getLogger(__name__)

_render_reel = task(name="render-reel", cache_policy=NO_CACHE, persist_result=False)(render_on_worker)


class _Workers:
    def __init__(self, client: Any, terms: Terms) -> None:
        self._client = client
        self._terms = terms
        self._sender = Sender(terms.exchange)
        self._addresses = sorted(client.nthreads())
        self.turns = count()
        self.here = threading.Lock()
        """Held by a reel that is rendered on this machine."""

    def render(self, order: ReelOrder, turn: int) -> Rendered:
        """A reel goes to the worker that had it last time, unless another is free first, which may need more inputs."""
        address = self._addresses[turn % len(self._addresses)]
        inputs = order.parcel.inputs
        named = _render_reel.with_options(task_run_name=f"render-reel: {literal(order.parcel.plan.sheet.name)}")
        pickled = pickle.dumps(order)
        for wanted in (self._lacked_by(address, inputs), inputs):
            shared = {item.name: self._sender.send(item.source, item.name) for item in wanted}
            where = {"workers": [address], "allow_other_workers": True}
            future = self._client.submit(named, self._terms, pickled, shared, pure=False, **where)
            for _, rendered in as_they_end(self._client, {0: future}, lambda _: stop_if_asked()):
                if rendered:
                    return rendered
        raise HitpointError("cluster_unavailable", "A Dask worker has lost sight of the shared folder.")

    def _lacked_by(self, address: str, inputs: list[Input]) -> list[Input]:
        with suppress(OSError, KeyError):
            names = set(self._client.run(lacking, [item.name for item in inputs], workers=[address])[address])
            return [item for item in inputs if item.name in names]
        return inputs


_WORKERS: ContextVar[_Workers | Exception | None] = ContextVar("workers", default=None)


@contextmanager
def workers_for_reels() -> Iterator[bool]:
    """Whether the cluster can take reels. If so, those in the block must run `side_by_side`."""
    settings = caller().settings
    with ExitStack() as stack:
        try:
            exchange = stack.enter_context(open_exchange(settings.shared_folder))
            client = stack.enter_context(connected(str(settings.dask_scheduler)))
            terms = Terms(exchange)
            check_workers(client, terms.check)
            workers = _Workers(client, terms)
        except Exception as error:
            stack.close()
            workers = error
        stack.callback(_WORKERS.reset, _WORKERS.set(workers))
        yield isinstance(workers, _Workers)


def here_or_on_a_worker(
    pipeline: Pipeline, plan: Plan, takes: dict[str, Take], path: Path, *, dated: bool
) -> tuple[CueSheetResult, DeliveryFolder]:
    """The result, and its folder, which is published. A reel's own fault is found again here, and told in our paths."""

    def here(why: Exception | None = None) -> tuple[CueSheetResult, DeliveryFolder]:
        noted = replace(plan, notices=(*plan.notices, _rendered_here(why))) if why else plan
        return pipeline(noted, takes, open_delivery(path, dated=dated))

    if not isinstance(workers := _WORKERS.get(), _Workers):
        return here(workers)
    turn = next(workers.turns)
    wait_for_the_others()
    try:
        who = replace(caller(), given_settings=caller().settings, job_id=None)  # The job's records are kept here.
        rendered = workers.render(ReelOrder(pipeline, Parcel.of(plan, takes), who, path, listing_of(path)), turn)
    except JobStopped:
        raise
    except Exception as error:
        logger.warning("A reel could not be rendered on Dask", exc_info=error)
        with workers.here:
            return here(error)
    return _bring_home(plan, rendered, path)


def _bring_home(plan: Plan, rendered: Rendered, path: Path) -> tuple[CueSheetResult, DeliveryFolder]:
    for name, keys in rendered.work.items():
        for key, computed in keys.items():
            count_work(name, [key], computed=computed)
    with open_delivery(path, dated=False) as folder:
        adopt(rendered.files, folder)
        expect_delivery(plan, rendered.result, folder)
    shutil.rmtree(rendered.staging, ignore_errors=True)
    return rendered.result, folder


def _rendered_here(why: Exception) -> Notice:
    cause = why.message if isinstance(why, HitpointError) else f"{type(why).__name__}: {why}"
    return Notice(code="rendered_here", text=f"It was rendered on this machine, and not on Dask. {cause}")
