"""The numbers of a whoosh."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PassByNumbers:
    pass
