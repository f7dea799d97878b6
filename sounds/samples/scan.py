"""Brings the sample library up to date with its folders."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from ...dsp.mix import in_order
from ...dsp.sample_measures import measure_sample
from ...schema.errors import HitpointError
from ...schema.samples import ScanResult, Skipped
from ...schema.text import one_line
from ...store import user_files
from ...store.progress import report
from . import folders, index
from .categories import categorise
from .embedded import embedded_text
from .folders import Root
from .index import Scanned
from .words import indexed_words

LOOKING = "Looking for files"
MEASURING = "Measuring samples"
_BATCH = 200
_MOST_ENDINGS = 20


@dataclass(frozen=True)
class _Pending:
    relative: str
    version: tuple[int, int]
    key: int | None
    """The row that it takes over: its own, or the one that it had under another name."""


@dataclass
class Survey:
    root: Root
    pending: list[_Pending] = field(default_factory=list)
    unchanged: int = 0
    gone: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    others: Counter[str] = field(default_factory=Counter)
    """The files that are not named as sounds, by ending."""
    offline: bool = False


def survey_folder(root: Root) -> Survey:
    survey = Survey(root)
    known = index.known(root)
    found = {}
    for relative, version in folders.walk(root, survey.skipped, survey.others):
        found[relative] = version
        if not len(found) % 5000:
            report(LOOKING)
    # An unplugged drive may leave an empty folder behind.
    if not found and (known or not root.path.is_dir()):
        return Survey(root, offline=True)
    missing = [row for relative, row in known.items() if relative not in found]
    alike = Counter(row.version for row in missing)
    renamed = {row.version: row.key for row in missing if alike[row.version] == 1}
    for relative, version in found.items():
        row = known.get(relative)
        if row and row.version == version and not row.problem and not row.outdated:
            survey.unchanged += 1
        else:
            survey.pending.append(_Pending(relative, version, row.key if row else renamed.pop(version, None)))
    taken_over = {file.key for file in survey.pending}
    gone = [row.key for row in missing if not row.gone and row.key not in taken_over]
    index.mark_gone(gone, True)
    index.mark_gone((row.key for relative, row in known.items() if row.gone and relative in found), False)
    survey.gone = len(gone)
    return survey


def measure_files(survey: Survey) -> int:
    """Each batch is kept as it is done, so a scan that is stopped goes on from there."""
    root = survey.root
    done = 0
    measured = 0
    results = zip(
        in_order(lambda file: _scan(root, file), survey.pending), (f.key for f in survey.pending), strict=True
    )
    while batch := list(islice(results, _BATCH if done else _BATCH // 10)):
        index.keep(root, batch)
        broken = [file for file, _ in batch if file.problem]
        survey.skipped += [Skipped(path=one_line(str(root.path / f.relative)), reason=f.problem or "") for f in broken]
        done += len(batch)
        measured += len(batch) - len(broken)
        report(MEASURING, done, len(survey.pending))
    index.note_if_up_to_date()
    return measured


def describe_scan(surveys: list[Survey], measured: int, flow_run_id: str) -> ScanResult:
    offline = [one_line(str(survey.root.path)) for survey in surveys if survey.offline]
    notes = [f"{path} is offline or empty. Its samples are kept, and are not available." for path in offline]
    others = sum((survey.others for survey in surveys), Counter[str]())
    return ScanResult(
        folders=folders.rows(),
        measured=measured,
        unchanged=sum(survey.unchanged for survey in surveys),
        gone=sum(survey.gone for survey in surveys),
        skipped=[file for survey in surveys for file in survey.skipped],
        notes=[*notes, _passed_over(others)] if others else notes,
        flow_run_id=flow_run_id,
    )


def measure_outdated(sample_ids: list[str]) -> bool:
    """Measure again those that an earlier version measured and that are connected. Whether there were any."""
    files = []
    for root, relative, key in index.outdated(sample_ids):
        with suppress(OSError):
            status = (root.path / relative).stat()
            files.append((root, _Pending(relative, (status.st_size, status.st_mtime_ns), key)))
    for (root, file), scanned in zip(files, in_order(lambda found: _scan(*found), files), strict=True):
        index.keep(root, [(scanned, file.key)])
    return bool(files)


def _passed_over(others: Counter[str]) -> str:
    counts = [f"{one_line(ending) or 'no ending'} ({count})" for ending, count in others.most_common(_MOST_ENDINGS)]
    more = ", and others" if len(others) > _MOST_ENDINGS else ""
    return f"Passed over, because they are not named as sound files: {', '.join(counts)}{more}."


def _scan(root: Root, file: _Pending) -> Scanned:
    path = root.path / file.relative
    relative = PurePosixPath(file.relative)
    name = one_line(relative.stem)
    places = [one_line(part) for part in (root.path.name, *relative.parent.parts)]
    about = file.relative, file.version, name, "/".join(places)
    try:
        track = user_files.sound_track(path)
    except HitpointError as error:
        return Scanned(*about, problem=one_line(error.message.replace(str(path), "It")))
    audio, rate = track.audio, track.sample_rate
    measures = measure_sample(audio, rate)
    description = embedded_text(path)
    category = categorise(name, places, description, measures) if audio.any() else "other"
    return Scanned(*about, indexed_words(name, *places, description), None, category, measures, rate, track.channels)
