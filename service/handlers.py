"""Runs a call as its tool's declaration says, and is the handler of the tools about the service itself."""

import hashlib
import inspect
import json
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from prefect.utilities.annotations import quote
from pydantic import BaseModel

from ..schema.base import Request
from ..schema.caller import Caller, acting_as, caller
from ..schema.dashboard import ListRuns, RunList
from ..schema.errors import HitpointError, did_you_mean
from ..schema.home import setting_variables
from ..schema.jobs import Job, JobId, JobList, JobRequest, JobWait, ListJobs
from ..schema.runs import JobDescription, Origin, Rerun
from ..schema.settings import Settings, load_settings
from ..schema.status import PrefectStatus, Status
from ..schema.text import one_line, quoted
from ..schema.tool import SERVICE, Tool, resolve
from ..schema.tools import TOOLS
from ..schema.upkeep import CacheInfo, Prune, Pruned
from ..schema.validation import validate
from ..store import job_records
from ..store.progress import MONITOR, JobStopped
from . import upkeep
from .causes import with_places
from .claims import claims_of
from .jobs import JobQueue, NewJob, explain
from .prefect_server import PrefectServer
from .refusals import is_worth_a_row
from .reruns import arguments_again, holds_sheet, stored_reels
from .runs import Runs
from .status import describe_status

