"""What each tool of `schema/tools.py` does. One that is not named here is the function of its name in `flows`."""

import hashlib
import json
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from prefect.utilities.annotations import quote
from pydantic import BaseModel

from .. import flows
from ..reels import prechecks
from ..schema.base import Request
from ..schema.caller import Caller, acting_as, caller
from ..schema.conform import Conform
from ..schema.dashboard import ListRuns, RunList
from ..schema.delivery import CueSheetResult
from ..schema.errors import HitpointError, did_you_mean
from ..schema.home import setting_variables
from ..schema.jobs import Job, JobId, JobList, JobRequest, JobWait, ListJobs
from ..schema.samples import AddFolder
from ..schema.settings import Settings, load_settings
from ..schema.status import PrefectStatus, Status
from ..schema.text import one_line, quoted
from ..schema.tools import TOOLS, Tool
from ..schema.upkeep import CacheInfo, Prune, Pruned
from ..schema.validation import validate
from ..sheets.requests import sheet_name
from ..sounds.export_plan import check_export
from ..sounds.generation import check_generate
from ..sounds.rebuild import check_reconstruct
from ..sounds.samples.folders import require_folder
from ..store import jobs as records
from ..store.handovers import document
from . import upkeep
from .jobs import JobQueue, Order, explain
from .prefect_server import PrefectServer
from .runs import Runs
from .status import describe_status

_Check = Callable[[Any, Path | None, Settings], Any]
_LABELS = ("reel", "name", "direction", "style", "moves", "take_id", "path", "audio_path")
# Before a job is queued, its check finds what can be refused at once. For a dry run it gives the answer.
_CHECKS: dict[str, _Check] = {
    "generate_impact": check_generate,
    "export_take": check_export,
    "reconstruct_from_audio": check_reconstruct,
    "adjust_take": lambda arguments, out, settings: flows.plan_adjustment(arguments),
    "render_cue_sheet": prechecks.render_cue_sheet,
    "render_show": prechecks.render_show,
    "conform_cue_sheet": prechecks.conform_cue_sheet,
    "render_preview": prechecks.render_preview,
    "render_and_measure": prechecks.render_and_measure,
    "compare_to_reference": prechecks.compare_to_reference,
    "verify_outcome": prechecks.verify_outcome,
    "match_levels": prechecks.match_levels,
    "propose_variations": prechecks.propose_variations,
    "add_samples": lambda arguments, out, settings: require_folder(Path(validate(AddFolder, arguments).path)),
    "verify_cache": lambda arguments, out, settings: None,
    "rescan_samples": lambda arguments, out, settings: None,
}


class Call(Request):
    arguments: dict[str, Any] = {}  # noqa: RUF012
    variables: dict[str, str] = {}  # noqa: RUF012
    """The caller's `HITPOINT_*` variables."""
    out: Path | None = None
    detach: bool = False
    """Answer as soon as a job has started, whatever its `wait_s`."""
    agent: str | None = None
    """The name of the agent that this call is for."""
    unread: dict[str, dict[str, Any]] = {}  # noqa: RUF012

    @cached_property
    def settings(self) -> Settings:
        """The variables that the service was started with bind agents, and not the user's later commands."""
        return load_settings(self.variables if self.agent is None else setting_variables() | self.variables)

    def acting(self) -> AbstractContextManager[None]:
        if self.agent is None:
            return acting_as(Caller(given_settings=self.settings))
        return acting_as(Caller.agent(self.agent, self.settings, self.unread))


