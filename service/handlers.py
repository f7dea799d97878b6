"""What each tool of `schema/tools.py` does."""

import hashlib
import json
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from prefect.utilities.annotations import quote
from pydantic import BaseModel

from .. import flows
from ..schema import limits
from ..schema.adjust import Adjust
from ..schema.base import Request, SampleRate, choices
from ..schema.cue_sheet import CueSheet
from ..schema.delivery import CueSheetResult
from ..schema.errors import HitpointError, did_you_mean
from ..schema.exports import Export, Generate
from ..schema.home import Home
from ..schema.jobs import Job, JobId, JobRequest, JobWait
from ..schema.settings import Settings, load_settings
from ..schema.status import Address, Engine, Exports, ServiceStatus, Status
from ..schema.text import quoted
from ..schema.tools import TOOLS
from ..schema.validation import validate
from ..store import takes
from ..tasks.export import check_export
from ..tasks.generate import check_generate
from .jobs import JobQueue
from .prefect_server import PrefectServer


class Call(Request):
    """A tool call from the user's own command line."""

    arguments: dict[str, Any] = {}  # noqa: RUF012
    variables: dict[str, str] = {}  # noqa: RUF012
    """The caller's `HITPOINT_*` variables. Those of whoever started the service do not count."""
    out: Path | None = None
    detach: bool = False
    """Answer as soon as a job has started, whatever its `wait_s`."""

    @property
    def settings(self) -> Settings:
        return load_settings(self.variables)


class Handlers:
    """One method for each tool, of the same name."""

    def __init__(self, jobs: JobQueue, prefect: PrefectServer) -> None:
        self._jobs, self._prefect = jobs, prefect

    def call(self, tool: str, call: Call) -> BaseModel:
        if tool not in TOOLS:
            raise HitpointError("invalid_request", f"There is no tool {quoted(tool)}.", hint=did_you_mean(tool, TOOLS))
        return getattr(self, tool)(call)

    def studio_status(self, call: Call) -> Status:
        validate(Request, call.arguments)
        home, settings, prefect = Home.current(), call.settings, self._prefect.status()
        return Status(
            version=version("hitpoint"),
            busy=bool(self._jobs.open_ids),
            jobs=self._jobs.open_ids,
            engine=Engine(ready=True),
            default_source="synth",
            default_session_rate=settings.default_session_rate,
            session_rates=choices(SampleRate),
            takes=takes.count(),
            exports=Exports(root=str(settings.exports)),
            limits={
                "cues": limits.CUES,
                "new_sounds": limits.NEW_SOUNDS,
                "track_seconds": limits.TRACK_SECONDS,
                "upload_bytes": limits.AUDIO_FILE_BYTES,
                "wait_s": limits.WAIT_SECONDS,
            },
            service=ServiceStatus(
                pid=os.getpid(), connection_file=str(home.connection), home=str(home.root), log=str(home.log)
            ),
            dashboard=Address(url=prefect.url),
            prefect=prefect,
        )

    def list_styles(self, call: Call) -> BaseModel:
        validate(Request, call.arguments)
        return flows.list_styles()

    def preview_direction(self, call: Call) -> BaseModel:
        return flows.preview_direction(call.arguments)

    def list_takes(self, call: Call) -> BaseModel:
        return flows.list_takes(call.arguments)

    def get_take(self, call: Call) -> BaseModel:
        return flows.get_take(call.arguments)

    def open_take(self, call: Call) -> BaseModel:
        return flows.open_take(call.arguments)

    def mark_take(self, call: Call) -> BaseModel:
        return flows.mark_take(call.arguments)

    def generate_impact(self, call: Call) -> Job:
        job = call.arguments, call.out, call.settings
        check_generate(*job)
        request = validate(Generate, call.arguments)
        return self._start("generate_impact", request, call, lambda: flows.generate_impact(*job))

    def export_take(self, call: Call) -> Job:
        job = call.arguments, call.out, call.settings
        check_export(*job)
        return self._start("export_take", validate(Export, call.arguments), call, lambda: flows.export_take(*job))

    def adjust_take(self, call: Call) -> Job:
        plan, request = flows.plan_adjustment(call.arguments), validate(Adjust, call.arguments)
        if request.dry_run:
            return Job(job_id="", state="complete", result=plan.model_dump(mode="json"))
        return self._start("adjust_take", request, call, lambda: flows.adjust_take(call.arguments))

    def render_cue_sheet(self, call: Call) -> Job:
        settings = call.settings
        plan = flows.plan_cue_sheet(call.arguments, call.out, settings)
        sheet = validate(CueSheet, call.arguments)
        if sheet.dry_run:
            return Job(job_id="", state="complete", result=plan.model_dump(mode="json"))

        def work() -> BaseModel:
            result = flows.render_cue_sheet(cast(Any, quote(call.arguments)), call.out, settings)
            return result.abridged() if isinstance(result, CueSheetResult) else result

        return self._start("render_cue_sheet", sheet, call, work)

    def get_job(self, call: Call) -> Job:
        return self._jobs.wait(validate(JobId, call.arguments).job_id, 0)

    def wait_for_job(self, call: Call) -> Job:
        request = validate(JobWait, call.arguments)
        return self._jobs.wait(request.job_id, request.wait_s)

    def cancel_job(self, call: Call) -> Job:
        return self._jobs.cancel(validate(JobId, call.arguments).job_id)

    def _start(self, tool: str, request: JobRequest, call: Call, work: Callable[[], BaseModel]) -> Job:
        asked = [tool, request.model_dump(mode="json", exclude={"wait_s"}, exclude_unset=True), str(call.out)]
        fingerprint = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()
        job_id = self._jobs.submit(tool, work, request.idempotency_key, fingerprint)
        return self._jobs.wait(job_id, 0 if call.detach else request.wait_s)
