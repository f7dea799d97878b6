"""`tool_search` and `run_tool`, which reach the tools that are left out of the list to keep it short."""

import re
from typing import Annotated, Any

from pydantic import Field

from ...schema.base import NUMERIC, Record, Request
from ...schema.flat_schema import flat_schema
from ...schema.tools import TOOLS, Tool
from ...schema.validation import validate
from ..service import Json
from .portable_schema import portable


class _Search(Request):
    query: str = Field("", max_length=200, description="A few words, or a tool's name. Empty lists every name.")
    limit: Annotated[int, Field(ge=1, le=10), NUMERIC] = 4


class _Run(Request):
    name: str = Field(max_length=100, description="From tool_search.")
    arguments: dict[str, Any] = Field(default_factory=dict)


_SEARCH = (
    "Find more tools, with their arguments: looking at a movie's frames, spotting a movie, conforming several reels, "
    "key and tempo of music, samples by sound, stored reels, history, undo, checkpoints, plans, previews, "
    "a mixer's edits, measuring, verifying, matching levels, proposals, goals, memories, provenance and jobs."
)
META_TOOLS = (
    Tool("tool_search", _Search, Record, None, _SEARCH),
    Tool("run_tool", _Run, Record, None, "Call a tool that tool_search found.", "ends"),
)


def search(arguments: Json) -> Json:
    asked = validate(_Search, arguments)
    offered = [tool for tool in TOOLS.values() if tool.route]
    stems = {word[:5] for word in re.findall("[a-z]{3,}", asked.query.lower())}

    def score(tool: Tool) -> int:
        in_name, in_text = (sum(stem in text.lower() for stem in stems) for text in (tool.name, tool.about))
        return 100 * (tool.name == asked.query) + 3 * in_name + in_text

    best = sorted(filter(score, offered), key=lambda tool: (-score(tool), tool.listed))[: asked.limit]
    found = [{"name": tool.name, "description": tool.about, "input_schema": input_schema(tool)} for tool in best]
    return {"tools": found, "other_tools": [tool.name for tool in offered if not tool.listed and tool not in best]}


def unwrapped(name: str, arguments: Json) -> tuple[str, Json]:
    if name != "run_tool":
        return name, arguments
    inner = validate(_Run, arguments)
    return inner.name, inner.arguments


def input_schema(tool: Tool) -> Json:
    """A tool's arguments as an MCP client is told of them."""
    return portable(flat_schema(tool.request, {file.id for file in tool.files}))
