"""Runs the neural model. It is loaded once, from its folder alone, and serves one thread at a time."""

import gc
import math
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from ...dsp.audio import Audio
from ...schema.errors import HitpointError
from ...schema.neural import NeuralModel, Prompt
from ...store import cache
from .model import OPEN, PIPELINES

_GUIDANCE = 7.0
_DECODE_MARGIN = 16
"""Latent frames past the end, so that the decoder's edge is outside the sound."""
_IN_USE = threading.Lock()
_loaded: dict[tuple[str, str], Any] = {}


@contextmanager
def engine(model: NeuralModel, check: Callable[[], None]) -> Iterator[Callable[[Prompt], tuple[Audio, int]]]:
    """The model, for this thread alone. `check` is called while waiting and after each step, and may raise."""
    while not _IN_USE.acquire(timeout=0.1):
        check()
    try:
        check()
        if (key := (model.fingerprint, model.device)) not in _loaded:
            _loaded.clear()
            _loaded[key] = _load(model)
        yield lambda prompt: _generate(_loaded[key], model, prompt, check)
    finally:
        _IN_USE.release()


def unload() -> None:
    with _IN_USE:
        if _loaded:
            _loaded.clear()
            gc.collect()
            import_module("torch").cuda.empty_cache()


def pass_seconds(model: NeuralModel) -> tuple[float, float]:
    """The least and most time for one prompt: around the last one's, or a wide guess if there has been none."""
    try:
        last = float(cache.read(cache.key("neural-pace", model.content, __name__)) or b"")
    except ValueError:
        fast, slow = PIPELINES[model.pipeline].step_s
        return fast * model.steps, slow * model.steps
    return last / 2, last * 2


def _load(model: NeuralModel) -> Any:
    try:
        torch = import_module("torch")
        diffusers = import_module("diffusers")
        present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
        device = next(filter(present.get, present)) if model.device == "auto" else model.device
        if not present[device]:
            message = f"PyTorch finds no `{device}` device."
            raise HitpointError("engine_not_ready", message, hint="Set `ai_device` to `auto` or `cpu`.")
        dtype = torch.float16 if device == "cuda" and model.pipeline == OPEN else torch.float32
        pipeline = getattr(diffusers, model.pipeline).from_pretrained(
            str(model.folder), dtype=dtype, local_files_only=True, use_safetensors=True
        )
        pipeline.set_progress_bar_config(disable=True)
        return pipeline.to(device)
    except HitpointError:
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        hint = "Run `pip install '.[ai]'` in the checkout; or delete the model's folder and run `hitpoint ai download`."
        raise HitpointError("engine_not_ready", _failure("load", model, error), hint=hint) from error


def _generate(pipeline: Any, model: NeuralModel, prompt: Prompt, check: Callable[[], None]) -> tuple[Audio, int]:
    torch = import_module("torch")
    started = time.monotonic()
    rate = pipeline.vae.config.sampling_rate
    # The noise is drawn on the CPU, so that a seed starts from the same noise on every device.
    common = {"num_inference_steps": model.steps, "generator": torch.Generator("cpu").manual_seed(prompt.seed)}
    try:
        with torch.inference_mode():
            audio = (_run_open if model.pipeline == OPEN else _run_3)(pipeline, prompt, check, common)
    except (RuntimeError, ValueError) as error:
        hint = "If memory ran out, close other programs or set `ai_device` to `cpu`."
        raise HitpointError("engine_failed", _failure("run", model, error), hint=hint) from error
    frames = np.ascontiguousarray(audio[0, :2, : round(prompt.seconds * rate)].float().cpu().numpy().T)
    cache.write(cache.key("neural-pace", model.content, __name__), str(time.monotonic() - started).encode())
    return frames, rate


def _run_open(pipeline: Any, prompt: Prompt, check: Callable[[], None], common: dict[str, Any]) -> Any:
    # The sampler's last step ends at zero noise, outside the range that torchsde was given, and it says so each time.
    warnings.filterwarnings("ignore", "Should have t", module="torchsde")
    latents = pipeline(
        prompt.text,
        negative_prompt=prompt.avoid,
        guidance_scale=_GUIDANCE,
        audio_end_in_s=prompt.seconds,
        callback=lambda *_: check(),
        output_type="latent",
        **common,
    ).audios
    # The model always makes its full 47 s. Decoding only what is needed saves most of the decoder's memory.
    needed = math.ceil(prompt.seconds * pipeline.vae.config.sampling_rate / pipeline.vae.hop_length)
    return pipeline.vae.decode(latents[..., : needed + _DECODE_MARGIN]).sample


def _run_3(pipeline: Any, prompt: Prompt, check: Callable[[], None], common: dict[str, Any]) -> Any:
    """A distilled model has its guidance built in, and takes no negative prompt."""
    distilled = pipeline.scheduler.config.stochastic_sampling
    guidance = {} if distilled else {"negative_prompt": prompt.avoid, "guidance_scale": _GUIDANCE}
    return pipeline(
        prompt.text, duration=prompt.seconds, callback_on_step_end=lambda *_: check() or {}, **guidance, **common
    ).audios


def _failure(verb: str, model: NeuralModel, error: Exception) -> str:
    reason = str(error).replace(str(model.folder), model.name).strip().partition("\n")[0][:300]
    return f"Cannot {verb} the model {model.name}: {reason or type(error).__name__}"
