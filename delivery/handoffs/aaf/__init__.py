"""The AAF, with its audio inside (`embedded`) or beside it (`linked`).

`mobs` lays out the timeline, `objects` turns its objects into streams, and `container` puts those in a file.
"""

from .embedded import write

__all__ = ["write"]
