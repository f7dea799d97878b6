"""The verbs that start, show and stop the service, and that serve the flows elsewhere."""

import os
from argparse import Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.home import Home, setting_variables
from .connect import find_service, is_running, stop_service
from .launch import SERVICE_COMMAND, become, module_command
from .service import Json
from .terminal import print_fields, say_aside
from .verbs import AddVerb, connected, print_json, run_tool, show_result


def add_verbs(verb: AddVerb) -> None:
    command = verb(status, "show the service, its folders and its jobs")
    command.add_argument("--no-start", action="store_true", help="exit with 3 if the service is not running")
    command = verb(dashboard, "open the dashboard, to spot to picture, follow jobs and hear deliveries")
    command.add_argument("--no-open", action="store_true", help="only print its address, as the last line")
    verb(serve, "run the service in the foreground", takes_json=False)
    command = verb(deploy, "serve the flows as deployments on PREFECT_API_URL", takes_json=False)
    command.add_argument("--name", default="hitpoint", help="the deployments' name (default: hitpoint)")
    verb(stop, "stop the service and its Prefect server")


def status(args: Namespace) -> int:
    if args.no_start and not find_service(Home.current()):
        raise HitpointError("app_not_running", "The service is not running.", hint="Any other command starts it.")
    return show_result(args, run_tool("studio_status", {}), _print_status)


def dashboard(args: Namespace) -> int:
    service = connected()
    prefect = service.call("studio_status")["prefect"]
    links = service.post("/dashboard-links", {"variables": setting_variables()})
    password = Path(prefect["login_file"]).read_text() if prefect["login_file"] else None
    if args.json:
        print_json({"url": links["url"], "prefect_url": prefect["url"], "password": password})
    else:
        print(f"The Prefect UI is at {prefect['url']}" + (f" and asks once for {password}" if password else ""))
        print(f"This link logs you in to the dashboard, within 5 minutes:\n{links['url']}", flush=True)
    if not args.no_open:
        import webbrowser

        webbrowser.open(links["once"])
    return 0


def serve(args: Namespace) -> int:
    home = Home.current()
    home.require_writable()
    if is_running(home):
        raise HitpointError("busy", f"A service is running for {home.root} already.", hint="`hitpoint stop` ends it.")
    say_aside("Starting the service. Ctrl-C stops it.")
    return become([*SERVICE_COMMAND, "--stay"])


def deploy(args: Namespace) -> int:
    if not os.environ.get("PREFECT_API_URL"):
        hint = "Set it to your Prefect server's API, like http://prefect.example:4200/api."
        raise HitpointError("invalid_settings", "PREFECT_API_URL is not set.", hint=hint)
    return become([*module_command("service.deploy"), args.name])


def stop(args: Namespace) -> int:
    stopped = stop_service(Home.current())
    words = "Stopped." if stopped else "The service is not running."
    return show_result(args, {"stopped": stopped}, lambda _: print(words))


def _print_status(state: Json) -> None:
    fields = {
        "Hitpoint": f"{state['version']}, process {state['service']['pid']}",
        "Jobs": ", ".join(state["jobs"]) or "none running",
        "Takes": state["takes"],
        "Home": state["service"]["home"],
        "Exports": state["exports"]["root"],
        "Prefect UI": state["prefect"]["url"],
        "Log": state["service"]["log"],
    }
    print_fields(fields)
