"""Settings: `settings.toml` in the home folder, overridden by `HITPOINT_*` variables."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .base import NUMERIC, Request, SampleRate
from .errors import HitpointError
from .home import Home, setting_variables
from .output import SoundOutput
from .paths import user_path
from .validation import validate


def _scheduler_address(text: str) -> str:
    if not re.fullmatch(r"(tcp|tls)://\S+:\d+", text):
        raise ValueError("write it like tcp://host:8786, or with tls://")
    return text


class Settings(Request):
    exports: Path = Path("exports")
    default_session_rate: SampleRate = 48000
    export_defaults: SoundOutput = Field(default_factory=lambda: SoundOutput.model_validate({}))
    idle_minutes: Annotated[float, Field(ge=0.01, le=10**6), NUMERIC] = 30
    cache_gb: Annotated[float, Field(ge=0, le=10**6), NUMERIC] = 10
    prefect_mb: Annotated[float, Field(ge=2, le=10**6), NUMERIC] = 500
    jobs_kept: Annotated[int, Field(ge=50, le=10**9), NUMERIC] = 2000
    agent_access: bool = True
    share_takes: bool = True
    share_samples: bool = False
    min_free_gb: Annotated[float, Field(ge=0, le=10**9), NUMERIC] = 5
    handover_gb_per_day: Annotated[float, Field(ge=0, le=10**6), NUMERIC] = 2
    requests_per_second: Annotated[int, Field(ge=1, le=10**6), NUMERIC] = 20
    ai_enabled: bool = True
    ai_model: str = Field("stabilityai/stable-audio-open-1.0", pattern=r"^[^\x00]+$")
    ai_device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    ai_steps: Annotated[int, Field(ge=1, le=1000), NUMERIC] | None = None
    dask_scheduler: Annotated[str, AfterValidator(_scheduler_address)] | None = None
    shared_folder: Path | None = None

    @property
    def cache_bytes(self) -> int:
        return round(self.cache_gb * 1e9)

    @property
    def prefect_bytes(self) -> int:
        return round(self.prefect_mb * 1e6)

    @property
    def handover_bytes_per_day(self) -> int:
        return round(self.handover_gb_per_day * 1e9)


def load_settings(variables: Mapping[str, str] | None = None) -> Settings:
    """The settings under a caller's variables; by default, this process's own."""
    home = Home.current()
    home.create()
    variables = setting_variables() if variables is None else variables
    where = f"{home.settings} or a HITPOINT_* variable"
    try:
        written = tomllib.loads(home.settings.read_text("utf-8-sig")) if home.settings.exists() else {}
        settings = validate(Settings, written | {k: v for k, v in variables.items() if k in Settings.model_fields})
    except (OSError, ValueError) as error:
        raise HitpointError("invalid_settings", f"Cannot read {home.settings}: {error}.", hint="Mend it.") from error
    except HitpointError as error:
        raise HitpointError("invalid_settings", f"In {where}: {error.message}", error.field, error.hint) from error
    folders = {
        "exports": user_path(settings.exports, home.root),
        "shared_folder": settings.shared_folder and user_path(settings.shared_folder),
    }
    return settings.model_copy(update=folders)
