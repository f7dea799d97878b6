"""What the user learns of a job beyond its row, and the files that it came from. Agents get none of it."""

from typing import Literal

from .base import Json, Record, Request
from .jobs import JobId, WorkCount


class SourceFile(Request):
    """A file that the command line read, and whose content it sent."""

    path: str
    holds: Literal["arguments", "sheet", "list", "reels"] = "sheet"
    """A `list` is imported. `reels` is a conform's show file, which the command line has joined with its flags."""
    at: list[str | int] = []  # noqa: RUF012
    """The keys that lead to its content in the arguments. With none, it is the arguments."""
    overrides: Json = {}  # noqa: RUF012
    """What the flags put in the place of its own keys."""
    movie: bool = False
    """`--movie` was given."""
    fps: str | None = None
    """Of a `list`."""
    reels: list[Json | str] = []  # noqa: RUF012
    """What a file of `reels` listed."""


class Origin(Request):
    format_version: Literal[1] = 1
    files: list[SourceFile] = []  # noqa: RUF012


class Cause(Record):
    """A fault, with its place in the user's terms."""

    code: str
    message: str
    hint: str | None = None
    reel: int | None = None
    """Its index in a show's result."""
    place: str | None = None
    """Like `Cue C2 “Door slam”`."""
    key: str | None = None
    """Like `audio_path` or `timeline.fps`."""

    @property
    def text(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class JobDetails(Record):
    format_version: int = 1
    causes: list[Cause] = []  # noqa: RUF012
    """Why it failed, or why each reel or cue that it left out did."""
    work: dict[str, WorkCount] = {}  # noqa: RUF012
    """For each cached task, how many things it was asked for, whatever the number of its runs."""


class JobDescription(JobDetails):
    files: list[str]
    """Those that `rerun_job` reads again."""
    reels: list[str]
    """The stored reels that it works on."""
    has_sheet: bool
    """Whether its arguments hold a whole sheet."""


class Rerun(JobId):
    as_it_was: bool = False
    """Use what the files held then."""
