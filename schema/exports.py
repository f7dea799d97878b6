"""`generate_impact` and `export_take`: single sounds, as files."""

from typing import Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Name, Record, SampleRate
from .delivery import REPORT_FORMAT, Notice
from .finish import Finish
from .jobs import JobRequest
from .output import SoundOutput
from .sound import Layer, SoundFields, Variation

TakeId = Annotated[str, Field(min_length=1, max_length=64, description='A take\'s id, or "open".')]


class FileRequest(JobRequest):
    name: Name | None = Field(None, description="Names the files, their folder and any new take.")
    sample_rate: SampleRate | None = Field(None, description="The session's rate, Hz; hit.sample counts in it.")
    hit_at_s: Annotated[float, Field(ge=0.01, le=30), NUMERIC] | None = Field(
        None, description="Put the HIT this many seconds into the file."
    )
    finish: Finish = Field(default_factory=lambda: Finish.model_validate({}))
    output: SoundOutput = Field(default_factory=lambda: SoundOutput.model_validate({}))
    stems: bool = Field(False, description="Also write each layer as a file.")
    destination: str | None = Field(None, max_length=400, description="1 to 3 folder names in the exports folder.")


class Generate(FileRequest, SoundFields):
    variations: Annotated[int, Field(ge=1, le=2, description="1, or 2 for an A and a B."), NUMERIC] = 2


class Export(FileRequest):
    take_id: TakeId


class Hit(Record):
    seconds: float
    sample: int


class SoundFile(Record):
    path: str
    provenance: str
    digest: str
    """As in the provenance record."""
    format: str
    sample_rate: int
    bit_depth: str | None
    bitrate: int | None
    duration_samples: int
    hit_sample: int
    """At the file's own rate."""
    gain_db: float
    """How far it was turned down to fit the ceiling."""
    true_peak_dbtp: float | None


class ExportedSound(Record):
    take_id: str
    name: str
    variation: Variation
    seed: int
    sample_rate: int
    duration_s: float
    hit: Hit
    lead_truncated_s: float
    file: SoundFile
    stems: dict[Layer, str]


class Filed(Record):
    format_version: int = REPORT_FORMAT
    folder: str
    manifest: str
    flow_run_id: str
    warnings: list[Notice]


class ExportResult(Filed, ExportedSound):
    type: Literal["export"] = "export"


class GenerateResult(Filed):
    type: Literal["generate"] = "generate"
    source: str
    seed: int
    """Sent again with the same fields, it gives the same sounds."""
    label: str
    variations: list[ExportedSound]
