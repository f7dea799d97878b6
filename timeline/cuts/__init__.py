"""Read a picture cut, whichever editing program wrote it."""

from .reader import is_cut, read_cut

__all__ = ["is_cut", "read_cut"]
