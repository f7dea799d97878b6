"""The cue table, for spreadsheets and for Prefect."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ...schema.delivery import DeliveredCue, FailedCue
from ...schema.text import spreadsheet_cell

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
]


def cue_row(cue: DeliveredCue) -> dict[str, object]:
    source, clip = cue.source, cue.clip
    row = cue.model_dump(include=set(_COLUMNS) - {"source", "onset_check", "clip", "warnings"}) | {
        "source": Path(source.path or "own file").name if source.type == "upload" else "take",
        "take_id": source.take_id,
        "onset_check": cue.onset_check.status,
        "measured_offset_ms": cue.onset_check.measured_offset_ms,
        "warnings": " ".join(warning.text for warning in cue.warnings),
    }
    if clip:
        row |= {"clip": Path(clip.path).name, "clip_start_timecode": clip.start_timecode}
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
