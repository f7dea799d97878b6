"""The downer."""

from .plain_tone import PlainTone


class Downer(PlainTone):
    layer = "fall"
