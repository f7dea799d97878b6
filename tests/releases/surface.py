"""Prints the public surface of whichever Hitpoint this process imports, as JSON schemas by kind and name.

Run it with the service up. Standard input is JSON: `entry_point` and `command` say how to run the command line, and
`classes` has the import paths to look up, or null for every class that a tool or a function takes or returns.
"""

import argparse
import contextlib
import inspect
import io
import json
import os
import pkgutil
import re
import sys
import tempfile
import typing
from pathlib import Path
from unittest import mock

import anyio
import httpx
from mcp import Client, StdioServerParameters
from pydantic import BaseModel

from hitpoint import flows
from hitpoint.schema.settings import Settings
from hitpoint.schema.tools import TOOLS


def inlined(schema, root):
    """The schema with each `$ref` replaced by what it points to in `root`."""
    if isinstance(schema, list):
        return [inlined(item, root) for item in schema]
    if not isinstance(schema, dict):
        return schema
    target = {}
    if "$ref" in schema:
        target = root
        for key in schema["$ref"].split("/")[1:]:
            target = target[key]
    return {key: inlined(value, root) for key, value in (target | schema).items() if key not in ("$ref", "$defs")}


def schema_of(model):
    schema = model.model_json_schema()
    return inlined(schema, schema)


def functions():
    """Each function's parameters. Where one can be given by position, that position is a property of it."""
    found = {}
    for name in flows.__all__:
        public = getattr(flows, name)
        found[name] = schema = {"properties": {}, "required": []}
        for position, parameter in enumerate(inspect.signature(getattr(public, "fn", public)).parameters.values()):
            by_position = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
            schema["properties"][parameter.name] = {"properties": {f"position {position}": {}} if by_position else {}}
            if parameter.default is parameter.empty:
                schema["required"].append(parameter.name)
    return found


def models_within(annotation):
    if typing.get_origin(annotation):
        for inner in typing.get_args(annotation):
            yield from models_within(inner)
    elif inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
        for field in annotation.model_fields.values():
            yield from models_within(field.annotation)


def public_classes():
    annotations = [shape for tool in TOOLS.values() for shape in (tool.request, tool.result, tool.also)]
    for name in flows.__all__:
        public = getattr(flows, name)
        annotations += typing.get_type_hints(getattr(public, "fn", public)).values()
    models = {model for annotation in annotations for model in models_within(annotation)}
    return sorted(
        f"{model.__module__}:{model.__name__}"
        for model in models
        if model.__module__.startswith("hitpoint.schema.")
        and getattr(sys.modules[model.__module__], model.__name__, None) is model
    )


def classes(paths):
    """By kind: a request refuses keys that it does not know, and a result does not."""
    found = {"request class": {}, "result class": {}}
    for path in paths:
        with contextlib.suppress(ImportError, AttributeError):  # It is then reported as gone.
            model = pkgutil.resolve_name(path)
            schema = schema_of(model)
            schema["properties"] = {name: {} for name in model.model_fields} | schema["properties"]
            found["request class" if model.model_config.get("extra") == "forbid" else "result class"][path] = schema
    return found


def verbs(main, words=()):
    """Each verb's arguments, from the parser that answers its `--help`."""
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help,
        contextlib.suppress(SystemExit),
    ):
        main([*words, "--help"])
    schema, positionals = {"properties": {}, "required": []}, 0
    found = {" ".join(["hitpoint", *words]): schema}
    for action in print_help.call_args.args[0]._actions:
        positionals += not action.option_strings
        names = action.option_strings or [f"argument {positionals}"]
        about = {"type": "boolean" if action.nargs == 0 else "string", "properties": {}}
        if action.nargs in ("+", "*"):
            about["properties"]["several values"] = {}
        if action.nargs == argparse.PARSER:
            for word in action.choices:
                found |= verbs(main, (*words, word))
        elif action.choices:
            about["enum"] = [str(choice) for choice in action.choices]
        schema["properties"] |= dict.fromkeys(names, about)
        if action.required and action.nargs != "*":
            schema["required"].append(names[-1])
    return found


def served_tools(main):
    """The tools that `hitpoint call` reaches. Each is sent an argument that it must refuse, so none does any work."""
    found = []
    with tempfile.TemporaryDirectory() as folder:
        arguments = Path(folder, "arguments.json")
        arguments.write_text('{"no_such_argument": 1}')
        for name in TOOLS:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                main(["call", name, str(arguments)])
            if "/no_such_argument" in printed.getvalue():
                found.append(TOOLS[name])
    return {
        "tool": {tool.name: schema_of(tool.request) for tool in found},
        "tool result": {
            tool.name: {"anyOf": [schema_of(shape) for shape in (tool.result, tool.also) if shape]} for tool in found
        },
    }


async def mcp_tools(command):
    async with Client(StdioServerParameters(command=command[0], args=[*command[1:], "mcp"], env=os.environ)) as client:
        listed = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        found = {}
        for name in (await client.call_tool("tool_search", {})).structured_content["other_tools"]:
            answer = await client.call_tool("tool_search", {"query": name, "limit": 1})
            found |= {tool["name"]: tool["input_schema"] for tool in answer.structured_content["tools"]}
        resources = {str(resource.uri): {} for resource in (await client.list_resources()).resources}
    return {"listed MCP tool": {name: {} for name in listed}, "MCP tool": listed | found, "MCP resource": resources}


def routes():
    """The routes in the OpenAPI document that the service knows. With no token, they refuse and do no work."""
    port = json.loads(Path(os.environ["HITPOINT_HOME"], "service", "connection.json").read_text())["port"]
    found = {"route": {}, "route result": {}}
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:
        document = http.get("/openapi.json").json()
        for path, operations in inlined(document["paths"], document).items():
            for method, operation in operations.items():
                if http.request(method, re.sub(r"{\w+}", "x", path)).status_code not in (404, 405):
                    name = f"{method.upper()} {path}"
                    found["route"][name] = route_arguments(operation)
                    answers = operation["responses"].items()
                    found["route result"][name] = {"properties": {status: body(answer) for status, answer in answers}}
    return found


def route_arguments(operation):
    named = {f"{parameter['in']} {parameter['name']}": parameter for parameter in operation["parameters"]}
    return {
        "properties": {name: parameter["schema"] for name, parameter in named.items()}
        | {"body": body(operation.get("requestBody", {}))},
        "required": [name for name, parameter in named.items() if parameter.get("required")],
    }


def body(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    main = pkgutil.resolve_name(asked["entry_point"])
    surface = {"function": functions(), "verb": verbs(main), "settings": {"settings.toml": schema_of(Settings)}}
    surface |= classes(asked["classes"] or public_classes())
    surface |= served_tools(main) | anyio.run(mcp_tools, asked["command"]) | routes()
    json.dump(surface, sys.stdout)
