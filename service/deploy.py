"""Serves every job's flow as a Prefect deployment: `python -m hitpoint.service.deploy NAME`."""

import os
import sys
from importlib.metadata import version
from typing import Any

import httpx

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.settings import load_settings
from ..schema.telemetry import TELEMETRY_OFF
from ..schema.tool import Tool
from ..schema.tools import TOOLS

_POLL_S = 2


def main(name: str) -> None:
    load_settings()
    os.environ.update(TELEMETRY_OFF, HITPOINT_HOME=str(Home.current().root))
    # Prefect reads its settings when it is imported.
    from prefect import serve
    from prefect.client.orchestration import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)  # The health check would pass with a wrong password.
    except httpx.HTTPError as error:
        why = f"status {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else error
        hint = "Start it, or mend the address, PREFECT_API_AUTH_STRING or PREFECT_API_KEY."
        message = f"Cannot use the Prefect server in PREFECT_API_URL: {why}."
        raise HitpointError("app_not_running", message, hint=hint) from error
    deployments = [_deployment(tool, name) for tool in TOOLS.values() if tool.is_job]
    print(*(f"{one.flow_name}/{name}" for one in deployments), "Ctrl-C stops serving these.", sep="\n", flush=True)
    # One at a time: a run uses every core, and no queue orders the runs that write the same reel.
    serve(*deployments, limit=1, print_starting_message=False, query_seconds=_POLL_S)


def _deployment(tool: Tool, name: str) -> Any:
    from prefect.exceptions import InvalidNameError
    from prefect.types.entrypoint import EntrypointType

    flow: Any = tool.load_handler()
    try:
        deployment = flow.to_deployment(
            name,
            description=tool.about,
            version=version("hitpoint"),
            entrypoint_type=EntrypointType.MODULE_PATH,
            enforce_parameter_schema=False,  # Hitpoint's own check accepts more spellings, and gives hints.
        )
    except InvalidNameError as error:
        raise HitpointError("invalid_request", str(error), hint="Choose another `--name`.") from error
    # Runs use this machine's settings. Prefect has no public way to leave a parameter out of a deployment's form.
    deployment._parameter_openapi_schema.properties.pop("settings", None)
    return deployment


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except HitpointError as error:
        print(f"{error}\n    {error.hint}", file=sys.stderr)
        sys.exit({"invalid_request": 1, "app_not_running": 3}.get(error.code, 2))
    except KeyboardInterrupt:
        sys.exit(130)
