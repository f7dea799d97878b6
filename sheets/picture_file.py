"""Finds the movie that a sheet names."""

from pathlib import Path

from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.own_file import OwnFile
from ..store import handovers


def picture_file(key: str, value: str, *, stored: bool = False) -> OwnFile:
    """`key` is one of `PICTURES`. What is `stored` in a reel was checked against its author when it went in."""
    if key == "picture_id":
        return handovers.find(value, "document")
    path = Path(value) if stored else caller().own_path(value, "picture_id")
    if not path.is_file():
        raise HitpointError(
            "not_found", f"There is no movie at {path}.", hint="Check the path, or reconnect its drive."
        )
    return OwnFile(path)