logger = logging.getLogger(__name__)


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
    origin: Origin | None = None
    """The files that the arguments were read from."""

    @property
    def own_origin(self) -> Origin:
        """The service opens no path that an agent names."""
        return self.origin if self.origin and self.agent is None else Origin()

    def kept(self) -> dict[str, Any]:
        """What a job's record needs, for it to run again."""
        return {name: getattr(self, name) for name in Call.model_fields} | {"origin": self.own_origin.model_dump()}

    @cached_property
    def settings(self) -> Settings:
        """The variables that the service was started with bind agents, and not the user's later commands."""
        return load_settings(self.variables if self.agent is None else setting_variables() | self.variables)

    def acting(self) -> AbstractContextManager[None]:
        if self.agent is None:
            return acting_as(Caller(given_settings=self.settings))
        return acting_as(Caller.agent(self.agent, self.settings, self.unread))

    def run(self, function: Callable[..., Any], arguments: Any) -> Any:
        """It also gets `out`, `settings` and `variables`, if it has such parameters."""
        parameters = inspect.signature(function).parameters
        names = ("out", "settings", "variables")
        return function(arguments, **{name: getattr(self, name) for name in names if name in parameters})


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
                if tool.effect != "reads":
                    MONITOR.set(None)  # A change is carried through, even if its client has gone.
                if tool.handler == SERVICE:
                    return tool.load_handler()(self, validate(tool.request, call.arguments), call)
                if tool.request is Request:
                    validate(Request, call.arguments)
                    return tool.load_handler()()
                return call.run(tool.load_handler(), call.arguments)
        except JobStopped:
            raise
        except Exception as error:
            raise explain(error) from None

    def studio_status(self, request: Request, call: Call) -> Status:
        return describe_status(call.settings, self.jobs.open_jobs, self._prefect.status(), self._dashboard_url)

    def cache_info(self, request: Request, call: Call) -> CacheInfo:
        return upkeep.describe(call.settings, self._prefect.history)

    def prune_cache(self, request: Prune, call: Call) -> Pruned:
        return upkeep.prune(call.settings, self._prefect.history, everything=request.everything)

    def check_prefect(self, request: Request, call: Call) -> PrefectStatus:
        self._prefect.wait_until_ready()
        return self._prefect.status()

    def get_job(self, request: JobId, call: Call) -> Job:
        return self.jobs.wait(request.job_id, 0)

    def wait_for_job(self, request: JobWait, call: Call) -> Job:
        return self.jobs.wait(request.job_id, request.wait_s)

    def cancel_job(self, request: JobId, call: Call) -> Job:
        return self.jobs.cancel(request.job_id)

    def list_jobs(self, request: ListJobs, call: Call) -> JobList:
        found = self.jobs.newest(request.limit + 1, request.before)
        return JobList(jobs=found[: request.limit], more=len(found) > request.limit)

    def list_runs(self, request: ListRuns, call: Call) -> RunList:
        return RunList(runs=self._runs.describe(job_records.among(request.job_ids)))

    def describe_job(self, request: JobId, call: Call) -> JobDescription:
        job = self.jobs.wait(request.job_id, 0)
        first = Call.model_validate(job_records.call_of(job))
        return JobDescription(
            **dict(self.jobs.details(job)),
            files=list(dict.fromkeys(file.path for file in first.own_origin.files)),
            reels=stored_reels(first.arguments),
            has_sheet=holds_sheet(first.arguments),
        )

    def rerun_job(self, request: Rerun, call: Call) -> BaseModel:
        """As whoever started it, so that an agent's arguments never get the user's rights."""
        job = job_records.get(request.job_id)
        first = Call.model_validate(job_records.call_of(job))
        arguments = arguments_again(first.arguments, [] if request.as_it_was else first.own_origin.files)
        try:
            return self.call(str(job.tool), first.model_copy(update={"arguments": arguments, "detach": call.detach}))
        except HitpointError as error:
            raise with_places(error, str(job.tool), arguments) from None

    def _start(self, tool: Tool, call: Call) -> Job:
        arguments = call.arguments
        asked = [tool.name, {key: value for key, value in arguments.items() if key != "wait_s"}, str(call.out)]
        fingerprint = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()
        try:
            with self.jobs.right_of_way.taken() if tool.short else nullcontext():
                plan = _checked(tool, call, fingerprint)
            request = validate(tool.request, arguments)
        except HitpointError as error:
            self._note_refusal(tool, call, error)
            raise
        assert isinstance(request, JobRequest)
        if tool.plan and plan and getattr(request, "dry_run", False):
            return Job(job_id="", state="complete", result=plan.model_dump(mode="json"))

        def work() -> BaseModel:
            result = call.run(tool.load_handler(), quote(arguments))
            return tool.abridge(result) if tool.abridge else result

        label = one_line(tool.label_of(request))[:80]
        claims = claims_of(tool, arguments, call.out, call.settings.exports)
        new = NewJob(tool.name, label, work, request.idempotency_key, fingerprint, call.kept(), claims)
        job_id = self.jobs.submit(new)
        return self.jobs.wait(job_id, 0 if call.detach else request.wait_s)

    def _note_refusal(self, tool: Tool, call: Call, error: HitpointError) -> None:
        """The caller gets the refusal whether or not it can be recorded."""
        try:
            if not tool.aside and is_worth_a_row(call.arguments, error):
                self.jobs.refuse(tool.name, one_line(_refused_label(tool, call.arguments))[:80], call.kept(), error)
        except Exception:
            logger.exception("A refusal of %s could not be recorded", tool.name)


def _checked(tool: Tool, call: Call, fingerprint: str) -> Any:
    try:
        return call.run(resolve(tool.check), call.arguments) if tool.check else None
    except HitpointError as error:
        # A retry gets its job even if the request could not start one now.
        if error.code == "invalid_request" or not _is_retry(call.arguments, fingerprint):
            raise
        return None


def _refused_label(tool: Tool, arguments: dict[str, Any]) -> str:
    if not isinstance(tool.label, str):
        return tool.label_of(arguments)
    with suppress(HitpointError):
        return tool.label_of(validate(tool.request, arguments))
    return str(arguments.get("reel") or "")


def _tool(name: str) -> Tool:
    tools = {name: tool for name, tool in TOOLS.items() if tool.route or not caller().is_agent}
    if name not in tools:
        raise HitpointError("invalid_request", f"There is no tool {quoted(name)}.", hint=did_you_mean(name, tools))
    return tools[name]


def _is_retry(arguments: dict[str, Any], fingerprint: str) -> bool:
    key = arguments.get("idempotency_key")
    return isinstance(key, str) and job_records.repeated(key, fingerprint) is not None
