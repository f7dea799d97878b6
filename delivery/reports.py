"""The cue table, for spreadsheets and for Prefect."""

# ruff: noqa: PTH119 (a Path for each name would double the time)

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from os.path import basename

from ..schema.delivery import DeliveredCue, FailedCue
from ..schema.text import spreadsheet_cell

CSV_ENCODING = "utf-8-sig"
"""Excel takes a CSV file for UTF-8 only if it has the byte order mark."""
_COLUMNS = [
    "number",
    "id",
    "name",
    "hit_timecode",
    "hit_sample",
    "hit_seconds",
    "target_sample",
    "gain_db",
    "source",
    "take_id",
    "placement_check",
    "onset_check",
    "measured_offset_ms",
    "clip",
    "clip_start_timecode",
    "hit_offset_samples",
    "reel",
    "warnings",
    "review",
    "starts_timecode",
    "ends_timecode",
    "strokes",
    "group",
    "track",
]


def cue_row(cue: DeliveredCue) -> dict[str, object]:
    source = cue.source
    clip = cue.clip
    row = {column: value for column, value in vars(cue).items() if column in _COLUMNS} | {
        "clip": None,
        "source": basename(source.path or "own file") if source.type == "upload" else "take",
        "take_id": source.take_id,
        "onset_check": cue.onset_check.status,
        "measured_offset_ms": cue.onset_check.measured_offset_ms,
        "warnings": " ".join(filter(None, [cue.onset_check.reason, *(warning.text for warning in cue.warnings)])),
    }
    if clip:
        row |= {"clip": basename(clip.path), "clip_start_timecode": clip.start_timecode}
        row |= {"hit_offset_samples": clip.hit_offset_samples, "reel": clip.reel}
    return row


def cues_csv(cues: Sequence[DeliveredCue], failed: Sequence[FailedCue]) -> str:
    rows = [cue_row(cue) for cue in cues]
    rows += [{"id": cue.id, "placement_check": "skipped", "warnings": cue.message} for cue in failed]
    return table_csv(_COLUMNS, ({"number": number, **row} for number, row in enumerate(rows, 1)))


def table_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {key: spreadsheet_cell(value) if isinstance(value, str) else value for key, value in row.items()}
        )
    return text.getvalue()
