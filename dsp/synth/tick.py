"""The tick."""

from .plain_tone import PlainTone


class Tick(PlainTone):
    layer = "click"
