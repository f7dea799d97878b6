"""`conform_show`: several reels follow a picture change together, so that a cue can change reel."""

from .tool import Tool

REBALANCE_TOOLS: tuple[Tool, ...] = ()
