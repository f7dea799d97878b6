"""The verb that fetches the neural model."""

import json
import subprocess
from argparse import Namespace

from ..schema.errors import HitpointError
from .launch import module_command
from .terminal import print_fields
from .verbs import AddVerb, show_result


def add_verbs(verb: AddVerb) -> None:
    inner = verb(download, "set up the optional neural model", name="ai").add_subparsers(metavar="VERB", required=True)
    verb(download, "download the model that the `ai_model` setting names; needs the `ai` extra", under=inner)


def download(args: Namespace) -> int:
    """In a process of its own, whose progress goes straight to standard error."""
    child = subprocess.run(module_command("sounds.ai.model"), stdout=subprocess.PIPE, check=False)
    if child.returncode:
        raise HitpointError("engine_not_ready", "The download was cut short.", hint="Run it again to go on.")
    answer = json.loads(child.stdout.splitlines()[-1])
    if "error" in answer:
        raise HitpointError.from_json(answer["error"])
    return show_result(args, answer, lambda _: print_fields({"Model": answer["model"], "Folder": answer["folder"]}))
