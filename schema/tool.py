"""How a tool is declared.

A declaration names code by its path in the package, like `sounds.generation:check_generate`, because a client reads the
declarations and must not load that code.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, Literal

from pydantic import BaseModel

from .base import Request
from .handover import FileField
from .jobs import JobRequest

SERVICE = "service"
"""The `handler` of a tool about the service itself: the method of its name in `service.handlers.Handlers`."""
REELS = "reels"
"""In `writes`: the stored reels and the sheets that the request names."""
EVERY_REEL = "every reel"
"""In `writes`: for a job whose request does not tell which."""
FOLDER = "folder"
"""In `writes`: the call's `out`, or the request's `destination`."""
SAMPLE_LIBRARY = "the sample library"


@dataclass(frozen=True)
class Tool:
    name: str
    request: type[Request]
    result: type[BaseModel]
    route: str | None
    """Under the agents' HTTP API. A tool with none is the user's alone."""
    about: str
    effect: Literal["reads", "adds", "sets", "ends"] = "reads"
    """`sets` gives the same state when it is repeated; `ends` stops or takes back work."""
    listed: bool = True
    """Whether it is in the MCP tool list."""
    files: tuple[FileField, ...] = ()
    also: type[BaseModel] | None = None
    """Another shape that its result may have."""
    handler: str | None = None
    """The function or flow that does the work. By default, the one of the tool's name in `hitpoint.flows`.

    Like `check`, it gets the arguments as they were sent, and `out` and `settings` if it has such parameters.
    """
    check: str | None = None
    """Raises what a job can refuse before it is queued."""
    plan: type[BaseModel] | None = None
    """What `check` returns for a dry run, which is then the answer, and needs no job."""
    label: tuple[str, ...] | str = ()
    """Names a job and its flow run: the first of these fields that the request has, or a function of the request."""
    title: str | None = None
    """The dashboard's word for this kind of job. By default, the tool's name."""
    abridge: Callable[[Any], BaseModel] | None = None
    """Shortens a flow's result for the job's record. The Python API gives it whole."""
    short: bool = False
    """A job that usually takes about a second. It never waits for room among long jobs, and they give way to it."""
    writes: tuple[str, ...] = (REELS, FOLDER)
    """Jobs that write the same thing run in order. Any other text names a thing of its own, for the waiting row."""
    aside: bool = False
    """A short job that the dashboard starts by itself. It waits for no other kind of job, and is in no list of jobs.

    While one is open, a call with the same label gets that one.
    """

    @property
    def is_job(self) -> bool:
        """A job answers `{job_id, state, result}`."""
        return issubclass(self.request, JobRequest)

    def label_of(self, request: Any) -> str:
        """Fields are read from a model or a dict, even one that will be refused."""
        if isinstance(self.label, str):
            return resolve(self.label)(request)
        fields = dict(request or {})
        value = next((fields[key] for key in self.label if fields.get(key)), "")
        return " + ".join(map(str, value)) if isinstance(value, list) else str(value)

    def load_handler(self) -> Callable[..., Any]:
        if self.handler == SERVICE:
            return resolve(f"service.handlers:Handlers.{self.name}")
        return resolve(self.handler or f"flows:{self.name}")


def resolve(path: str) -> Callable[..., Any]:
    return resolve_name(f"hitpoint.{path}")


def unlisted(*tools: Tool) -> tuple[Tool, ...]:
    """Left out of the MCP list, to keep it short. `tool_search` finds them."""
    return tuple(replace(tool, listed=False) for tool in tools)
