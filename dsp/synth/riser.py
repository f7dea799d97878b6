"""The riser."""

from .plain_tone import PlainTone


class Riser(PlainTone):
    layer = "climb"
