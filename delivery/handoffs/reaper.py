"""A Reaper project that lies in the delivery's folder and names its files from there."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from ...schema.groups import Colour
from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ...timeline.clock import Clock
from ..session import Region, Session

_RATE_MENU = ("23.976", "24", "25", "29.97df", "29.97", "30", "75", "48", "50", "60")


def write(session: Session, folder: DeliveryFolder) -> Path:
    clock = session.clock
    channels = session.output.channel_count
    lines = [
        f"SAMPLERATE {clock.sample_rate} 1 0",
        f"PROJOFFS {_seconds(clock.start_frame, clock.fps)} 0 0",
        _ruler(clock),
        "TIMELOCKMODE 0",  # A tempo change must not move the items.
        "PANLAW 1",
        f"MASTER_NCH {channels} {channels}",
    ]
    for number, hit in enumerate(session.hits, 1):
        lines.append(f"MARKER {number} {_seconds(hit.sample, clock.sample_rate)} {_quoted(hit.label)} 0")
    for track in session.tracks:
        items = (line for region in track.regions for line in _item(region, session, folder))
        about = [f"NAME {_quoted(track.name)}", f"PEAKCOL {_colour(track.colour)}", f"NCHAN {channels}"]
        lines += _block("TRACK", [*about, *items])
    return folder.write_text(session.name, ".rpp", "\n".join([*_block('REAPER_PROJECT 0.1 "6.0" 0', lines), ""]))


def _colour(colour: Colour) -> int:
    """Red is the lowest byte. The bit above blue says that the colour is not the theme's."""
    return int.from_bytes((*colour, 1), "little")


def _ruler(clock: Clock) -> str:
    if not (rate := clock.rate):
        return "TIMEMODE 0 5 -1 30 0"
    preset = _RATE_MENU.index(rate.name) if rate.name in _RATE_MENU else -1
    pull_down = 1 if rate.dropped else 0 if rate.fps == rate.base else 2
    return f"TIMEMODE 5 {preset} -1 {rate.base} {pull_down}"


def _item(region: Region, session: Session, folder: DeliveryFolder) -> list[str]:
    sample_rate = session.clock.sample_rate
    path = region.slot.final.relative_to(folder.path)
    kind = "FLAC" if path.suffix == ".flac" else "WAVE"  # Reaper's WAVE source reads AIFF too.
    lines = [
        f"POSITION {_seconds(region.samples.start, sample_rate)}",
        f"SNAPOFFS {_seconds(region.hit.sample - region.samples.start if region.hit else 0, sample_rate)}",
        f"LENGTH {_seconds(len(region.samples), sample_rate)}",
        "LOOP 0",
        "FADEIN 1 0 0",  # A default fade would blunt a HIT on the clip's first sample.
        "FADEOUT 1 0 0",
        f"NAME {_quoted(region.hit.label if region.hit else session.name)}",
        "SOFFS 0",
        *_block(f"SOURCE {kind}", [f'FILE "{path.as_posix()}"']),
    ]
    return _block("ITEM", lines)


def _block(head: str, lines: Iterable[str]) -> list[str]:
    return [f"<{head}", *(f"  {line}" for line in lines), ">"]


def _seconds(count: int, rate: Fraction | int) -> str:
    return f"{float(count / rate):.14f}"


def _quoted(text: str) -> str:
    """The format has three kinds of quote and no escapes, so text that holds all three loses its backticks."""
    text = one_line(text)
    for quote in "\"'`":
        if quote not in text:
            return f"{quote}{text}{quote}"
    return _quoted(text.replace("`", "'"))
