"""The tools of the dashboard's player. They are the user's alone."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from .base import NUMERIC, Name, Record, Request
from .handover import AssetId
from .jobs import JobRequest, JobRow
from .tool import Tool

PICTURE_KEY = r"^[0-9a-f]{32}$"


class GetPicture(Request):
    reel: Name | None = Field(None, description="A stored reel.")
    job_id: str | None = Field(None, max_length=64, description="Or a render.")
    folder: str | None = Field(None, max_length=4096, description="For a show, the name of one reel's subfolder.")
    path: str | None = Field(None, min_length=1, max_length=4096, description="Or a movie.")
    picture_id: AssetId | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(value is not None for value in (self.reel, self.job_id, self.path, self.picture_id)) != 1:
            raise ValueError("give one of `reel`, `job_id`, `path` and `picture_id`")
        return self


class KnownPicture(Record):
    picture_key: str
    name: str
    fps: str
    start_timecode: str | None
    """None for a movie with no timecode track, which starts with the track."""
    frames: int
    width: int
    height: int
    """Of the proxy, which is upright and has square pixels."""
    has_sound: bool
    """Whether it has a guide. A delivered movie has none, because its sound is the track."""
    notes: list[str]
    playable: bool
    """Whether its proxy is in the cache."""
    proxy_job: JobRow | None
    """If it is not playable, the last job that was to make its proxy."""


class FoundPicture(Record):
    picture: KnownPicture | None


class MakeProxy(JobRequest):
    picture_key: str = Field(pattern=PICTURE_KEY, description="From `get_picture`.")


class Proxy(Record):
    picture_key: str
    bytes: int


class GuideLevel(Request):
    level_db: Annotated[float, Field(ge=-40, le=6), NUMERIC] = -6
    muted: bool = False


PLAYER_TOOLS = (
    Tool("get_picture", GetPicture, FoundPicture, None, "The movie of a reel, of a delivery or at a path."),
    Tool(
        "make_proxy",
        MakeProxy,
        Proxy,
        None,
        "Make the small copy of a movie that the dashboard plays.",
        "sets",
        check="picture.proxies:check_proxy",
        label="picture.proxies:job_label",
        title="Proxy",
        writes=("the proxies",),
    ),
    Tool(
        "get_guide_level",
        Request,
        GuideLevel,
        None,
        "How loud the dashboard plays a movie's own sound.",
        handler="service.guide_level:get_guide_level",
    ),
    Tool(
        "set_guide_level",
        GuideLevel,
        GuideLevel,
        None,
        "Choose how loud the dashboard plays a movie's own sound.",
        "sets",
        handler="service.guide_level:set_guide_level",
    ),
)
