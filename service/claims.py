"""What a job writes. Two jobs whose claims overlap run one after the other."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..schema.base import Json
from ..schema.paths import user_path
from ..schema.text import folded, one_line, quoted
from ..schema.tool import EVERY_REEL, FOLDER, REELS, Tool
from ..sheets.requests import sheet_name


@dataclass(frozen=True)
class Claim:
    key: tuple[str, ...]
    """It covers every key that starts with it, as a folder covers those inside it."""
    about: str
    """In the words of the job's own request, so that its row tells nothing of another author's job."""

    def overlaps(self, other: "Claim") -> bool:
        return all(ours == theirs for ours, theirs in zip(self.key, other.key, strict=False))


def claims_of(tool: Tool, arguments: Json, out: Path | None, exports: Path) -> tuple[Claim, ...]:
    """Of a request that has passed its checks."""
    claims = []
    for what in tool.writes:
        if what == REELS:
            claims += _reels(arguments)
        elif what == EVERY_REEL:
            claims.append(Claim((REELS,), "the reels"))
        elif what == FOLDER:
            claims += _folders(arguments, out, exports)
        else:
            claims.append(Claim((what,), what))
    return tuple(claims)


def _reels(arguments: Json) -> list[Claim]:
    if names := arguments.get("show_reels"):
        return [claim for name in names for claim in _reel({"reel": name})]
    if not isinstance(entries := arguments.get("reels"), list):
        return _reel(arguments)
    claims = [_sheet(sheet_name(arguments))]  # Shows of one name would share a dated folder.
    for entry in entries:
        entry = {"path": entry} if isinstance(entry, str) else entry
        if entry.get("path"):
            claims.append(_sheet(sheet_name(Path(entry["path"]))))
        elif found := _reel(entry):
            claims += found
        elif entry.get("name"):
            claims += _reel({"reel": entry["name"]})  # A rebalance may store it as a new reel.
    return claims


def _reel(part: Json) -> list[Claim]:
    if name := part.get("reel"):
        return [Claim((REELS, "stored", folded(str(name).strip())), f"the reel {quoted(str(name))}")]
    sheet = part.get("sheet") or part
    return [_sheet(sheet_name(sheet))] if isinstance(sheet, dict) and "cues" in sheet else []


def _sheet(name: str) -> Claim:
    """The home keeps a sheet's last delivery under its name, which a conform extends: `reel1` to `reel1.cut2`."""
    return Claim((REELS, "sheet", folded(name.partition(".")[0].strip())), f"the sheet {quoted(name)}")


def _folders(arguments: Json, out: Path | None, exports: Path) -> list[Claim]:
    """A new dated folder needs no claim, because `open_delivery` reserves it."""
    if out:
        folder = user_path(out)
    elif destination := arguments.get("destination"):
        folder = exports / str(destination)
    else:
        return []
    parts = Path(os.path.realpath(folder)).parts
    return [Claim((FOLDER, *map(folded, parts)), f"the folder {quoted(one_line(folder.name))}")]
