import json

import matplotlib.image
import pytest
import soundfile


@pytest.fixture(scope="module")
def anvil(cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("anvil")
    flags = [
        "--length",
        1,
        "--variations",
        1,
        "--seed",
        3,
        "--name",
        "$x^ \x1b[31m 鐘",
        "--finish",
        "tail_s=1",
        "--out",
        out,
    ]
    done = cli.run("generate", "an", "anvil", "zorblax", *flags)
    assert "Not understood, so ignored: zorblax" in done.stdout
    assert "\x1b" not in done.stdout
    return json.loads((out / "result.json").read_text())["variations"][0]["take_id"]


def test_from_words_to_a_changed_take_to_a_file(cli, anvil, tmp_path):
    assert "Dry run" in cli.run("adjust", anvil, "far away", "--dry-run").stdout
    adjusted = cli.run("adjust", anvil, "roomy", "--set", "space=plate", "--change", "crack_level_db=-2").stdout
    assert "more_reverb  ok" in adjusted
    assert "Version    2" in cli.run("takes", "show", "last").stdout
    assert (
        cli.run("export", "last", "--format", "flac", "--rate", 96000, "--dither", "off", "--out", tmp_path).returncode
        == 0
    )
    assert [soundfile.info(path).samplerate for path in tmp_path.glob("*.flac")] == [96000]
    assert anvil in cli.run("takes", "--search", "zorblax -adjusted").stdout
    assert json.loads(cli.run("takes", "--json", "list", "--search", "zorblax").stdout)["total"] == 2


def test_nothing_to_change_is_a_refusal_with_or_without_a_dry_run(cli, anvil):
    request = {"take_id": anvil, "moves": ["cleaner"]}
    error = cli.call("adjust_take", request, exits=2)["error"]
    assert error["code"] == "nothing_to_change"
    assert cli.call("adjust_take", request | {"dry_run": True}, exits=2)["error"] == error
    assert cli.call("adjust_take", request | {"moves": ["wider"], "dry_run": True})["job_id"] == ""
    assert cli.run("adjust", anvil, "--set", "reverb").returncode == 1


def test_a_plot_marks_the_hit_and_overwrites_nothing(cli, anvil, tmp_path):
    paths = [cli.run("takes", "plot", anvil, "--out", tmp_path / "a.png").stdout.strip() for _ in range(2)]
    assert paths == [str(tmp_path / "a.png"), str(tmp_path / "a 2.png")]
    red, green, _ = matplotlib.image.imread(paths[0])[..., :3].transpose(2, 0, 1)
    marked = ((red > 0.8) & (green < 0.45)).mean(0)
    assert marked.max() > 0.6
    assert 0.2 < marked.argmax() / len(marked) < 0.35


def test_preview_and_styles(cli):
    assert "Unknown  zorblax" in cli.run("preview", "a steel zorblax").stdout
    assert "sub-minimal.dry-punch" in cli.run("styles").stdout
    assert [style["kind"] for style in cli.call("list_styles")["styles"]].count("hit") == 13
