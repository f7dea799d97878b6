"""The MCP Tasks extension. A task is a job under the same id, so it outlives this process."""

from contextlib import suppress

import mcp.types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from ...schema.errors import HitpointError
from ..service import Json
from .bridge import bridge_for
from .results import tool_result

EXTENSION = "io.modelcontextprotocol/tasks"
_POLL_MS = 500
_STATUS = {"running": "working", "stopped": "cancelled"}
"""A job that fails is `completed`, with an error as its result: the extension keeps `failed` for protocol faults."""


class _TaskParams(types.RequestParams):
    task_id: str


def add_to(server: Server) -> None:
    server.extensions[EXTENSION] = {}
    for method, handler in {"tasks/get": _get, "tasks/update": _update, "tasks/cancel": _cancel}.items():
        server.add_request_handler(method, _TaskParams, handler)


def are_declared(context: ServerRequestContext) -> bool:
    """By this very request: an earlier one does not count."""
    client = context.session.client_capabilities
    return context.protocol_version in MODERN_PROTOCOL_VERSIONS and EXTENSION in ((client and client.extensions) or {})


def created(job: Json) -> Json:
    return _task(job) | {"resultType": "task"}


def stage_of(job: Json) -> str:
    progress = job["progress"] or {"stage": "Starting", "total": 0}
    return progress["stage"] + (f" ({progress['done']} of {progress['total']})" if progress["total"] else "")


def _task(job: Json) -> Json:
    return {
        "taskId": job["job_id"],
        "status": _STATUS.get(job["state"], "completed"),
        "statusMessage": stage_of(job) if job["state"] == "running" else f"The job is {job['state']}.",
        "createdAt": job["created"],
        "lastUpdatedAt": job["updated"],
        "ttlMs": None,
        "pollIntervalMs": _POLL_MS,
    }


async def _get(context: ServerRequestContext, params: _TaskParams) -> Json:
    job = await _ask(context, "get_job", params)
    task = _task(job)
    if task["status"] == "completed":
        task["result"] = tool_result(job, ends_work=True).model_dump(mode="json", by_alias=True, exclude_none=True)
    return task


async def _update(context: ServerRequestContext, params: _TaskParams) -> Json:
    """No job asks for input, so there is never a response to take."""
    await _ask(context, "get_job", params)
    return {}


async def _cancel(context: ServerRequestContext, params: _TaskParams) -> Json:
    await _ask(context, "get_job", params)
    with suppress(MCPError):  # It has ended already.
        await _ask(context, "cancel_job", params)
    return {}


async def _ask(context: ServerRequestContext, tool: str, params: _TaskParams) -> Json:
    if not are_declared(context):
        needed = {"requiredCapabilities": {"extensions": {EXTENSION: {}}}}
        raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, f"The request must declare {EXTENSION}.", needed)
    bridge = bridge_for(context)
    try:
        await bridge.connect()
        return await bridge.call(tool, {"job_id": params.task_id})
    except HitpointError as error:
        code = types.INVALID_PARAMS if error.code in ("not_found", "invalid_request") else types.INTERNAL_ERROR
        raise MCPError(code, f"{error.code}: {error.message}") from error
