"""The drone."""

from .plain_tone import PlainTone


class Drone(PlainTone):
    layer = "bed"
