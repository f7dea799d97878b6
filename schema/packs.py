"""`pack` and `unpack`: a sheet, a reel or a show travels to another home as one zip."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from .base import Name, Quoting, Record
from .delivery import Notice
from .handover import AssetId, FileField, cue_files, tempo_midi
from .jobs import JobRequest
from .show import MOST_REELS
from .tool import EVERY_REEL, FOLDER, Tool, unlisted

PackKind = Literal["sheet", "reel", "show"]
ReelOutcome = Literal["added", "brought_forward", "unchanged", "newer_here"]


class MakePack(JobRequest):
    path: str | None = Field(None, min_length=1, max_length=4096, description="A sheet or show file. Not for agents.")
    sheet: dict[str, Any] | None = Field(None, description="Or a cue sheet, as for render_cue_sheet.")
    reel: Name | None = Field(None, description="Or a stored reel.")
    show_reels: list[Name] | None = Field(
        None, min_length=1, max_length=MOST_REELS, description="Or several, as a show."
    )
    with_movies: bool = Field(False, description="Also the movies, which are large.")

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if sum(given is not None for given in (self.path, self.sheet, self.reel, self.show_reels)) != 1:
            raise ValueError("give one of `path`, `sheet`, `reel` and `show_reels`")
        return self


class Unpack(JobRequest):
    path: str | None = Field(None, min_length=1, max_length=4096, description="The pack.")
    asset_id: AssetId | None = None
    as_name: Name | None = Field(None, description="Another name for the pack's only reel.")
    rename: dict[Name, Name] = Field({}, max_length=MOST_REELS, description="Other names for a show's reels.")


class Packed(Quoting):
    type: Literal["pack"] = "pack"
    kind: PackKind
    name: str
    path: str
    bytes: int
    takes: int
    generated: int
    """The takes that were made for it, because their cues had never been rendered."""
    files: int
    warnings: list[Notice]


class UnpackedReel(Record):
    reel: str
    outcome: ReelOutcome
    version: int


class Unpacked(Quoting):
    type: Literal["unpack"] = "unpack"
    kind: PackKind
    name: str
    folder: str
    sheets: list[str]
    show: str | None
    reels: list[UnpackedReel]
    new_takes: int
    new_files: int
    warnings: list[Notice]


PACK_TOOLS = unlisted(
    Tool(
        "pack",
        MakePack,
        Packed,
        "POST /pack",
        "Write a cue sheet or stored reels as one zip, with their takes, files, styles, cuts and history, so that a "
        "colleague's Hitpoint renders the same samples.",
        "adds",
        files=(
            *cue_files("sheet", "cues"),
            tempo_midi("sheet", "timeline"),
            FileField("picture", "picture_id", "document", ("sheet",), lambda asked: bool(asked.get("with_movies"))),
        ),
        check="reels.packs.ordering:check_pack",
        label="reels.packs.ordering:job_label",
        title="Pack",
    ),
    Tool(
        "unpack",
        Unpack,
        Unpacked,
        "POST /unpack",
        "Bring a colleague's pack into this home: its takes, and its reels or sheet files. Nothing is overwritten.",
        "sets",
        files=(FileField("path", "asset_id", "document"),),
        check="reels.packs.unpacking:check_unpack",
        label="reels.packs.unpacking:job_label",
        title="Unpack",
        writes=(EVERY_REEL, FOLDER),
    ),
)
