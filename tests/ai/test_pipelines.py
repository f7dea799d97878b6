"""The real pipeline classes with tiny random weights. They make noise, so nothing here tests how a model sounds."""

import json
import os
import shutil
import string
import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.schema.neural import Prompt
from hitpoint.schema.provenance import verify
from hitpoint.schema.settings import Settings
from hitpoint.sounds.ai import engine as neural_engine
from hitpoint.sounds.ai.model import find_model
from hitpoint.store.progress import JobStopped
from support import Cli, read, sheet_of

if not os.environ.get("REQUIRE_AI"):
    pytest.importorskip("torch", reason="needs the `ai` extra; `make test-ai` runs these")
torch, diffusers, transformers, tokenizers = map(import_module, ("torch", "diffusers", "transformers", "tokenizers"))

RATE = 44100


def tokenizer():
    vocabulary = {token: number for number, token in enumerate(["<pad>", "<unk>", *string.printable])}
    letters = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="<unk>"))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=letters, pad_token="<pad>", model_max_length=128)


def stable_audio_open():
    vae = diffusers.AutoencoderOobleck(4, [2, 4, 4, 8, 8], [1, 1, 1, 1, 2], 2, 2, 2, RATE)
    text = transformers.T5Config(vocab_size=128, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2)
    return diffusers.StableAudioPipeline(
        vae=vae,
        text_encoder=transformers.T5EncoderModel(text),
        projection_model=diffusers.StableAudioProjectionModel(8, 8, 0, 512),
        tokenizer=tokenizer(),
        transformer=diffusers.StableAudioDiTModel(96, 2, 1, 4, 2, 2, 2, 8, 8, 16, 8),
        scheduler=diffusers.CosineDPMSolverMultistepScheduler(),
    )


def stable_audio_3():
    sizes = {"hidden_size": 8, "intermediate_size": 8, "head_dim": 4, "num_hidden_layers": 1, "vocab_size": 128}
    part = sizes | {"num_attention_heads": 2, "num_key_value_heads": 2}
    text = transformers.T5GemmaConfig(encoder=part, decoder=part, vocab_size=128, is_encoder_decoder=False)
    pipeline = diffusers.StableAudio3Pipeline(
        vae=diffusers.AutoencoderSAME(2, 256, 16, [2], [16], [1], 4, dim_heads=16),
        text_encoder=transformers.T5GemmaEncoderModel(text),
        tokenizer=tokenizer(),
        duration_embedder=diffusers.StableAudio3DurationEmbedder(8, 8),
        transformer=diffusers.StableAudio3DiTModel(4, 1, 64, 1, 1, 8, 8, 5, 8, num_memory_tokens=2),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(stochastic_sampling=True),
    )
    # Many weights start at zero, which would shut the prompt and the seed out.
    for weights in [*pipeline.transformer.parameters(), *pipeline.vae.parameters()]:
        torch.nn.init.normal_(weights, std=0.2)
    return pipeline


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    stable_audio_open().save_pretrained(root / "open")
    stable_audio_3().save_pretrained(root / "three")
    return root


def model_in(folder, **settings):
    return find_model(Settings(**{"ai_model": str(folder), "ai_steps": 3} | settings))


def run(model, check=lambda: None, **changes):
    with neural_engine.engine(model, check) as generate:
        return generate(Prompt(**{"text": "an anvil", "avoid": "music", "seconds": 1.5, "seed": 1} | changes))


@pytest.mark.parametrize("name", ["open", "three"])
def test_the_seed_and_the_words_decide_the_audio(folders, name, monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", lambda *address, **_: pytest.fail(f"looked up {address}"))
    model = model_in(folders / name, ai_steps=None)
    audio, rate = run(model)
    assert (audio.shape, audio.dtype, rate, model.steps) == ((66150, 2), np.float32, RATE, 100 if name == "open" else 8)
    assert np.isfinite(audio).all()
    model = model_in(folders / name)
    audio = run(model)[0]
    assert np.array_equal(run(model)[0], audio)
    assert not np.array_equal(run(model, seed=2)[0], audio)
    assert not np.array_equal(run(model, text="a door")[0], audio)
    assert np.array_equal(run(model, avoid="glass")[0], audio) == (name == "three")


@pytest.mark.parametrize("name", ["open", "three"])
def test_a_run_stops_between_steps_and_leaves_no_trace_in_the_next(folders, name):
    model, checks = model_in(folders / name), []
    audio = run(model, lambda: checks.append(1))[0]
    assert len(checks) == 1 + model.steps

    def stop_after_a_step():
        checks.pop()
        if len(checks) == 2:
            raise JobStopped

    with pytest.raises(JobStopped):
        run(model, stop_after_a_step, seed=5)
    assert np.array_equal(run(model)[0], audio)


def test_threads_share_one_loaded_model_without_disturbing_each_other(folders, monkeypatch):
    model, loads, load = model_in(folders / "open"), [], neural_engine._load
    monkeypatch.setattr(neural_engine, "_loaded", {})
    monkeypatch.setattr(neural_engine, "_load", lambda model: loads.append(model) or load(model))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda seed: run(model, seed=seed)[0], range(4)))
    assert np.array_equal(together, [run(model, seed=seed)[0] for seed in range(4)])
    assert len(loads) == 1


