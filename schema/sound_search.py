"""`find_samples`: the user's samples, ranked by how they sound."""

from typing import Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Quoting
from .jobs import JobRequest
from .samples import SampleRow
from .tool import SAMPLE_LIBRARY, Tool


class FindSamples(JobRequest):
    sounds_like: str | None = Field(None, max_length=200, description="English words, like: a heavy door slamming.")
    like: str | None = Field(None, max_length=64, description="In place of words, a sample's id: more like this one.")
    folder: str | None = Field(None, max_length=200, description="Only this category, or the folder of this name.")
    limit: Annotated[int, Field(ge=1, le=200), NUMERIC] = 20


class SoundMatch(SampleRow):
    similarity: float
    """From -1 to 1. It orders one search's samples, and is no probability."""


class SoundMatches(Quoting):
    type: Literal["sound_search"] = "sound_search"
    samples: list[SoundMatch]
    """The nearest first, even if none is near."""
    total: int
    """How many samples were compared."""
    analysed: int
    """How many files the model read for the first time."""
    notes: list[str]


FIND_SAMPLES = Tool(
    "find_samples",
    FindSamples,
    SoundMatches,
    "POST /samples/find",
    "Search the user's samples by sound and not by file name: by words, or for more that are similar to one sample. "
    "It needs the `ai` extra. The first search analyses every file, which is slow.",
    "sets",
    listed=False,
    check="sounds.samples.by_sound:check_search",
    label=("sounds_like", "like"),
    title="Find",
    writes=(SAMPLE_LIBRARY,),
)
