"""Agents as the tests drive them: the official MCP client, and plain HTTP."""

import json
from contextlib import contextmanager
from functools import partial

import httpx
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from support import HITPOINT


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def do(self, method, *arguments, **options):
        return self._portal.call(partial(getattr(self.client, method), *arguments, **options))

    def call(self, tool, arguments=None, **options):
        result = self.do("call_tool", tool, arguments or {}, **options)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def result(self, tool, arguments):
        job = self.call(tool, arguments)
        assert job["state"] == "complete"
        return job["result"]

    def refused(self, tool, arguments=None):
        result = self.do("call_tool", tool, arguments or {})
        assert result.is_error
        error = result.structured_content["error"]
        assert result.content[0].text.startswith(f"{error['code']}: {error['message']}")
        assert f"hint: {error['hint']}" in result.content[0].text
        return error


@contextmanager
def mcp_agent(cli, name="test-agent", **options):
    variables = {key: value for key, value in cli.env.items() if key.startswith("HITPOINT_")}
    server = StdioServerParameters(command=HITPOINT, args=["mcp"], env=variables)
    client = Client(server, client_info=Implementation(name=name, version="1"), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


class Http(httpx.Client):
    def __init__(self, cli):
        self.connection = json.loads((cli.home / "service" / "connection.json").read_text())
        self.token, self.port = self.connection["token"], self.connection["port"]
        url, headers = f"http://127.0.0.1:{self.port}/api/agent/v1", {"Authorization": f"Bearer {self.token}"}
        super().__init__(base_url=url, headers=headers, trust_env=False, timeout=60)

    def finished(self, route, body):
        started = self.post(route, json=body)
        assert started.status_code == 202, started.text
        return self.get(f"/jobs/{started.json()['job_id']}/wait").json()

    @contextmanager
    def events(self, last_id=None):
        def parsed(lines):
            event = {}
            for line in lines:
                if not line:
                    yield event
                    event = {}
                elif not line.startswith(":"):
                    event |= dict([line.split(": ", 1)])

        with self.stream("GET", "/events", headers={"Last-Event-ID": last_id} if last_id else {}) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            yield parsed(response.iter_lines())


def refusal(response):
    return response.status_code, response.json()["error"]["code"]
