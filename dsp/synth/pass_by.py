"""The whoosh."""

from .plain_tone import PlainTone


class PassBy(PlainTone):
    layer = "rush"
