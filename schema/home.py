"""Where things are in the home folder."""

import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from platformdirs import user_data_path

from .errors import HitpointError
from .paths import user_path

_SERVED: set[Path] = set()


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def current(cls) -> "Home":
        root = os.environ.get("HITPOINT_HOME") or str(user_data_path("hitpoint", appauthor=False))
        return _home_at(root) if os.path.isabs(root) else cls(user_path(root).absolute())  # noqa: PTH117

    def mark_served(self) -> None:
        """If it is then moved or deleted, its service does not begin an empty one in its place."""
        _SERVED.add(self.root)

    def create(self) -> None:
        if self.root in _SERVED:
            return
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.service.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise self._unusable(error.strerror) from error

    def require_writable(self) -> None:
        """Creates the home, and refuses one in which no service could run."""
        self.create()
        if not all(os.access(folder, os.W_OK) for folder in (self.root, self.service)):
            raise self._unusable("it is read-only")

    def _unusable(self, reason: str | None) -> HitpointError:
        message = f"Cannot use {self.root} as the home folder: {reason}."
        return HitpointError("app_not_running", message, hint="Set HITPOINT_HOME to a writable folder.")

    @property
    def private(self) -> tuple[Path, ...]:
        """What an agent may not name as a file to read."""
        folders = self.take_audio, self.fingerprints, self.cache, self.handovers, self.prefect, self.service
        return *folders, self.database, self.sample_vectors, self.signing_key

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    @property
    def exports_note(self) -> Path:
        return self.root / "exports-in-home.json"

    @property
    def styles(self) -> Path:
        return self.root / "styles.toml"

    @property
    def database(self) -> Path:
        return self.root / "hitpoint.db"

    @property
    def sample_vectors(self) -> Path:
        return self.root / "sample-vectors.db"

    @cached_property
    def take_audio(self) -> Path:
        return self.root / "audio"

    @property
    def fingerprints(self) -> Path:
        """Of the movies that stored cuts refer to."""
        return self.root / "fingerprints"

    @cached_property
    def cache(self) -> Path:
        return self.root / "cache"

    @cached_property
    def cached_audio(self) -> Path:
        return self.cache / "audio"

    @cached_property
    def cached_passages(self) -> Path:
        return self.cache / "pcm"

    @property
    def cached_fingerprints(self) -> Path:
        return self.cache / "fingerprints"

    @cached_property
    def cache_records(self) -> Path:
        return self.cache / "records" / "cache.db"

    @property
    def handovers(self) -> Path:
        return self.root / "handed-over"

    @property
    def signing_key(self) -> Path:
        return self.root / "signing-key.pem"

    @property
    def prefect(self) -> Path:
        return self.root / "prefect"

    @property
    def service(self) -> Path:
        return self.root / "service"

    @property
    def connection(self) -> Path:
        return self.service / "connection.json"

    @property
    def user_token(self) -> Path:
        return self.service / "user-token"

    @property
    def agent_token(self) -> Path:
        return self.service / "agent-token"

    @property
    def service_lock(self) -> Path:
        """Held by the service for as long as it lives."""
        return self.service / "service.lock"

    @property
    def prefect_login(self) -> Path:
        return self.service / "prefect-login"

    @property
    def log(self) -> Path:
        return self.service / "service.log"


@lru_cache(8)
def _home_at(root: str) -> Home:
    """The home is asked for with every record and sound."""
    return Home(Path(root))


def setting_variables() -> dict[str, str]:
    """This process's `HITPOINT_*` variables, by setting name, in a form that another process can use."""
    prefix = "HITPOINT_"
    found = {name[len(prefix) :].lower(): text for name, text in os.environ.items() if name.startswith(prefix) and text}
    if "exports" in found:
        found["exports"] = str(user_path(found["exports"]).absolute())
    return found
