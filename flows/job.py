"""What all of Hitpoint's flows have in common."""

import json
from collections.abc import Callable
from contextlib import suppress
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
from ..store.audio import CacheDamaged
from ..store.disk_faults import naming_disk_faults
from ..store.progress import MONITOR, JobStopped
from ..store.working import working
from ..tasks.kinds import STORAGE

P = ParamSpec("P")
R = TypeVar("R")

_LARGEST_PARAMETER = 20_000


class _JobFlow(Flow[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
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
                    return cast(R, ending(function(*args, **kwargs)))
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


def again_if_the_cache_fails(function: Callable[P, R]) -> Callable[P, R]:
    """For a flow that leaves only takes behind when it fails. Its second pass makes what the cache has lost."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with suppress(CacheDamaged):
            return function(*args, **kwargs)
        return function(*args, **kwargs)

    return run
