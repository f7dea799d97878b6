"""The CLAP model on disk: whether it can run, and its download. Nothing here imports torch.

`python -m hitpoint.sounds.samples.clap_files` is the download, for a command line that may not import this folder.
"""

import json
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from ...schema.errors import HitpointError
from ...schema.neural import is_hub_name, model_folder, model_name
from ...schema.settings import Settings, load_settings

WEIGHTS = "model.safetensors"
DOWNLOAD = "`hitpoint ai download --search`"
_NEEDED = (WEIGHTS, "config.json", "preprocessor_config.json", "tokenizer.json")


def find_model(settings: Settings) -> Path:
    """Its folder, or a `HitpointError` that says how to get it."""
    _require_extra()
    folder = model_folder(settings.search_model)
    if missing := _missing(folder):
        message = f"A search by sound needs the model {model_name(settings.search_model)}, whose {missing} is missing."
        hint = f"Run {DOWNLOAD}." if is_hub_name(settings.search_model) else "Set `search_model` to a CLAP model."
        raise HitpointError("feature_unavailable", message, hint=hint)
    return folder


def download(settings: Settings) -> Path:
    """A broken download goes on from where it stopped, and each file appears whole."""
    _require_extra()
    name = settings.search_model
    folder = model_folder(name)
    if is_hub_name(name) and _missing(folder):
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                hub = import_module("huggingface_hub")
                hub.snapshot_download(name, local_dir=folder, allow_patterns=["*.json", "*.txt"])
                hub.hf_hub_download(name, WEIGHTS, local_dir=folder)
        except Exception as error:  # The hub's client raises its HTTP library's errors too.
            message = f"Cannot download {name}: {first_line(error)}"
            raise HitpointError("feature_unavailable", message, hint="Check the name and the connection.") from error
    return find_model(settings)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


def _require_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        hint = f"In Hitpoint's checkout and environment, run `pip install '.[ai]'`, then {DOWNLOAD}."
        raise HitpointError("feature_unavailable", "A search by sound needs the `ai` extra.", hint=hint)


def _missing(folder: Path) -> str | None:
    return next((name for name in _NEEDED if not (folder / name).is_file()), None)


if __name__ == "__main__":
    try:
        asked = load_settings()
        print(json.dumps({"model": model_name(asked.search_model), "folder": str(download(asked))}))
    except HitpointError as refusal:
        print(json.dumps({"error": refusal.to_json()}))
    except KeyboardInterrupt:
        sys.exit(130)
