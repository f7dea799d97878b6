"""Files that an agent hands over as bytes, because the service never opens a path that an agent names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import Field

from . import limits
from .base import Json, Record, Request
from .errors import HitpointError

MOVIE_SUFFIXES = (".mov", ".qt", ".mp4", ".m4v", ".mxf", ".mkv", ".webm")
_GUIDE_SUFFIXES = (".wav", ".bwf", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".flac", ".m4a", ".mp3", ".ogg", ".mka")

Purpose = Literal["cue", "reference", "document"]
AssetId = Annotated[str, Field(min_length=1, max_length=64, description="From handing a file over.")]


class Handover(Request):
    purpose: Purpose = "cue"
    name: str = Field("audio", max_length=255, description="The file's name. A movie is known by its ending.")

    @property
    def is_movie(self) -> bool:
        """A guide track or a pack counts as one."""
        suffix = PurePath(self.name).suffix.lower()
        return suffix in MOVIE_SUFFIXES or (self.purpose == "document" and suffix in (*_GUIDE_SUFFIXES, ".zip"))

    def require_size(self, size: int, subject: str = "The file") -> None:
        if self.is_movie and size > limits.MOVIE_BYTES:
            message = f"{subject} is over {limits.MOVIE_BYTES // 10**9} GB."
            raise HitpointError("unsupported_audio", message, hint="Use a smaller export of it, such as H.264.")
        most = limits.AUDIO_FILE_BYTES if self.purpose == "cue" else limits.SMALL_FILE_BYTES
        if not self.is_movie and size > most:
            message = f"{subject} is over {most // 10**6:,} MB."
            hint = "Hand over only the part that is needed. A movie may be larger, if its name ends like .mov."
            raise HitpointError("unsupported_audio", message, hint=hint)


class Sent(Handover):
    """As Hitpoint's own MCP server sends a file."""

    asset_id: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    """What a large file is kept under, in place of its SHA-256, which would take too long to work out for each call."""


class Offer(Handover):
    """A large file, before any of it is sent."""

    asset_id: str = Field(pattern="^[0-9a-f]{64}$")
    bytes: int = Field(ge=0)
    link: str | None = Field(default=None, pattern=r"^\w{1,64}$")
    """A folder among the incoming files, in which the MCP server has made a hard link to the file, called `link`."""


class HandedOver(Record):
    asset_id: str
    """The file's SHA-256."""
    source_id: str
    """The same id, under the name that a reference goes by."""
    name: str
    bytes: int


@dataclass(frozen=True)
class FileField:
    """An argument that is a path on the command line and over MCP, and an id over HTTP."""

    path: str
    id: str
    purpose: Purpose
    inside: tuple[str, ...] = ()
    """The keys that lead to the object, or the list of objects, that has it."""
    needed: Callable[[Json], bool] = lambda _: True
    """Whether a call with these arguments may open the file. If not, its path is left as it is."""


def cue_files(*inside: str) -> tuple[FileField, ...]:
    """A cue's own file, and its layers'."""
    return tuple(FileField("audio_path", "asset_id", "cue", keys) for keys in (inside, (*inside, "layers")))


def sheet_picture(*inside: str) -> FileField:
    return FileField("picture", "picture_id", "document", inside)


def tempo_midi(*timeline: str) -> FileField:
    """The keys lead to a timeline, or to a patch of one."""
    return FileField("midi", "midi_id", "document", (*timeline, "tempo"))
