"""What all of Hitpoint's flows have in common."""

import json
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from pkgutil import resolve_name
from typing import Any, ParamSpec, TypeVar, cast

from prefect import Flow
from prefect.runtime import flow_run
from prefect.states import Cancelled
from prefect.task_runners import ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from ..dsp.blas import one_blas_thread
from ..dsp.mix import THREADS
from ..schema.text import one_line
from ..schema.tools import TOOLS
from ..store.audio import is_cache_loss
from ..store.disk_faults import naming_disk_faults
from ..store.progress import MONITOR, JobStopped
from ..store.working import working
from ..tasks.kinds import STORAGE

P = ParamSpec("P")
R = TypeVar("R")

_LARGEST_PARAMETER = 20_000
_MOST_PASSES = 3
"""Deleting a large cache takes a while, and can spoil two."""


@dataclass
class _Passes:
    results: dict[object, Any] = field(default_factory=dict)
    calls: Counter[object] = field(default_factory=Counter)
    has_subflows: bool = False


_PASSES: ContextVar[_Passes] = ContextVar("passes")


class _JobFlow(Flow[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if outer := _PASSES.get(None):
            outer.has_subflows = True
        result = super().__call__(*args, **kwargs)
        return result.unquote() if isinstance(result, quote) else result

    def __reduce__(self) -> tuple[Any, ...]:
        """A task takes its flow along to a Dask worker. By name, because what the flow refers to does not pickle."""
        return resolve_name, (f"{self.fn.__module__}:{self.fn.__name__}",)

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Prefect refuses a run whose parameters are large, and only shows them: the flow gets the real ones."""
        sizes = {name: len(json.dumps(value, default=repr, skipkeys=True)) for name, value in parameters.items()}
        large = {name: f"<{size:,} bytes>" for name, size in sizes.items() if size > _LARGEST_PARAMETER}
        return super().serialize_parameters(parameters | large)


def job_flow(
    run_name: Callable[[dict[str, Any]], str] | None = None, ending: Callable[[Any], Any] = quote
) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """The flow of the tool of the same name. It ends `Cancelled` when its job is stopped.

    It starts again if the cache is lost under it, so a step that stores something before the last use of the cache
    must be called through `once`.

    A run has the tool's label as its name, unless `run_name` makes one from the flow's parameters.
    `ending` gives Prefect the result, or a state that holds it. Unquoted, every cue would be searched for futures.
    """

    def decorate(function: Callable[P, R]) -> Flow[P, R]:
        tool = TOOLS[function.__name__]

        def name() -> str:
            parameters = flow_run.parameters
            text = run_name(parameters) if run_name else tool.label_of(parameters["request"])
            return one_line(text)[:80] or "Untitled"

        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            if monitor := MONITOR.get():
                monitor.on_flow_run(str(flow_run.id))
            try:
                # Here and not around the flow, which a deployment runs without calling it.
                with naming_disk_faults(), working(), one_blas_thread():
                    return cast(R, ending(_outlasting_the_cache(lambda: function(*args, **kwargs))))
            except JobStopped:
                if monitor:
                    monitor.halted.set()
                return cast(R, Cancelled(message="The job was stopped."))

        return _JobFlow(
            run,
            flow_run_name=name,
            task_runner=cast(Any, ThreadPoolTaskRunner(max_workers=THREADS)),
            validate_parameters=False,
            persist_result=False,
            result_storage=STORAGE,  # Or each run asks the server twice for its default.
        )

    return decorate


def once(step: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """For a step that stores something or draws a seed. If its flow starts again, it gives what it gave before."""
    passes = _PASSES.get()
    call = (step, passes.calls[step])
    passes.calls[step] += 1
    if call not in passes.results:
        passes.results[call] = step(*args, **kwargs)
    return passes.results[call]


def _outlasting_the_cache(work: Callable[[], R]) -> R:
    """A later pass makes what the cache has lost. A flow with subflows has one pass, since each of them has its own."""
    token = _PASSES.set(passes := _Passes())
    try:
        for _ in range(_MOST_PASSES - 1):
            try:
                return work()
            except Exception as error:
                if passes.has_subflows or not is_cache_loss(error):
                    raise
            passes.calls.clear()
        return work()
    finally:
        _PASSES.reset(token)
