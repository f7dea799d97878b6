"""The two kinds of task: a `step` always runs, and a `cached` task runs once for each distinct input."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from itertools import count
from typing import Any, ParamSpec, Protocol, TypeVar, cast
from uuid import UUID

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.exceptions import CancelledRun
from prefect.filesystems import WritableFileSystem
from prefect.states import Cancelled, Completed
from prefect.utilities.annotations import quote

from ..dsp.mix import THREADS
from ..schema.base import Record
from ..schema.caller import caller
from ..schema.text import one_line
from ..store import cache
from ..store.code_version import code_version
from ..store.progress import JobStopped, count_work, report, stop_if_asked
from ..store.working import making

P = ParamSpec("P")
R = TypeVar("R")

# A task run costs some 17 ms between client and server, so many inputs share a few runs.
_MOST_SINGLE_RUNS = 24
_FEW = 4
_BATCHES = 2 * THREADS
_STOP_CHECK_S = 0.1


class Cacheable(Protocol):
    """An order for a cached task: what to make, and what to call it."""

    @property
    def content(self) -> Any:
        """Everything that the result depends on, as JSON."""

    @property
    def label(self) -> str: ...


class Outcome(Record):
    def still_holds(self) -> bool:
        """False if something that this record names is gone, so that the work must be done again."""
        return True


In = TypeVar("In", bound=Cacheable)
Out = TypeVar("Out", bound=Outcome)
_OUTCOMES: dict[str, type[Outcome]] = {}
_ONLY_RECALLING = ContextVar("only_recalling", default=False)


class NotCached(Exception):
    def __init__(self, labels: set[str]) -> None:
        super().__init__(labels)
        self.labels = labels


@contextmanager
def only_recalling() -> Iterator[None]:
    """In the block, a cached task needs no flow and makes nothing. It raises `NotCached` for what the cache lacks."""
    token = _ONLY_RECALLING.set(True)
    try:
        yield
    finally:
        _ONLY_RECALLING.reset(token)


class _CacheStorage(WritableFileSystem):
    """Prefect's result storage, over diskcache. A read that raises is a cache miss."""

    def read_path(self, path: str, _sync: bool = True) -> bytes:  # pyright: ignore[reportIncompatibleMethodOverride]
        content = cache.read(path) or b""
        record = json.loads(content)
        outcome = _OUTCOMES[path.partition(".")[0]]
        # The record names its own serializer, and one of Prefect's is pickle.
        if record["metadata"]["serializer"]["type"] != "json":
            raise KeyError(path)
        if not all(outcome.model_validate(item).still_holds() for item in json.loads(record["result"])):
            raise KeyError(path)
        return content

    def write_path(self, path: str, content: bytes, _sync: bool = True) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        cache.write(path, content)


STORAGE = _CacheStorage()
STORAGE._block_document_id = UUID(int=0)  # Prefect takes only saved blocks, and has no public way to say that one is.


def step(stage: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        name = _name(function)
        run: Any = task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)(
            _stoppable(function)
        )

        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            report(stage)
            # Unquoted, every cue would be searched for futures.
            try:
                result = run(*map(quote, args), **{key: quote(value) for key, value in kwargs.items()})
            except CancelledRun:
                raise JobStopped from None
            if isinstance(result, State):  # Prefect hands a task's `Cancelled` on as its value.
                raise JobStopped
            return result

        return call

    return decorate


