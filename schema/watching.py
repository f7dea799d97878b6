"""A watched folder, and the turnovers that arrive in it."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Name, Quoting, Record, Request
from .cue_sheet import TrackNames
from .jobs import JobRequest
from .rebalance import ConformShowResult
from .show import MOST_REELS
from .tool import Tool, unlisted

WATCH_FORMAT = 1
READ_WHOLE_BYTES = 1 << 22
TurnoverState = Literal["waiting", "delivered", "review", "held", "failed", "skipped", "superseded", "withdrawn"]
_Path = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
_Seconds = Annotated[float, Field(ge=0.1, le=86_400), NUMERIC]


class FoundFile(Record):
    path: str
    """In the watched folder, with forward slashes."""
    bytes: int
    mtime_ns: int
    sample: str
    """A digest of a small file, or of parts of a large one. Empty if it could not be read."""
    ends_blank: bool = False
    """It ends in zeros, as a file does whose room was set aside before it was written."""
    ends_mid_line: bool = False
    """It is an EDL that ends inside a line and on a whole block, as a copy does that broke off."""

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    def has_bytes_of(self, other: "FoundFile") -> bool:
        is_known_whole = self.bytes <= READ_WHOLE_BYTES
        return (self.bytes, self.sample) == (other.bytes, other.sample) and (
            is_known_whole or self.mtime_ns == other.mtime_ns
        )


class NewCut(Record):
    """The files of one reel's new cut."""

    list_file: FoundFile | None = None
    movie: FoundFile | None = None
    others: list[FoundFile] = []  # noqa: RUF012
    """The same in other formats. They are not read."""
    reel: str | None = None
    """The reel that it was found to be for."""
    is_same: bool = False
    """It brings that reel nothing new."""
    is_same_edit: bool = False
    """That reel has this edit already, though perhaps not its movie or its list."""
    ignore_tracks: list[str] = []  # noqa: RUF012
    """Those of the watch's that this cut or the reel's present one has."""

    @property
    def files(self) -> list[FoundFile]:
        return [file for file in (self.list_file, self.movie, *self.others) if file]

    @property
    def name(self) -> str:
        return self.files[0].stem


class ReelTurnover(Record):
    """What a turnover did to one reel."""

    reel: str
    cut_id: str
    conform: str
    """How many cues moved, and so on, in words."""
    notes: list[str] = []  # noqa: RUF012
    to_review: list[str] = []  # noqa: RUF012
    delivery: str | None = None
    """Its folder."""
    delivery_job: str | None = None
    sent: str | None = None
    """What the delivery holds, in words."""
    movie: str | None = None
    """The reference movie."""


class TurnoverRecord(Record):
    format_version: int = WATCH_FORMAT
    turnover_id: str
    watch_id: str
    number: int
    arrived: datetime
    cuts: list[NewCut]
    state: TurnoverState = "waiting"
    reason: str = ""
    hint: str = ""
    confirmed: bool = False
    """The user has said that it is the new cut, whatever it looks like."""
    awaits_reel: bool = False
    """It is held for shots that another reel may give or take, and so it joins that reel's turnover."""
    conformed: bool = False
    reels: list[ReelTurnover] = []  # noqa: RUF012
    folder: str | None = None
    report: str | None = None
    job_ids: list[str] = []  # noqa: RUF012
    endings: int = 0
    """How often it has come to rest. A review and the delivery after it are two."""

    @property
    def name(self) -> str:
        return ", ".join(cut.name for cut in self.cuts)

    @property
    def files(self) -> list[FoundFile]:
        return [file for cut in self.cuts for file in cut.files]

    @property
    def recut_reels(self) -> set[str | None]:
        """Those to which it brings another edit."""
        return {cut.reel for cut in self.cuts if not cut.is_same_edit}


class WatchAbout(Record):
    format_version: int = WATCH_FORMAT
    watch_id: str
    name: str
    folder: str
    out: str
    reels: list[str]
    settle_s: float
    patience_s: float
    ignore_tracks: dict[str, list[str]] = {}  # noqa: RUF012
    started: datetime
    ended: bool = False


class Watch(WatchAbout):
    found: list[FoundFile]
    """What the folder held when the watch began."""
    deliveries: dict[str, str]
    """The folder of each reel's last delivery at that time."""
    variables: dict[str, str]
    """The `HITPOINT_*` variables of whoever began it."""


class Lookout(Record):
    """What the service saw when it last looked."""

    arriving: list[str] = []  # noqa: RUF012
    trouble: str | None = None


class WatchView(Lookout, WatchAbout):
    left_alone: int
    """How many cuts were there when it began."""
    turnovers: list[TurnoverRecord]
    """Newest first."""


class WatchList(Quoting):
    watches: list[WatchView]


class StartWatch(Request):
    folder: _Path
    reels: list[Name] = Field(min_length=1, max_length=MOST_REELS, description="A stored reel, or those of a show.")
    name: Name | None = Field(None, description="By default, the reel's name, or for a show the folder's.")
    settle_s: _Seconds = Field(10, description="How long a file must stand still before it is read.")
    patience_s: _Seconds = Field(120, description="How long to wait for one that stands still but looks unfinished.")
    ignore_tracks: dict[Name, TrackNames] = Field(
        {}, max_length=MOST_REELS, description="For each reel, the video tracks that are no part of its edit, like V3."
    )


class ListWatches(Request):
    limit: Annotated[int, Field(ge=1, le=1000), NUMERIC] = Field(20, description="Turnovers of each watch.")


class EndWatch(Request):
    watch: _Path = Field(description="Its id, its name or its folder.")


class DecideTurnover(Request):
    turnover_id: str = Field(max_length=64)
    action: Literal["accept", "dismiss"] = Field(description="`accept` takes it as the new cut, or tries it again.")
    reel: Name | None = Field(None, description="In a show, the reel that it is for, if that is in doubt.")


class _WatchedReel(Request):
    reel: Name


class RunTurnover(JobRequest):
    turnover_id: str = Field(max_length=64)
    name: Name = Field("Turnover", description="Names the job.")
    reels: list[_WatchedReel] = Field(max_length=MOST_REELS, description="Those of its watch, which the job holds.")


class TurnoverResult(Record):
    type: Literal["turnover"] = "turnover"
    turnover: TurnoverRecord
    conform: ConformShowResult | None = None
    """If this job made it."""


_WATCHES = "reels.turnovers.watches"
WATCH_TOOLS = unlisted(
    Tool(
        "start_watch",
        StartWatch,
        WatchView,
        None,
        "Watch a folder. Each new cut in it is conformed and delivered.",
        "sets",
        handler=f"{_WATCHES}:start_watch",
    ),
    Tool(
        "list_watches",
        ListWatches,
        WatchList,
        "GET /watches",
        "The folders that the user has Hitpoint watch for new cuts, and what became of each turnover.",
        handler=f"{_WATCHES}:list_watches",
    ),
    Tool("end_watch", EndWatch, WatchView, None, "Stop watching a folder.", "ends", handler=f"{_WATCHES}:end_watch"),
    Tool(
        "decide_turnover",
        DecideTurnover,
        TurnoverRecord,
        None,
        "Accept or dismiss a turnover that was held, was skipped or failed.",
        "sets",
        handler=f"{_WATCHES}:decide_turnover",
    ),
    Tool(
        "run_turnover",
        RunTurnover,
        TurnoverResult,
        None,
        "Conform, deliver and report a turnover that is waiting. A watch starts this job by itself.",
        "adds",
        handler="flows.turnover:run_turnover",
        label=("name",),
        title="Turnover",
    ),
)
