"""A turnover's folder, and the report in it."""

from contextlib import suppress
from pathlib import Path

from ...schema.delivery import Notice
from ...schema.errors import HitpointError
from ...schema.text import file_stem, numbered, one_line
from ...schema.watching import ReelTurnover, TurnoverRecord, TurnoverState, Watch
from ...store import watches
from ...store.outputs.folder import open_delivery

_MOST_LINES = 12
_HEADLINES = {
    "delivered": "Delivered.",
    "review": "NOT DELIVERED: cues need review.",
    "held": "NOT DELIVERED: it needs a decision.",
    "failed": "NOT DELIVERED: it failed.",
    "superseded": "NOT DELIVERED: it is out of date.",
    "skipped": "NOT DELIVERED: it was passed over.",
    "withdrawn": "NOT DELIVERED: its files have changed.",
}


def with_folder(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    """One that nothing else has, so that a delivery in it can only be this turnover's."""
    if turnover.folder:
        return turnover
    stem = f"{turnover.number:03} {file_stem(turnover.name, size=48)}"
    folders = (Path(watch.out, name) for name in numbered(stem))
    return watches.update(turnover, state="waiting", folder=str(next(one for one in folders if not one.exists())))


def write_report(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    """It takes the place of the turnover's earlier report. What was no cut gets none."""
    if turnover.state in ("skipped", "withdrawn") and not turnover.report:
        return turnover
    path = Path(with_folder(watch, turnover).folder or "")
    (path / "Report.txt").unlink(missing_ok=True)
    with open_delivery(path, dated=False) as folder:
        report = folder.write_text("Report", ".txt", "\n".join(map(_plain, _lines(watch, turnover))) + "\n")
    return turnover.model_copy(update={"folder": str(path), "report": str(report)})


def close(watch: Watch, turnover: TurnoverRecord, state: TurnoverState, reason: str) -> TurnoverRecord:
    """For one that has no job. Its report no longer asks for a decision, unless its folder is away."""
    turnover = turnover.model_copy(update={"state": state, "reason": reason, "hint": ""})
    with suppress(OSError, HitpointError):
        if turnover.report and Path(turnover.report).exists():
            write_report(watch, turnover)
    return watches.update(turnover)


def in_a_line(notice: Notice) -> str:
    return f"{notice.cue}: {notice.text}" if notice.cue else notice.text


def _lines(watch: Watch, turnover: TurnoverRecord) -> list[str]:
    lines = [
        f"{watch.name}, turnover {turnover.number}: {turnover.name}",
        f"Arrived {turnover.arrived.astimezone():%Y-%m-%d %H:%M} in {watch.folder}",
        f"Files: {', '.join(file.path for file in turnover.files)}",
        "",
        _HEADLINES[turnover.state],
        *filter(None, (turnover.reason, turnover.hint)),
    ]
    if not turnover.conformed:
        return [*lines, "No cue was moved."]
    return lines + [line for reel in turnover.reels for line in _reel_lines(reel)]


def _reel_lines(reel: ReelTurnover) -> list[str]:
    lines = ["", f"{reel.reel}: {reel.conform}."]
    if reel.delivery:
        lines += [f"  {reel.sent}", f"  Folder: {Path(reel.delivery).name}"]
        lines += [f"  Reference movie: {Path(reel.movie).name if reel.movie else 'none'}"]
    for texts in ([f"To review: {text}" for text in reel.to_review], reel.notes):
        lines += [f"  {text}" for text in texts[:_MOST_LINES]]
        lines += [f"  And {len(texts) - _MOST_LINES} more."] * (len(texts) > _MOST_LINES)
    return lines


def _plain(line: str) -> str:
    return "  " * line.startswith("  ") + one_line(line)
