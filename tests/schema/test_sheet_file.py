import json

import pytest

from hitpoint.schema.cue_sheet import Cue, CueSheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.roles import Role
from hitpoint.schema.settings import load_settings
from hitpoint.schema.sheet_file import anchor_paths, read_sheet
from hitpoint.schema.text import file_stem, is_plain_name

YAML = """\
timeline: {fps: 24, start_timecode: 10:00:00:00, duration_frames: 0100, sample_rate: 96000}
output: {bit_depth: 16, ceiling_db: -0.3, format: wav, dither: no}
cues:
  - &first
    id: 010
    name: no
    at_timecode: 10:00:02:00
    audio_path: sons/été.wav
    gain_db:
  - {<<: *first, id: 1.10, name: 2026-01-01}
"""


def load(tmp_path, content, name="reel.yaml"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(tmp_path / name)


def test_unquoted_yaml_means_what_the_editor_meant(tmp_path):
    sheet = CueSheet.model_validate(load(tmp_path, YAML).data)
    assert (sheet.name, sheet.timeline.fps, sheet.timeline.duration_frames) == ("reel", "24", 100)
    assert (sheet.output.bits, sheet.output.ceiling_db, sheet.output.dithered) == (16, -0.3, False)
    assert [(cue.id, cue.name, cue.at_timecode) for cue in sheet.cues] == [
        ("010", "no", "10:00:02:00"),
        ("1.10", "2026-01-01", "10:00:02:00"),
    ]
    assert {cue.audio_path for cue in sheet.cues} == {str(tmp_path / "sons" / "été.wav")}


@pytest.mark.parametrize(("typed", "fps"), [(24.0, "24"), (23.98, "23.976"), ("29.97 DF", "29.97df"), (29.97, "29.97")])
def test_frame_rates_as_people_type_them(typed, fps):
    assert CueSheet.model_validate({"timeline": {"fps": typed}, "cues": [{}]}).timeline.fps == fps


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["reel.yaml", "reel.JSON"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding, name):
    clean = load(tmp_path, YAML).data
    text = YAML if name.endswith("yaml") else json.dumps(clean, indent=1, ensure_ascii=False)
    assert load(tmp_path, text.replace("\n", "\r\n").encode(encoding), name).data == clean


def test_yaml_keeps_the_line_of_each_field(tmp_path):
    assert load(tmp_path, YAML).lines["/cues/0/at_timecode"] == 7


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
UNREADABLE = {
    "empty": ("a.yaml", "", "keys and values"),
    "list": ("a.json", "[]", "keys and values"),
    "tab": ("a.yaml", "cues:\n\t- x", "line 2"),
    "forgotten dash": ("a.yaml", "cues:\n  - id: A\n    id: B", "Line 3"),
    "repeated key": ("a.json", '{"cues": [], "cues": []}', "twice"),
    "trailing comma": ("a.json", '{"cues": [1,\n]}', "line"),
    "legacy yaml": ("a.yaml", "name: été".encode("cp1252"), "UTF-8"),
    "legacy json": ("a.json", '{"name": "été"}'.encode("cp1252"), "UTF-8"),
    "two documents": ("a.yaml", "a: 1\n---\nb: 2", "more than one"),
    "tag": ("a.yaml", "name: !boom", "tag"),
    "alias bomb": ("a.yaml", BOMB, "values"),
    "deep yaml": ("a.yaml", "[" * 100_000, "nest"),
    "deep json": ("a.json", "[" * 100_000, "nested"),
    "large": ("a.yaml", "#" * 4_000_001, "4 MB"),
}


@pytest.mark.parametrize(("name", "content", "cause"), UNREADABLE.values(), ids=list(UNREADABLE))
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(HitpointError) as refusal:
        load(tmp_path, content, name)
    assert refusal.value.code == "invalid_request"
    assert cause in f"{refusal.value.message} {refusal.value.hint}"


@pytest.mark.parametrize(
    ("text", "stem"),
    [
        ("../x", "_x"),
        ("a\nb", "a b"),
        ("CON", "_CON"),
        ("..", "_"),
        ("-rf", "rf"),
        ("爆" * 99, "爆" * 53),
        ("=1+1", "=1+1"),
    ],
)
def test_any_text_makes_a_safe_file_name(text, stem):
    assert file_stem(text) == stem
    assert is_plain_name(stem)


def test_variables_override_the_settings_file(home, monkeypatch):
    home.mkdir()
    (home / "settings.toml").write_text('exports = "drop"\ndefault_session_rate = 96000')
    monkeypatch.setenv("HITPOINT_DEFAULT_SESSION_RATE", "44100")
    assert (load_settings().exports, load_settings().default_session_rate) == (home / "drop", 44100)
    (home / "settings.toml").write_text('export = "drop"')
    with pytest.raises(HitpointError) as refusal:
        load_settings()
    assert (refusal.value.code, refusal.value.hint) == ("invalid_settings", "Did you mean `exports`?")


def test_every_key_that_is_declared_a_path_is_anchored(tmp_path):
    sheet = {"cues": [dict.fromkeys(Role.PATH.keys(Cue), "hit.wav")]}
    anchor_paths(sheet, tmp_path)
    assert set(sheet["cues"][0].values()) == {str(tmp_path / "hit.wav")}
    anchor_paths(top := dict.fromkeys(Role.PATH.keys(CueSheet), "cut.mov"), tmp_path)
    assert set(top.values()) == {str(tmp_path / "cut.mov")}
