"""What a reader of cuts is given, and what it declares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...schema.decoding import decoded
from ..cut import Cut
from ..timecode import FrameRate
from .xml_file import declared_encodings


@dataclass
class CutFile:
    path: Path
    rate: FrameRate | None
    """For a format that names none."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        data = self.path.read_bytes()
        text, self.notes = decoded(data, declared_encodings(data))
        return text


@dataclass(frozen=True)
class CutFormat:
    read: Callable[[CutFile], Cut]
    suffix: str | None
    """It counts if no format recognises the file's start."""
    recognises: Callable[[str], object] = lambda head: False
    most_mb: int = 100
