"""What `studio_status` returns."""

from .base import Record


class ServiceStatus(Record):
    pid: int
    connection_file: str
    home: str
    log: str


class Address(Record):
    url: str


class PrefectStatus(Address):
    api_url: str
    login_file: str | None
    """Holds the UI's password. Null when the server is not Hitpoint's own."""


class Exports(Record):
    root: str


class Engine(Record):
    ready: bool


class Ai(Engine):
    enabled: bool


class Samples(Record):
    count: int
    by_category: dict[str, int]
    scanning: bool
    shared: bool


class Uploads(Record):
    """Files that agents handed over on this machine."""

    quota_bytes: int
    used_today_bytes: int


class Status(Record):
    version: str
    busy: bool
    jobs: list[str]
    """The job that is running, then those that wait."""
    engine: Engine
    ai: Ai
    samples: Samples
    default_source: str
    default_session_rate: int
    session_rates: list[int]
    takes: int
    takes_shared: bool
    exports: Exports
    uploads: Uploads
    limits: dict[str, int]
    service: ServiceStatus
    dashboard: Address
    prefect: PrefectStatus
