"""What a reader of lists is given."""

from dataclasses import dataclass, field
from functools import cached_property

from ...schema.decoding import decoded
from ..cuts.xml_file import declared_encodings
from .spots import refusal


@dataclass
class ListFile:
    content: bytes
    notes: list[str] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """With plain line feeds."""
        text, self.notes = decoded(self.content, declared_encodings(self.content))
        if "\0" in text:
            raise refusal(
                "It is not text, or is UTF-16 without a byte order mark.", "Save it as XLSX, or as UTF-8 text."
            )
        return text.replace("\r\n", "\n").replace("\r", "\n")
