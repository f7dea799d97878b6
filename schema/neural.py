"""Which neural model makes `source: "ai"` sounds, and what it is asked for."""

import re
from dataclasses import dataclass
from pathlib import Path

from .home import Home
from .paths import user_path

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class NeuralModel:
    name: str
    folder: Path
    pipeline: str
    device: str
    steps: int
    fingerprint: str
    """Changes with the model's files, and with the version of a library that runs it."""

    @property
    def content(self) -> list[str | int]:
        """The name may be a folder's, and so not valid Unicode, which a cache key must be."""
        return [ascii(self.name), self.fingerprint, self.device, self.steps]


@dataclass(frozen=True)
class Prompt:
    text: str
    avoid: str
    seconds: float
    seed: int


def is_hub_name(ai_model: str) -> bool:
    return bool(_HUB_NAME.fullmatch(ai_model))


def model_folder(ai_model: str) -> Path:
    root = Home.current().root
    return root / "models" / ai_model if is_hub_name(ai_model) else user_path(ai_model, root)


def model_name(ai_model: str) -> str:
    """A folder is named without its path, because agents read this and provenance records travel."""
    return ai_model if is_hub_name(ai_model) else model_folder(ai_model).name
