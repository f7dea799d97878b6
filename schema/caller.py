"""Who is asking. The store reads it wherever it hands something out, so no tool can forget the sharing settings."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import HitpointError
from .paths import user_path
from .settings import Settings, load_settings
from .take import USER
from .text import one_line


@dataclass(frozen=True)
class Caller:
    """The defaults are the user, who sees everything."""

    name: str = USER
    sees_takes: bool = True
    sees_samples: bool = True
    reserve_bytes: int = 0
    """The free space that this caller's work must leave."""
    unread: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """Why each file could not be handed over, by the id that stands for it."""
    job_id: str | None = None
    given_settings: Settings | None = None
    checked: list[Any] = field(default_factory=list, compare=False, repr=False)
    """What this call's check has worked out for its job. The queue empties it if the job has to wait."""

    @property
    def settings(self) -> Settings:
        return self.given_settings or load_settings()

    @property
    def is_agent(self) -> bool:
        return self.name != USER

    @classmethod
    def agent(cls, name: str, settings: Settings, unread: Mapping[str, dict[str, Any]] | None = None) -> "Caller":
        if not settings.agent_access:
            raise HitpointError("agent_access_disabled", "Agent access is off.", hint=_ask_for("agent_access"))
        name = one_line(name)[:80] or "agent"
        name = f"{name} (agent)" if name.casefold() == USER else name
        reserve = round(settings.min_free_gb * 1e9)
        return cls(name, settings.share_takes, settings.share_samples, reserve, unread or {}, None, settings)

    def own_path(self, path: str | Path, id_key: str, field: str | None = None) -> Path:
        """A path from a request. `id_key` is the argument that an agent gives in its place."""
        if self.is_agent:
            hint = f"Hand the file's bytes over, and give its id as `{id_key}`."
            raise HitpointError("invalid_request", "The service opens no path that an agent names.", field, hint)
        return user_path(path)

    def require_takes(self, field: str) -> None:
        if not self.sees_takes:
            hint = f"Use takes that agents made. {_ask_for('share_takes')}"
            raise HitpointError("takes_not_shared", "The user's takes are not shared with agents.", field, hint)

    def require_samples(self, field: str | None) -> None:
        if not self.sees_samples:
            message = "The user's samples are not shared with agents."
            raise HitpointError("samples_not_shared", message, field, _ask_for("share_samples"))


_CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)


def caller() -> Caller:
    return _CALLER.get() or Caller()


@contextmanager
def acting_as(who: Caller) -> Iterator[None]:
    token = _CALLER.set(who)
    try:
        yield
    finally:
        _CALLER.reset(token)


def _ask_for(setting: str) -> str:
    return f"The user can set `{setting} = true` in settings.toml in Hitpoint's home folder."
