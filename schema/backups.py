"""The tools that back a whole home up, and restore it. They are the user's alone."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Record
from .jobs import JobRequest
from .tool import EVERY_REEL, SAMPLE_LIBRARY, Tool
from .upkeep import DamagedTake


class BackUp(JobRequest):
    path: str = Field(min_length=1, description="The zip to write. It must be new, and outside the home.")
    exports: bool = Field(True, description="Whether to take the exports folder along, if it is in the home.")


class Restore(JobRequest):
    path: str = Field(min_length=1, description="A zip that `back_up_home` wrote.")


class Holdings(Record):
    created: datetime
    takes: int
    reels: int
    deliveries: int


class LeftOut(Record):
    path: str
    reason: str


class BackedUp(Holdings):
    type: Literal["backup"] = "backup"
    path: str
    bytes: int
    files: int
    left_out: list[LeftOut]
    """What a user might look for in it. The cache, Prefect's runs, models and tokens are never in it."""
    damaged_takes: list[DamagedTake]
    """They are in it as they are. Keep an earlier backup, which may have them whole."""


class Restored(Holdings):
    type: Literal["restore"] = "restore"
    home: str
    was_here: bool
    """The home made this backup, or was restored from it. Only missing files and damaged takes were put back."""
    files: int
    """How many were written."""
    kept: list[str]
    """Files of the home that differ from the backup's, and stay."""
    set_aside: list[str]
    """Where the home's own settings, styles and signing key are, if the backup's took their place."""


BACKUP_TOOLS = (
    Tool(
        "back_up_home",
        BackUp,
        BackedUp,
        None,
        "Write the whole home as one zip, while other jobs go on.",
        "adds",
        check="store.backups.making:check_backup",
        label=("path",),
        title="Backup",
        writes=(),
    ),
    Tool(
        "restore_home",
        Restore,
        Restored,
        None,
        "Restore a backup into an empty home, or put back the files that its own home has lost.",
        "sets",
        check="store.backups.restoring:check_restore",
        label=("path",),
        title="Restore",
        writes=(EVERY_REEL, SAMPLE_LIBRARY),
    ),
)
