"""The neural model on disk: whether it can run, and its download. Nothing here imports torch.

`python -m hitpoint.sounds.ai.model` is the download, for a command line that may not import this folder.
"""

import hashlib
import json
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from filelock import FileLock

from ...schema.errors import HitpointError
from ...schema.neural import NeuralModel, is_hub_name, model_folder, model_name
from ...schema.settings import Settings, load_settings

_LIBRARIES = ("torch", "diffusers", "transformers", "torchsde")
_INDEX = "model_index.json"
_WITHOUT_WEIGHTS = ("scheduler", "tokenizer")


@dataclass(frozen=True)
class Pipeline:
    steps: int
    step_s: tuple[float, float]
    """A guess at one step's time, on a fast GPU and on a CPU."""


OPEN = "StableAudioPipeline"
PIPELINES = {OPEN: Pipeline(100, (0.05, 10)), "StableAudio3Pipeline": Pipeline(8, (0.03, 3))}


def find_model(settings: Settings) -> NeuralModel:
    """The model that the settings name, or a `HitpointError` that says how to get it."""
    if not settings.ai_enabled:
        hint = "Leave out `source`, or the user can set `ai_enabled = true` in settings.toml in Hitpoint's home folder."
        raise HitpointError("ai_off", "AI generation is turned off.", hint=hint)
    libraries = library_versions()
    name = model_name(settings.ai_model)
    folder = model_folder(settings.ai_model)
    try:
        pipeline, files = _inspect(folder)
    except ValueError as error:
        hint = "Set `ai_model` to a folder that diffusers saved, or to a hub name and run `hitpoint ai download`."
        hint = "Run `hitpoint ai download`." if is_hub_name(settings.ai_model) else hint
        raise HitpointError("engine_not_ready", f"The model {name} is not ready: {error}.", hint=hint) from None
    fingerprint = hashlib.sha256(json.dumps([libraries, files]).encode()).hexdigest()
    steps = settings.ai_steps or PIPELINES[pipeline].steps
    return NeuralModel(name, folder, pipeline, settings.ai_device, steps, fingerprint)


def ready_model(settings: Settings) -> NeuralModel | None:
    try:
        return find_model(settings)
    except HitpointError:
        return None


def library_versions() -> list[str]:
    try:
        return [version(name) for name in _LIBRARIES]
    except PackageNotFoundError:
        hint = "In Hitpoint's checkout and environment, run `pip install '.[ai]'`, then `hitpoint ai download`."
        raise HitpointError("engine_not_ready", "The `ai` extra is not installed.", hint=hint) from None


def download(settings: Settings) -> NeuralModel:
    """A broken download goes on from where it stopped."""
    library_versions()
    settings, folder = settings.model_copy(update={"ai_enabled": True}), model_folder(settings.ai_model)
    if is_hub_name(settings.ai_model) and not ready_model(settings):
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                _fetch(settings.ai_model, folder)
        except Exception as error:  # The hub's client raises its HTTP library's errors too.
            message = f"Cannot download {settings.ai_model}: {_first_line(error.__cause__ or error)}"
            hint = "Check the name and the connection. For a gated model, accept its terms and run `hf auth login`."
            raise HitpointError("engine_not_ready", message, hint=hint) from error
    return find_model(settings)


def _fetch(name: str, folder: Path) -> None:
    hub = import_module("huggingface_hub")
    partial = Path(f"{folder}.partial")
    if folder.exists() and not partial.exists():
        folder.rename(partial)
    hub.hf_hub_download(name, _INDEX, local_dir=partial)
    # Only the pipeline's parts: a repository may hold the same weights again in other formats.
    kinds = ("json", "model", "txt", "safetensors")
    wanted = [f"{part}/*.{kind}" for part in _read_index(partial)[1] for kind in kinds]
    hub.snapshot_download(name, local_dir=partial, allow_patterns=[*wanted, "LICENSE*"], ignore_patterns=["*.fp16*"])
    _inspect(partial)
    partial.rename(folder)


def _inspect(folder: Path) -> tuple[str, list[tuple[str, int, int]]]:
    """The pipeline's class, and each file's name, size and time: to read gigabytes for a digest would take too long."""
    pipeline, parts = _read_index(folder)
    files = []
    for part in parts:
        found = {path: path.stat() for path in sorted((folder / part).glob("*")) if path.is_file()}
        if not any(part in _WITHOUT_WEIGHTS or path.suffix == ".safetensors" for path in found):
            raise ValueError(f"its {part} is missing")
        files += [(f"{part}/{path.name}", stat.st_size, stat.st_mtime_ns) for path, stat in found.items()]
    return pipeline, files


def _read_index(folder: Path) -> tuple[str, list[str]]:
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        pipeline = str(index["_class_name"])
    except OSError:
        raise ValueError(f"there is no {_INDEX}") from None
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"its {_INDEX} is damaged") from None
    if pipeline not in PIPELINES:
        raise ValueError(f"it is a {pipeline}, and Hitpoint runs {' and '.join(PIPELINES)}")
    return pipeline, [part for part, value in index.items() if isinstance(value, list) and all(value)]


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


if __name__ == "__main__":
    try:
        model = download(load_settings())
        print(json.dumps({"model": model.name, "folder": str(model.folder)}))
    except HitpointError as refusal:
        print(json.dumps({"error": refusal.to_json()}))
    except KeyboardInterrupt:
        sys.exit(130)
