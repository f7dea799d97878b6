"""The tools of the dashboard's file chooser. They show all of this machine, so they are the user's alone."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Record, Request
from .tool import Tool

FileKind = Literal["movie", "list", "sound", "pack"]


class ListFolder(Request):
    path: str | None = Field(None, min_length=1, max_length=4096, description="Default: the last folder chosen from.")
    kinds: list[FileKind] = Field(min_length=1, max_length=3)
    search: str = Field("", max_length=200, description="Only names that contain this.")


class Place(Record):
    name: str
    path: str


class FolderEntry(Record):
    name: str
    path: str | None
    """Null if the name is not valid text, because no request could name it."""
    is_folder: bool
    bytes: int | None
    modified: datetime | None


class Folder(Record):
    path: str
    parent: str | None
    entries: list[FolderEntry]
    """Folders first, each sort in order of name, with numbers in order of size."""
    left_out: int
    """How many more there are than fit in one answer."""
    fault: str | None
    """Why the folder cannot be read."""
    places: list[Place]
    """Where one might start."""


class ChoosePath(Request):
    path: str = Field(min_length=1, max_length=4096, description="It may be in quotes, or a file: address.")
    folder: str | None = Field(None, max_length=4096, description="Where a relative path starts.")


class ChosenPath(Record):
    path: str
    is_folder: bool


FILE_CHOOSER_TOOLS = (
    Tool(
        "list_folder",
        ListFolder,
        Folder,
        None,
        "The folders in a folder of this machine, and its files of some kinds.",
        handler="service.file_chooser:list_folder",
    ),
    Tool(
        "choose_path",
        ChoosePath,
        ChosenPath,
        None,
        "Find a typed path. The folder of a file is remembered for the next choice.",
        "sets",
        handler="service.file_chooser:choose_path",
    ),
)
