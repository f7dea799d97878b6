"""Settings: `settings.toml` in the home folder, overridden by `HITPOINT_*` variables."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .base import NUMERIC, Request, SampleRate
from .errors import HitpointError
from .exports_setting import followed
from .home import Home, setting_variables
from .output import SoundOutput
from .paths import user_path
from .validation import validate


def _scheduler_address(text: str) -> str:
    if not re.fullmatch(r"(tcp|tls)://\S+:\d+", text):
        raise ValueError("write it like tcp://host:8786, or with tls://")
    return text


class Settings(Request):
    exports: Path = Field(Path("exports"), description="Where deliveries go; a relative path starts at the home.")
    default_session_rate: SampleRate = Field(48000, description="Hz, where a request names no rate.")
    export_defaults: SoundOutput = Field(default_factory=lambda: SoundOutput.model_validate({}))
    idle_minutes: Annotated[float, Field(ge=0.01, le=10**6), NUMERIC] = Field(720, description="Idle time before exit.")
    cache_gb: Annotated[float, Field(ge=0, le=10**6), NUMERIC] = Field(10, description="Limit of the cached files.")
    prefect_mb: Annotated[float, Field(ge=2, le=10**6), NUMERIC] = Field(500, description="Limit of the run history.")
    jobs_kept: Annotated[int, Field(ge=50, le=10**9), NUMERIC] = Field(2000, description="How many job records stay.")
    agent_access: bool = Field(True, description="If false, every call of an agent is refused.")
    share_takes: bool = Field(True, description="Whether agents may see and use your takes, reels and styles.")
    share_samples: bool = Field(False, description="Whether agents may list your samples and place them by id.")
    min_free_gb: Annotated[float, Field(ge=0, le=10**9), NUMERIC] = Field(5, description="Agents must leave this free.")
    handover_gb_per_day: Annotated[float, Field(ge=0, le=10**6), NUMERIC] = Field(
        2, description="The most that agents may hand over as files in a day."
    )
    movie_gb_per_day: Annotated[float, Field(ge=0, le=10**6), NUMERIC] = Field(
        200, description="The same for movies, guide tracks and packs, which are counted apart."
    )
    requests_per_second: Annotated[int, Field(ge=1, le=10**6), NUMERIC] = Field(20, description="For the HTTP API.")
    ai_enabled: bool = Field(True, description="If false, new AI sounds are refused. Existing takes still play.")
    ai_model: str = Field("stabilityai/stable-audio-open-1.0", pattern=r"^[^\x00]+$", description="Hub name or folder.")
    ai_device: Literal["auto", "cpu", "cuda", "mps"] = Field("auto", description="auto tries cuda, mps, cpu.")
    ai_steps: Annotated[int, Field(ge=1, le=1000), NUMERIC] | None = Field(None, description="Denoising steps.")
    search_model: str = Field(
        "laion/clap-htsat-fused", pattern=r"^[^\x00]+$", description="For a search by sound: a hub name or a folder."
    )
    dask_scheduler: Annotated[str, AfterValidator(_scheduler_address)] | None = Field(None, description="Its address.")
    shared_folder: Path | None = Field(None, description="For Dask: an absolute path, the same on every machine.")

    @property
    def cache_bytes(self) -> int:
        return round(self.cache_gb * 1e9)

    @property
    def prefect_bytes(self) -> int:
        return round(self.prefect_mb * 1e6)

    @property
    def handover_bytes_per_day(self) -> int:
        return round(self.handover_gb_per_day * 1e9)

    @property
    def movie_bytes_per_day(self) -> int:
        """A user who lets agents hand over no files means movies too."""
        return round(self.movie_gb_per_day * 1e9) if self.handover_gb_per_day else 0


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
    exports = user_path(settings.exports, home.root)
    is_spelt_out = "exports" not in variables and user_path(settings.exports).is_absolute()
    folders = {
        "exports": followed(exports, home) if is_spelt_out else exports,
        "shared_folder": settings.shared_folder and user_path(settings.shared_folder),
    }
    return settings.model_copy(update=folders)
