"""The OpenAPI document of the agents' API, from the tools' declarations.

FastAPI's own would lack the arguments, which the tools check themselves, and the shapes of the jobs' results.
"""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ...schema.connection import AGENT_API
from ...schema.flat_schema import flat_schema
from ...schema.handover import HandedOver, Handover
from ...schema.jobs import Job, JobRow
from ...schema.tools import TOOLS, Tool
from .wire import OTHER_REFUSAL, STATUSES, TOO_LARGE, Hello

Json = dict[str, Any]
_TEXT = {"type": ["string", "null"]}
_ERROR = {
    "type": "object",
    "required": ["code", "message", "field", "hint"],
    "properties": {"code": _TEXT, "message": _TEXT, "field": _TEXT, "hint": _TEXT, "retry_after_s": {"type": "number"}},
}


@cache
def openapi() -> Json:
    tools = [tool for tool in TOOLS.values() if tool.route]
    shapes = [shape for tool in tools for shape in (tool.result, tool.also, tool.plan) if shape]
    models = dict.fromkeys([HandedOver, JobRow, *shapes])
    refs, shared = models_json_schema(
        [(model, "serialization") for model in models], ref_template="#/components/schemas/{model}"
    )
    schemas = {model: refs[model, "serialization"] for model in models}
    paths = _other_paths(schemas)
    for tool in tools:
        method, path = str(tool.route).split()
        paths.setdefault(path, {})[method.lower()] = _tool_operation(tool, method, path, schemas)
    error = {"type": "object", "required": ["error"], "properties": {"error": _ERROR}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Hitpoint", "version": version("hitpoint")},
        "paths": {AGENT_API + path: operations for path, operations in paths.items()},
        "security": [{"token": []}],
        "components": {
            "schemas": shared["$defs"] | {"Error": error},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _tool_operation(tool: Tool, method: str, path: str, schemas: dict[type[BaseModel], Json]) -> Json:
    request = flat_schema(tool.request, {file.path for file in tool.files} | ({"wait_s"} if tool.is_job else set()))
    in_path = re.findall(r"{(\w+)}", path)
    parameters = [
        {"name": key, "in": "path", "required": True, "schema": request["properties"].pop(key)} for key in in_path
    ]
    request["required"] = [key for key in request.get("required", ()) if key not in in_path]
    if tool.is_job:
        answers = {"202": _json(f"A job. Once it is complete, its result is a {tool.result.__name__}.", schemas[Job])}
        answers |= {"200": _json("A dry run's plan.", schemas[tool.plan])} if tool.plan else {}
    else:
        answers = {
            "200": _json("The result.", {"anyOf": [schemas[shape] for shape in (tool.result, tool.also) if shape]})
        }
    operation = _operation(tool.name, tool.about, parameters + (_query(request) if method == "GET" else []), answers)
    has_body = method != "GET" and request["properties"]
    return operation | ({"requestBody": _json("The tool's arguments.", request)} if has_body else {})


def _other_paths(schemas: dict[type[BaseModel], Json]) -> dict[str, Json]:
    about = "Proves that this is Hitpoint, before the token is sent."
    proof = {"200": _json("`proof` and `instance`.", {"type": "object"})}
    hello = _operation("hello", about, _query(flat_schema(Hello, set())), proof) | {"security": []}
    kept = {"200": _json("The file's id.", schemas[HandedOver])}
    audio = _operation("hand_over", "Hand over a file's bytes.", _query(flat_schema(Handover, set())), kept)
    audio["requestBody"] = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
    resume = {"name": "Last-Event-ID", "in": "header", "schema": {"type": "string", "pattern": "^[0-9]{0,18}$"}}
    stream = {"200": {"description": "`job` events, each a JobRow.", "content": {"text/event-stream": {}}}}
    events = _operation("events", "Job events, as they happen.", [resume], stream)
    return {"/hello": {"get": hello}, "/audio": {"post": audio}, "/events": {"get": events}}


def _operation(name: str, about: str, parameters: list[Json], answers: Json) -> Json:
    causes = {status: ", ".join(codes) for status, codes in STATUSES.items()}
    causes |= {TOO_LARGE: "The body is too large.", OTHER_REFUSAL: "Any other refusal."}
    errors = {str(status): _json(text, {"$ref": "#/components/schemas/Error"}) for status, text in causes.items()}
    return {"operationId": name, "summary": about, "parameters": parameters, "responses": answers | errors}


def _query(request: Json) -> list[Json]:
    return [
        {"name": key, "in": "query", "required": key in request.get("required", ()), "schema": schema}
        for key, schema in request["properties"].items()
    ]


def _json(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
