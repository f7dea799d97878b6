"""What the verbs of the command line share. A verb takes the parsed arguments, and returns its exit status."""

import json
import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.paths import user_path
from ..schema.sheet_file import Document, read_document, read_stream
from .connect import connect
from .service import Json, Service
from .terminal import print_error, print_table, progress_display

AddVerb = Callable[..., ArgumentParser]
JOB_INCOMPLETE = 5
IMPORTED = (".csv", ".tsv", ".txt", ".xlsx", ".edl", ".xml", ".fcpxml", ".otio", ".aaf")
JOB_READERS = {"get_job", "wait_for_job", "cancel_job"}


def print_json(document: Json) -> None:
    print(json.dumps(document, indent=2))


def add_out(command: ArgumentParser) -> None:
    command.add_argument("-o", "--out", type=Path, metavar="FOLDER", help="deliver here, not in the exports folder")


def absolute(path: Path | None) -> str | None:
    """For the service, whose working folder is another."""
    return str(path.absolute()) if path else None


def read_arguments(name: str, *, is_json: bool) -> Document:
    """A file; or for `-` standard input, which `is_json` is about."""
    if name == "-":
        return read_stream(sys.stdin.buffer, is_json=is_json, folder=Path.cwd())
    return read_document(Path(name))


def locate_errors(args: Namespace, source: Path | str, document: Document, under: str = "") -> None:
    """From now on, errors name their lines in `source`. `under` is the document's pointer in the request."""
    args.source = str(source)
    args.lines = {under + key: line for key, line in document.lines.items()}


def connected() -> Service:
    with progress_display() as progress:
        return connect(progress)


def from_file(path: Path | str, **about: object) -> list[Json]:
    """Tells the service of a file that a job may read again. `about` has the fields of a `SourceFile`.

    It is empty for a pipe or a descriptor, which the service cannot open, and for a name that is no text.
    """
    path = user_path(path).absolute()
    is_text = not any("\ud800" <= char <= "\udfff" for char in str(path))
    is_usable = is_text and path.is_file() and path.parent not in (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
    return [{"path": str(path), **about}] if is_usable else []


def run_tool(
    tool: str,
    arguments: Json,
    *,
    out: Path | None = None,
    timeout_s: float | None = None,
    files: Sequence[Json] = (),
    outlives: bool = False,
) -> Json:
    """A tool's result; for a job, `{job_id, state, result}` at its end, and any `error`, `partial` and `delivered`.

    Ctrl-C stops the job. So does the end of this process or of its terminal, unless the job `outlives` them.
    """
    with progress_display() as progress:
        only_reads = tool in {*JOB_READERS, "list_jobs"}
        service = connect(progress, even_outdated=only_reads)
        answer = service.call(tool, arguments, out=out and out.absolute(), files=() if only_reads else files)
        if "job_id" not in answer or tool in JOB_READERS:
            return answer
        gets_signals = threading.current_thread() is threading.main_thread()
        try:
            with _taking_along(service, answer["job_id"]) if gets_signals and not outlives else nullcontext():
                job = service.finish(answer, progress, timeout_s)
        except KeyboardInterrupt:
            progress("Stopping", 0, 0)
            job = service.call("cancel_job", {"job_id": answer["job_id"]})
    mishaps = {key: job[key] for key in ("error", "partial", "delivered") if job.get(key)}
    return {key: job[key] for key in ("job_id", "state", "result")} | mishaps


@contextmanager
def _taking_along(service: Service, job_id: str) -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, stays so."""

    def end(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        with suppress(HitpointError):
            service.call("cancel_job", {"job_id": job_id})
        signal.raise_signal(number)

    endings = (number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP"))
    with ExitStack() as handlers:
        for number in endings:
            if signal.getsignal(number) == signal.SIG_DFL:
                handlers.callback(signal.signal, number, signal.signal(number, end))
        yield


def show_result(args: Namespace, result: Json, show: Callable[[Json], None]) -> int:
    (print_json if args.json else show)(result)
    return 0


def show_job(args: Namespace, job: Json, show: Callable[[Json], None]) -> int:
    if args.json:
        print_json(job)
    elif job["state"] == "complete":
        show(job["result"])
    elif job.get("error"):
        print_error(HitpointError.from_json(job["error"]), args.source, args.lines)
    elif job.get("delivered"):
        print("Stopped. The takes already made are kept.", file=sys.stderr)
    else:
        print("Stopped. No files were delivered; the takes already made are kept.", file=sys.stderr)
    if not args.json:
        print_delivered(job)
    return 0 if job["state"] == "complete" else JOB_INCOMPLETE


def print_delivered(job: Json) -> None:
    """The reels that a job delivered before it ended early."""
    if reels := job.get("delivered"):
        print_table(["Delivered", "Folder"], ([reel["name"], reel["folder"]] for reel in reels))


def asks(tool: str, show: Callable[[Json], None], *same: str, **renamed: str) -> Callable[[Namespace], int]:
    """A verb that only calls a tool and shows the result.

    The request's fields are the parsed arguments: `same` under their own names, and `renamed` as `field="argument"`.
    """

    def run(args: Namespace) -> int:
        given = {field: getattr(args, name) for field, name in ({name: name for name in same} | renamed).items()}
        request = {field: absolute(value) if isinstance(value, Path) else value for field, value in given.items()}
        answer = run_tool(tool, request)
        return (show_job if "job_id" in answer else show_result)(args, answer, show)

    return run


def pairs(texts: list[str]) -> Json:
    """Values by name, from texts like `reverb=0.3`."""
    found: Json = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise HitpointError("invalid_request", f"{text!r} has no value.", hint="Write it like reverb=0.3.")
        if found.setdefault(key, value) != value:
            message = f"`{key}` is given twice, as {found[key]!r} and {value!r}."
            raise HitpointError("invalid_request", message, hint="Give it once.")
    return found
