"""The verbs that check deliveries and look after the home: `ai`, `verify`, `cache` and `doctor`."""

import json
import subprocess
from argparse import Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.home import Home
from .connect import find_service, is_running
from .launch import module_command
from .service import Json
from .terminal import print_error, print_fields, say
from .verbs import AddVerb, asks, print_json, run_tool, show_job, show_result

_FAULT = 2


def add_verbs(verb: AddVerb) -> None:
    inner = verb(download, "set up the optional neural model", name="ai").add_subparsers(metavar="VERB", required=True)
    command = verb(download, "download the model that the `ai_model` setting names; needs the `ai` extra", under=inner)
    command.add_argument("--search", action="store_true", help="download the model that finds samples by their sound")
    command = verb(verify_files, "check audio files and movies against their signed provenance records", name="verify")
    command.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="an audio file, its record, or a folder")
    command.add_argument("--signer", metavar="KEY", help="the sender's public key (default: this home's)")
    info = asks("cache_info", _print_info)
    inner = verb(info, "show, prune or verify the cache", name="cache").add_subparsers(metavar="VERB")
    verb(info, "show the sizes of the cache and of Prefect's database", name="info", under=inner)
    prune = asks("prune_cache", _print_pruned, everything="all")
    command = verb(prune, "bring the cache, the runs and the jobs within their limits now", name="prune", under=inner)
    command.add_argument("--all", action="store_true", help="remove every cached file; takes are not among them")
    verb(verify, "remove cached audio that is damaged, and name the takes that are", under=inner)
    command = verb(doctor, "check the settings, the folders, the store and the service")
    command.add_argument("--no-start", action="store_true", help="leave the service alone if it is not running")


def download(args: Namespace) -> int:
    """In a process of its own, whose progress goes straight to standard error."""
    module = "sounds.samples.clap_files" if args.search else "sounds.ai.model"
    child = subprocess.run(module_command(module), stdout=subprocess.PIPE, check=False)
    if child.returncode:
        raise HitpointError("engine_not_ready", "The download was cut short.", hint="Run it again to go on.")
    answer = json.loads(child.stdout.splitlines()[-1])
    if "error" in answer:
        raise HitpointError.from_json(answer["error"])
    return show_result(args, answer, lambda _: print_fields({"Model": answer["model"], "Folder": answer["folder"]}))


def verify_files(args: Namespace) -> int:
    from .verify_verb import verify_paths  # It loads the cryptography library.

    verdicts = verify_paths(args.paths, args.signer)
    is_well = all(verdict["ok"] for verdict in verdicts)
    show_result(args, {"ok": is_well, "files": verdicts}, _print_verdicts)
    return 0 if is_well else _FAULT


def _print_pruned(result: Json) -> None:
    before, after = result["before"]["files"], result["after"]["files"]
    print(f"Removed {_files({key: max(0, before[key] - after[key]) for key in before})}.")
    _print_info(result["after"])


def verify(args: Namespace) -> int:
    def show(result: Json) -> None:
        print(f"Cached files: {result['checked']} checked, {len(result['removed'])} damaged and removed.")
        print(f"Takes: {result['takes']} checked, {len(result['damaged_takes'])} damaged.")
        for take in result["damaged_takes"]:
            say(f"{take['take_id']} ({take['name']}): restore from a backup")
            say(*(f"    {file}" for file in take["files"]))
        for file in result["damaged_fingerprints"]:
            say(f"The fingerprint of a stored cut's movie is damaged: restore {file} from a backup")

    job = run_tool("verify_cache", {})
    if status := show_job(args, job, show):
        return status
    return _FAULT if job["result"]["damaged_takes"] or job["result"]["damaged_fingerprints"] else 0


def doctor(args: Namespace) -> int:
    findings = [*_check_home(), *_check_service(start=not args.no_start)]
    is_well = all(finding["ok"] for finding in findings)
    if args.json:
        print_json({"ok": is_well, "checks": findings})
    else:
        for finding in findings:
            say(f"{'ok' if finding['ok'] else 'FAULT':<6} {finding['check']:<13} {finding['detail']}")
            if finding["fix"]:
                say(f"{'':<20} Fix: {finding['fix']}")
    return 0 if is_well else _FAULT


def _check_home() -> list[Json]:
    """In a process of its own, which also shows whether the audio libraries load."""
    command = module_command("service.checkup")
    child = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if child.returncode:
        return [_finding("Installation", child.stderr.strip().rpartition("\n")[2], "Install Hitpoint again.")]
    return json.loads(child.stdout.splitlines()[-1])


def _check_service(*, start: bool) -> list[Json]:
    home = Home.current()
    findings = []
    try:
        if not start and not find_service(home):
            if is_running(home):
                raise HitpointError("app_starting", "It is running, and does not answer.")
            return [_finding("Service", "not running")]
        state = run_tool("studio_status", {})
        findings.append(_finding("Service", f"Hitpoint {state['version']}, process {state['service']['pid']}"))
        findings.append(_finding("Prefect", run_tool("check_prefect", {})["url"]))
    except (HitpointError, OSError) as error:
        detail, hint = (error.message, error.hint) if isinstance(error, HitpointError) else (str(error), None)
        findings.append(_finding("Prefect" if findings else "Service", detail, hint or f"See {home.log}."))
    return findings


def _finding(check: str, detail: str, fix: str | None = None) -> Json:
    return {"check": check, "ok": fix is None, "detail": detail, "fix": fix}


def _print_verdicts(result: Json) -> None:
    for verdict in result["files"]:
        if verdict["error"]:
            print_error(HitpointError.from_json(verdict["error"]))
    good = [verdict for verdict in result["files"] if verdict["ok"]]
    signer = f", signed by {good[0]['signer']}" if good else ""
    say(f"{len(good)} of {len(result['files'])} files verified{signer}")


def _print_info(about: Json) -> None:
    own = about["prefect"]
    runs = own and f"{own['count']} runs, {_size(own['bytes'])} of {_size(about['prefect_limit_bytes'])}"
    fields = {"Folder": about["folder"], "Cache": f"{_files(about['files'])} of {_size(about['limit_bytes'])}"}
    fields |= {f"  {kind}": _files(usage) for kind, usage in about["kinds"].items()}
    fields |= {"Records": _size(about["records_bytes"]), "Prefect": runs or "another server", "Jobs": about["jobs"]}
    if about["kept_fingerprints"]["count"]:
        fields["Kept fingerprints"] = _files(about["kept_fingerprints"])
    print_fields(fields)


def _files(usage: Json) -> str:
    return f"{usage['count']} file{'s' * (usage['count'] != 1)}, {_size(usage['bytes'])}"


def _size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
