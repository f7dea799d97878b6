"""`spot_picture`: a cue sheet from a movie."""

from .tool import Tool

SPOTTING_TOOLS: tuple[Tool, ...] = ()
