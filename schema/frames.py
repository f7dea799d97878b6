"""`get_frames`: a movie's frames, for an agent to look at."""

from .tool import Tool

FRAME_TOOLS: tuple[Tool, ...] = ()
