"""How a tool is declared."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from .base import Request
from .handover import FileField
from .jobs import JobRequest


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

    @property
    def is_job(self) -> bool:
        """A job answers `{job_id, state, result}`."""
        return issubclass(self.request, JobRequest)
