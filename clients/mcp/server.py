"""The protocol side: the tool list, the guide, and calls. Listing needs no service, so it is always quick."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import mcp.types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ...schema.errors import HitpointError
from ...schema.jobs import JobWait
from ...schema.tools import TOOLS, Tool
from ...schema.validation import validate
from ..service import Json
from . import discovery, tasks
from .bridge import Bridge, bridge_for
from .brief_schema import brief
from .results import refusal, tool_result

GUIDE = "hitpoint://agent-guide"
_GUIDE_FILE = Path(__file__).parents[2] / "docs" / "agent-guide.md"
_INSTRUCTIONS = (
    "Hitpoint makes trailer sounds, such as hits and risers, and lands them on exact samples against picture. "
    f"Read the resource {GUIDE} before the first task. You cannot hear: report measures, and ask the user to listen."
)
_POLL_S = 0.25


def serve() -> None:
    server = Server(
        "hitpoint",
        title="Hitpoint",
        version=version("hitpoint"),
        instructions=_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=_read_resource,
    )
    server.add_request_handler("tools/call", types.CallToolRequestParams, _call_tool)
    tasks.add_to(server)

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.name.replace("_", " ").capitalize(),
        description=tool.about,
        input_schema=brief(discovery.input_schema(tool)),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "ends",
            idempotent_hint=tool.effect in ("reads", "sets") or tool.name == "cancel_job",
            open_world_hint=False,
        ),
    )


async def _list_tools(context: ServerRequestContext, params: Any) -> types.ListToolsResult:
    listed = [tool for tool in TOOLS.values() if tool.route and tool.listed]
    return types.ListToolsResult(tools=[_described(tool) for tool in (*listed, *discovery.META_TOOLS)])


async def _list_resources(context: ServerRequestContext, params: Any) -> types.ListResourcesResult:
    about = "How to use the tools: recipes, limits and errors."
    guide = types.Resource(uri=GUIDE, name="agent-guide", description=about, mime_type="text/markdown")
    return types.ListResourcesResult(resources=[guide])


async def _list_resource_templates(context: ServerRequestContext, params: Any) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _read_resource(
    context: ServerRequestContext, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    if str(params.uri) != GUIDE:
        raise MCPError(types.INVALID_PARAMS, f"The one resource is {GUIDE}.")
    text = types.TextResourceContents(uri=GUIDE, mime_type="text/markdown", text=_GUIDE_FILE.read_text("utf-8"))
    return types.ReadResourceResult(contents=[text])


async def _call_tool(context: ServerRequestContext, params: types.CallToolRequestParams) -> types.CallToolResult | Json:
    name = params.name
    arguments = params.arguments or {}
    started = time.monotonic()
    bridge = bridge_for(context)
    tell = _progress_teller(context)
    try:
        name, arguments = discovery.unwrapped(name, arguments)
        if name == "tool_search":
            return tool_result(discovery.search(arguments))
        await bridge.connect(partial(tell, "Starting the service"))
        if name == "wait_for_job":
            request = validate(JobWait, arguments)
            job = await bridge.call("get_job", {"job_id": request.job_id})
            return tool_result(await _waited(bridge, job, started + request.wait_s, tell), ends_work=True)
        answer = await bridge.call(name, arguments, tell)
        if not TOOLS[name].is_job:
            return tool_result(answer)
        if answer["state"] == "running" and tasks.are_declared(context):
            return tasks.created(answer)
        wait_s = validate(JobWait, {"job_id": "", "wait_s": arguments.get("wait_s")}).wait_s
        return tool_result(await _waited(bridge, answer, started + wait_s, tell), ends_work=True)
    except HitpointError as error:
        return refusal(error)


async def _waited(bridge: Bridge, job: Json, deadline: float, tell: Callable[[str], Awaitable[None]]) -> Json:
    """Cancelling the request ends only this wait."""
    while job["state"] == "running" and (left_s := deadline - time.monotonic()) > 0:
        await tell(tasks.stage_of(job))
        job = await bridge.call("wait_for_job", {"job_id": job["job_id"], "wait_s": min(left_s, _POLL_S)})
    return job


def _progress_teller(context: ServerRequestContext) -> Callable[[str], Awaitable[None]]:
    """Progress must rise with each notification, and a job's stages have no common unit. So it counts the news."""
    told: list[str] = []

    async def tell(message: str) -> None:
        if told[-1:] != [message]:
            told.append(message)
            await context.session.report_progress(len(told), message=message)

    return tell
