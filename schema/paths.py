"""A path as a user writes it."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path

MIDI_SUFFIXES = (".mid", ".midi", ".smf")


def is_midi_name(value: object) -> bool:
    """Tells `tempo: score.mid` from `tempo: 120`."""
    return isinstance(value, str | Path) and str(value).lower().endswith(MIDI_SUFFIXES)


def user_path(written: str | Path, folder: Path = Path()) -> Path:
    """The path, from `folder` if it is relative, with a leading `~` as the user's own folder.

    `~anna/Sounds` is in Anna's own folder if she has one, and `folder` holds nothing called `~anna`. Any other name
    that starts with `~`, like `~$list.xlsx` or `~old`, is just a name.
    """
    return _as_on_disk(_expanded(written, folder))


def _as_on_disk(path: Path) -> Path:
    """A name from a Mac may hold `é` as `e` and an accent. Linux and Windows take that for another name."""
    if str(path).isascii() or os.path.lexists(path):
        return path
    found = Path()
    for name in path.parts:
        spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
        found /= next((spelling for spelling in spellings if os.path.lexists(found / spelling)), name)
    return found


def _expanded(written: str | Path, folder: Path) -> Path:
    path = Path(written)
    if not str(written).startswith("~"):
        return folder / path
    first, *rest = path.parts
    with suppress(ValueError):  # No account's name holds a NUL.
        own = Path(os.path.expanduser(first))  # noqa: PTH111 (Path's raises for a name that is nobody's)
        if first == "~" or (
            rest and own.is_absolute() and os.path.lexists(own) and not os.path.lexists(folder / first)
        ):
            return folder / own.joinpath(*rest)
    return folder / path
