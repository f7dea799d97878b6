"""A sound file of the user's, and how much may be said of where it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .errors import HitpointError
from .samples import Category

Flaw = Literal["encoder_delay", "no_end_mark", "other_tracks"]
"""An MP3 that starts late, an MP3 or Ogg file that may be cut short, and a movie with sound that is not played."""


@dataclass(frozen=True)
class OwnFile:
    path: Path
    private: bool = False
    """Results and errors give its name, and never its folder."""
    sync_s: float | None = None
    """The point that the user chose to land on a cue."""
    alias: str | None = None
    """Stands for its name where that may not be told."""
    flaws: frozenset[Flaw] = frozenset()
    fold_down: str | None = None
    """How its channels become two, as a sentence, if it has more."""
    speakers: tuple[str, ...] = ()
    """FFmpeg's name for each channel, if they have places in a surround layout."""
    guessed_order: str | None = None
    """The channels that it is taken to have, if it does not state them."""
    category: Category | None = field(default=None, compare=False, kw_only=True)
    """Its category in the sample library, if it came from there."""
    original: Path | None = field(default=None, kw_only=True)
    """Where the user has it, if `path` is a Dask worker's copy."""

    @property
    def shown_path(self) -> Path:
        return self.original or self.path

    @property
    def name(self) -> str:
        return self.alias or self.path.name

    @contextmanager
    def discreetly(self) -> Iterator[None]:
        try:
            yield
        except HitpointError as error:
            if not self.private:
                if not self.original:
                    raise
                message = error.message.replace(str(self.path), str(self.original))
                raise HitpointError(error.code, message, error.field, error.hint) from None
            hint = "Reconnect its drive." if error.code == "not_found" else error.hint
            raise HitpointError(error.code, error.message.replace(str(self.path), self.name), hint=hint) from None