def test_damaged_weights_and_a_missing_device_are_explained_without_a_path(folders, tmp_path, monkeypatch):
    broken = shutil.copytree(folders / "open", tmp_path / "broken")
    next(broken.glob("vae/*.safetensors")).write_bytes(b"cut short")
    with pytest.raises(HitpointError, match="engine_not_ready: Cannot load the model broken") as caught:
        run(model_in(broken))
    assert str(tmp_path) not in caught.value.message
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(HitpointError, match="no `cuda` device"):
        run(model_in(folders / "open", ai_device="cuda"))


@pytest.fixture
def hub(folders):
    """A hub on loopback with one model, `maker/tiny`. It refuses the files whose names are in `refused`."""
    root = folders / "open"
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}
    files["model.safetensors"] = b"the same weights in another format"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, commit = self.path.partition("?")[0], "a" * 40
            server.asked.append(path)
            if "/resolve/" in path:
                name = path.split("/", 5)[5]
                body = None if name in server.refused else files.get(name)
            elif "/tree/" in path:
                tree = [
                    {"type": "file", "path": n, "size": len(b), "oid": sha1(b).hexdigest()} for n, b in files.items()
                ]
                body = json.dumps(tree).encode()
            else:
                info = {"id": "maker/tiny", "sha": commit, "siblings": [{"rfilename": name} for name in files]}
                body = json.dumps(info).encode()
            self.send_response(403 if body is None else 200)
            body = body or b""
            for header in {
                "X-Repo-Commit": commit,
                "ETag": sha1(body).hexdigest(),
                "Content-Length": len(body),
            }.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.refused = [], set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_from_download_to_delivery_with_the_real_command(hub, tmp_path):
    cli = Cli(tmp_path / "studio", HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HOME=str(tmp_path / "hf"))
    cli.env.pop("HF_TOKEN", None)
    cli.home.mkdir()
    cli.configure(ai_model="maker/tiny", ai_steps=2)
    anvil = {"direction": "an anvil", "source": "ai", "length_s": 1, "whoosh_s": 0.25}

    def call(tool, **arguments):
        return json.loads(cli.run("call", tool, "-", stdin=json.dumps(arguments)).stdout)

    try:
        assert "hitpoint ai download" in call("generate_impact", **anvil)["error"]["hint"]
        assert not hub.asked
        hub.refused = {"vae/diffusion_pytorch_model.safetensors"}
        refused = cli.run("ai", "download")
        assert (refused.returncode, "hf auth login" in refused.stderr) == (2, True)
        assert call("studio_status")["ai"] == {"enabled": True, "ready": False}
        hub.refused = set()
        folder = Path(json.loads(cli.run("ai", "download", "--json").stdout)["folder"])
        assert (folder / "model_index.json").exists() and not (folder / "model.safetensors").exists()
        hub.asked.clear()
        assert call("studio_status")["ai"] == {"enabled": True, "ready": True}

        (sound,) = call("generate_impact", **anvil, variations=1, stems=True)["result"]["variations"]
        assert (sound["hit"]["sample"], len(sound["stems"])) == (12000, 5)
        assert not read(sound["stems"]["body"])[:11900].round(3).any() and read(sound["file"]["path"]).any()
        assert verify(Path(sound["file"]["path"]))["source"]["model"] == "maker/tiny"
        sheet = sheet_of(anvil | {"at_seconds": 1, "generation_mode": "coherent"})
        assert call("render_cue_sheet", **sheet)["result"]["cues"][0]["placement_check"] == "ok"
        assert not hub.asked
    finally:
        cli.run("stop")
