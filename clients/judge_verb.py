"""`hitpoint judge`: written clauses, judged on a delivered track."""

import re
from argparse import Namespace

from ..schema.paths import user_path
from .service import Json
from .terminal import say
from .verbs import AddVerb, run_tool, show_job


def add_verbs(verb: AddVerb) -> None:
    command = verb(judge, "measure a delivered track, and judge written clauses; exits with 1 unless all pass")
    command.add_argument("delivery", metavar="DELIVERY", help="its folder, or the job that made it")
    command.add_argument("clauses", nargs="+", metavar="CLAUSE", help='like "loudness at -23 LUFS"')


def judge(args: Namespace) -> int:
    return run_verification(args, {})


def run_verification(args: Namespace, request: Json) -> int:
    job = run_tool("verify_outcome", {**request, **_delivery(args.delivery), "clauses": args.clauses or None})
    return show_job(args, job, _print_verdict) or int(job["result"]["verdict"] != "achieved")


def _delivery(name: str | None) -> Json:
    if name is None or name == "last":
        return {"delivery": name}
    if re.fullmatch("job-[0-9a-f]+", name):
        return {"job_id": name}
    return {"delivery": str(user_path(name).absolute())}


def _print_verdict(found: Json) -> None:
    for clause in found["clauses"]:
        say(f"{clause['status']:<8} {clause['clause']}", f"{'':<8} {clause['evidence']}")
    if found.get("track"):
        say(f"The delivered track: {found['track']}")
    say(found["verdict"].capitalize())
