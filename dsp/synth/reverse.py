"""The reverse."""

from .plain_tone import PlainTone


class Reverse(PlainTone):
    layer = "swell"
