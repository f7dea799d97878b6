"""What Prefect knows of the jobs' flow runs."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import Any, Literal

import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client

from ..schema.dashboard import Run, TaskCount
from ..schema.errors import HitpointError
from ..schema.jobs import JobRow
from ..schema.status import PrefectStatus

Json = dict[str, Any]
_PAGE = 200


class Runs:
    """It reads plain JSON: the client's models cost a job that runs meanwhile too much of the interpreter."""

    def __init__(self, prefect: PrefectStatus) -> None:
        # The older UI shows "Page not found" in place of its login. Another's server may have only that one.
        self._ui_url = prefect.url.rstrip("/") + ("/v2" if prefect.login_file else "")

    def describe(self, jobs: list[JobRow]) -> list[Run]:
        job_ids = {job.flow_run_id: job.job_id for job in jobs if job.flow_run_id}
        if not job_ids:
            return []
        tasks: dict[str, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
        found = self._find("/task_runs/filter", list(job_ids))
        for task in sorted(found, key=lambda task: task["expected_start_time"] or ""):
            tasks[task["flow_run_id"]][task["name"].partition(":")[0]].append(task)
        return [
            Run(
                job_id=job_ids[run["id"]],
                state=run["state_name"] or "Pending",
                started=run["start_time"],
                seconds=run["estimated_run_time"],
                url=f"{self._ui_url}/runs/flow-run/{run['id']}",
                tasks=[_counted(name, runs) for name, runs in tasks[run["id"]].items()],
            )
            for run in self._find("/flow_runs/filter", list(job_ids))
        ]

    def is_cancelled(self, flow_run_id: str) -> bool:
        runs = self._find("/flow_runs/filter", [flow_run_id])
        return any(run["state_type"] in ("CANCELLING", "CANCELLED") for run in runs)

    def _find(
        self, route: Literal["/flow_runs/filter", "/task_runs/filter"], flow_run_ids: list[str]
    ) -> Iterator[Json]:
        for offset in count(0, _PAGE):
            query = {"flow_runs": {"id": {"any_": flow_run_ids}}, "sort": "ID_DESC", "offset": offset, "limit": _PAGE}
            with _answering():
                page = self._client.request("POST", route, json=query).json()
            yield from page
            if len(page) < _PAGE:
                return

    @cached_property
    def _client(self) -> SyncPrefectClient:
        return get_client(sync_client=True)


@contextmanager
def _answering() -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        raise HitpointError("connection_failed", f"Prefect did not answer: {error}.", hint="Try again.") from error


def _counted(name: str, runs: list[Json]) -> TaskCount:
    cached, computed = (sum(run["state_name"] == state for run in runs) for state in ("Cached", "Completed"))
    seconds = sum(run["total_run_time"] for run in runs)
    return TaskCount(
        task=name, cached=cached, computed=computed, unfinished=len(runs) - cached - computed, seconds=seconds
    )
