"""Where a new take's audio comes from. `schema/sources.py` has the table, and `source.py` the interface."""

from pkgutil import resolve_name

from ...schema.sources import DEFAULT_SOURCE, SOURCES
from .source import Source

ALL_SOURCES: dict[str, Source] = {name: resolve_name(row.implementation)(name) for name, row in SOURCES.items()}


def source_named(name: str | None) -> Source:
    """The default source also answers for takes that no source made, such as a rebuilt reference."""
    return ALL_SOURCES.get(name or "", ALL_SOURCES[DEFAULT_SOURCE])
