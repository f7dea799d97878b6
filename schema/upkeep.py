"""The tools that keep the home within its sizes, and check it. They are the user's alone."""

from pydantic import Field

from .base import Record, Request
from .jobs import JobRequest
from .status import PrefectStatus
from .tool import SERVICE, Tool


class Prune(Request):
    everything: bool = Field(False, description="Remove every cached file.")
    """Remove every file of the cache, and not only those over `cache_gb`."""


class Verify(JobRequest):
    pass


class Usage(Record):
    count: int
    bytes: int


class CacheInfo(Record):
    folder: str
    files: Usage
    limit_bytes: int
    kinds: dict[str, Usage]
    records_bytes: int
    prefect: Usage | None
    """Flow runs, and the database's size. Null when the server is not Hitpoint's own."""
    prefect_limit_bytes: int
    jobs: int
    kept_fingerprints: Usage = Usage(count=0, bytes=0)
    """Of the movies that stored cuts refer to. They are not in the cache, and are never pruned."""


class Pruned(Record):
    before: CacheInfo
    after: CacheInfo


class DamagedTake(Record):
    take_id: str
    name: str
    files: list[str]


class Verified(Record):
    checked: int
    removed: list[str]
    takes: int
    damaged_takes: list[DamagedTake]
    damaged_fingerprints: list[str] = Field(default_factory=list)
    """Files that stored cuts refer to."""


UPKEEP_TOOLS = (
    Tool("cache_info", Request, CacheInfo, None, "The sizes of the cache and of Prefect's database.", handler=SERVICE),
    Tool(
        "prune_cache",
        Prune,
        Pruned,
        None,
        "Bring the cache, the runs and the jobs within their limits.",
        "sets",
        handler=SERVICE,
    ),
    Tool("verify_cache", Verify, Verified, None, "Remove damaged cached audio, and name damaged takes.", "sets"),
    Tool(
        "check_prefect",
        Request,
        PrefectStatus,
        None,
        "Ask the service's Prefect server whether it is well.",
        handler=SERVICE,
    ),
)
