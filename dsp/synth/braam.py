"""The braam."""

from .plain_tone import PlainTone


class Braam(PlainTone):
    layer = "brass"