class Handlers:
    def __init__(self, jobs: JobQueue, prefect: PrefectServer, runs: Runs, dashboard_url: str) -> None:
        self.jobs = jobs
        self._prefect = prefect
        self._runs = runs
        self._dashboard_url = dashboard_url

    def call(self, name: str, call: Call) -> BaseModel:
        try:
            with call.acting():
                tool = _tool(name)
                if tool.is_job:
                    return self._start(tool, call)
                if own := getattr(self, f"_{name}", None):
                    return own(validate(tool.request, call.arguments), call)
                if tool.request is Request:
                    validate(Request, call.arguments)
                    return getattr(flows, name)()
                return getattr(flows, name)(call.arguments)
        except Exception as error:
            raise explain(error) from None

    def _studio_status(self, request: Request, call: Call) -> Status:
        return describe_status(call.settings, self.jobs.open_jobs, self._prefect.status(), self._dashboard_url)

    def _cache_info(self, request: Request, call: Call) -> CacheInfo:
        return upkeep.describe(call.settings, self._prefect.history)

    def _prune_cache(self, request: Prune, call: Call) -> Pruned:
        return upkeep.prune(call.settings, self._prefect.history, everything=request.everything)

    def _check_prefect(self, request: Request, call: Call) -> PrefectStatus:
        self._prefect.wait_until_ready()
        return self._prefect.status()

    def _get_job(self, request: JobId, call: Call) -> Job:
        return self.jobs.wait(request.job_id, 0)

    def _wait_for_job(self, request: JobWait, call: Call) -> Job:
        return self.jobs.wait(request.job_id, request.wait_s)

    def _cancel_job(self, request: JobId, call: Call) -> Job:
        return self.jobs.cancel(request.job_id)

    def _list_jobs(self, request: ListJobs, call: Call) -> JobList:
        return JobList(jobs=self.jobs.newest(request.limit))

    def _list_runs(self, request: ListRuns, call: Call) -> RunList:
        return RunList(runs=self._runs.describe(records.among(request.job_ids)))

    def _rerun_job(self, request: JobId, call: Call) -> BaseModel:
        """As whoever started it, so that an agent's arguments never get the user's rights."""
        job = records.get(request.job_id)
        first = records.call_of(job)
        first["arguments"].pop("idempotency_key", None)
        return self.call(str(job.tool), Call.model_validate(first | {"detach": call.detach}))

    def _start(self, tool: Tool, call: Call) -> Job:
        arguments = call.arguments
        settings = call.settings
        asked = [tool.name, {key: value for key, value in arguments.items() if key != "wait_s"}, str(call.out)]
        fingerprint = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()
        try:
            plan = _CHECKS[tool.name](arguments, call.out, settings)
        except HitpointError as error:
            # A retry gets its job even if the request could not start one now.
            if error.code == "invalid_request" or not _is_retry(arguments, fingerprint):
                raise
            plan = None
        request = validate(tool.request, arguments)
        assert isinstance(request, JobRequest)
        if plan and getattr(request, "dry_run", False):
            return Job(job_id="", state="complete", result=plan.model_dump(mode="json"))

        def work() -> BaseModel:
            flow = getattr(flows, tool.name)
            files = {"out": call.out, "settings": settings} if "out" in flow.parameters.properties else {}
            result = flow(quote(arguments), **files)
            return result.abridged() if isinstance(result, CueSheetResult) else result

        kept = {name: getattr(call, name) for name in Call.model_fields}
        job_id = self.jobs.submit(Order(tool.name, _label(request), work, request.idempotency_key, fingerprint, kept))
        return self.jobs.wait(job_id, 0 if call.detach else request.wait_s)


def _tool(name: str) -> Tool:
    tools = {name: tool for name, tool in TOOLS.items() if tool.route or not caller().is_agent}
    if name not in tools:
        raise HitpointError("invalid_request", f"There is no tool {quoted(name)}.", hint=did_you_mean(name, tools))
    return tools[name]


def _is_retry(arguments: dict[str, Any], fingerprint: str) -> bool:
    key = arguments.get("idempotency_key")
    return isinstance(key, str) and records.repeated(key, fingerprint) is not None


def _label(request: Request) -> str:
    if isinstance(request, Conform):
        cut = "a new cut"
        with suppress(HitpointError):  # A retry's cut may be gone.
            cut = document(request, "new_cut", "new_cut_id").stem
        return one_line(f"{(request.reel or sheet_name(request.sheet or {}))[:48]} to {cut}")[:80]
    value = next(filter(None, (getattr(request, key, None) for key in _LABELS)), "")
    return one_line(" + ".join(value) if isinstance(value, list) else value)[:80]