def cached(
    stage: str, outcome: type[Out], on_cluster: Callable[[dict[str, Any]], Iterable[tuple[str, Out]]] | None = None
) -> Callable[[Callable[[In], Out]], Callable[[Sequence[In]], list[Out]]]:
    """Turn a function of one order into a function of many, which runs them side by side as cached Prefect tasks.

    The key covers the order's content, and the function's module with all that it imports.

    With a Dask scheduler in the settings, `on_cluster` first gets the orders that the cache lacks, by key, and answers
    those that it can.
    """

    def decorate(function: Callable[[In], Out]) -> Callable[[Sequence[In]], list[Out]]:
        name = _name(function)
        _OUTCOMES[name] = outcome
        key_of = partial(cache.key, name, module=function.__module__)
        code_version(function.__module__)  # Now, while the files on the disk are those that were imported.

        def known(key: str) -> Out | None:
            try:
                found = outcome.model_validate_json(cache.read(key) or b"")
                return found if found.still_holds() else None
            except ValueError:
                return None

        def remember(key: str, result: Out) -> Out:
            cache.write(key, result.model_dump_json().encode())
            count_work(name, [key], computed=True)
            return result

        def recall(key: str, order: In) -> Out:
            """Each order is remembered by itself too, so one new order does not undo the rest of its batch."""
            with making(key):
                return known(key) or remember(key, function(order))

        def recall_all(keys: list[str], orders: Sequence[In]) -> list[Out]:
            found = {key: result for key in set(keys) if (result := known(key))}
            if missing := {order.label for key, order in zip(keys, orders, strict=True) if key not in found}:
                raise NotCached(missing)
            return [found[key] for key in keys]

        def run_name(parameters: dict[str, Any]) -> str:
            first, *others = parameters["batch"].values()
            return f"{name}: {one_line(first.label)[:60]}" + (f" and {len(others)} more" if others else "")

        @task(
            name=name,
            task_run_name=cast(Any, run_name),
            cache_key_fn=lambda _, parameters: key_of(["batch", *parameters["batch"]]),
            persist_result=True,
            result_storage=STORAGE,
            result_serializer="json",
        )
        @_stoppable
        def run(batch: dict[str, In], tick: Callable[[], None]) -> list[dict[str, Any]]:
            results = []
            for key, order in batch.items():
                tick()
                results.append(recall(key, order).model_dump(mode="json"))
            return results

        @task(name=name, task_run_name=cast(Any, run_name), cache_policy=NO_CACHE, persist_result=False)
        def show_as_cached(batch: dict[str, In]) -> Any:
            """One run that stands for many orders found in the cache, where a run for each would cost seconds."""
            return Completed(name="Cached", message=f"{len(batch)} results were found in the cache.")

        @wraps(function)
        def call(orders: Sequence[In]) -> list[Out]:
            keys = [key_of(order.content) for order in orders]
            if _ONLY_RECALLING.get():
                return recall_all(keys, orders)
            distinct = dict(reversed(list(zip(keys, orders, strict=True))))
            hits = {key: found for key in distinct if (found := known(key))} if len(distinct) > _FEW else {}
            rest = {key: order for key, order in distinct.items() if key not in hits}
            if on_cluster and rest and caller().settings.dask_scheduler:
                for key, result in on_cluster({key: order for key, order in rest.items() if not known(key)}):
                    remember(key, result)
            batches = _batches(rest)
            started = count()

            def tick() -> None:
                report(stage, next(started), len(rest))

            futures = [run.submit(quote(batch), tick) for batch in batches]  # pyright: ignore[reportArgumentType, reportCallIssue]
            if hits:
                show_as_cached(quote({key: distinct[key] for key in hits}))  # pyright: ignore[reportArgumentType, reportCallIssue]
            _await(futures)
            results = dict(hits)
            for batch, future in zip(batches, futures, strict=True):
                results.update(zip(batch, map(outcome.model_validate, future.result()), strict=True))
            count_work(name, distinct, computed=False)
            return [results[key] for key in keys]

        return call

    return decorate


def _await(futures: Sequence[Any]) -> None:
    """Prefect's own `wait` times out by raising in this thread, which can strike while it holds a lock."""
    ended = threading.Semaphore(0)
    for future in futures:
        future.add_done_callback(lambda _: ended.release())
    for _ in futures:
        while not ended.acquire(timeout=_STOP_CHECK_S):
            stop_if_asked()
    stop_if_asked()


def _stoppable(function: Callable[P, R]) -> Callable[P, R]:
    """A task that is asked to stop ends `Cancelled`, and not `Failed`."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except JobStopped:
            return cast(R, Cancelled(message="The job was stopped."))

    return run


def _name(function: Callable[..., Any]) -> str:
    return function.__name__.strip("_").replace("_", "-")


def _batches(orders: dict[str, In]) -> list[dict[str, In]]:
    items = list(reversed(orders.items()))
    runs = len(items) if len(items) <= _MOST_SINGLE_RUNS else _BATCHES
    return [dict(items[first::runs]) for first in range(runs)]
