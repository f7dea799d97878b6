import json
import os
import shutil

import numpy as np
import pytest
import soundfile
from scipy import signal

from hitpoint.schema.errors import HitpointError
from hitpoint.sounds import take_audio
from hitpoint.store import takes
from hitpoint.store.database import transaction
from support import RATE, band_db, burst, read, save, sheet_of


def tone(hz, seconds=1.0, sign=1):
    time = np.arange(round(seconds * RATE))[:, None] / RATE
    return (sign * 0.5 * np.sin(2 * np.pi * hz * time) * np.exp(-5 * time) * np.ones(2)).astype(np.float32)


def knock(seed, hz=1500, **options):
    return signal.sosfilt(
        signal.butter(2, (300, hz), "bandpass", fs=RATE, output="sos"), burst(seed=seed, **options), axis=0
    )


def whoosh(seconds):
    rise = np.linspace(0, 1, round(seconds * RATE)) ** 4
    shape = np.r_[rise, np.linspace(1, 0, 4800) ** 2][:, None]
    return 0.2 * np.random.default_rng(1).normal(size=(len(shape), 2)) * shape


FILES = {
    "Hits/MetalImpact_01.wav": knock(1),
    "Hits/MetalImpact_02.flac": knock(2),
    "Hits/wood_impact.wav": knock(3),
    "Hits/Stone Impact é.wav": knock(4, lead=100),
    "Air/Fast_Woosh.wav": whoosh(0.5),
    "Air/slow whoosh.wav": whoosh(1.5),
    "Air/Tension_Riser.wav": whoosh(2),
    "Low/sub_boom.wav": tone(45),
    "Bits/glass_debris.wav": burst(seed=5, seconds=5),
    "Bits/snap_crack.wav": burst(seed=6, seconds=0.05),
}


def make_library(folder, files=FILES):
    for name, audio in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        save(folder / name, audio, subtype="PCM_24")
    return folder


@pytest.fixture
def library(flows, tmp_path):
    flows.add_samples({"path": str(make_library(tmp_path / "Trailer Kit"))})
    return tmp_path / "Trailer Kit"


def found(flows, **query):
    return {row.name: row for row in flows.list_takes({"scope": "samples", **query}).samples}


def built(flows, direction, **fields):
    result = flows.generate_impact({"direction": direction, "source": "samples", "spread": "Subtle", **fields})
    return [takes.get(sound.take_id) for sound in result.variations]


def names(take):
    return {layer: sample["name"] for layer, sample in take.made_from["samples"].items()}


def test_a_scan_measures_once_reports_broken_files_and_changes_none(flows, tmp_path):
    folder = make_library(tmp_path / "Kit")
    for junk in ("broken.wav", "._hidden.wav", "notes.txt"):
        (folder / junk).write_text("not audio")
    shutil.copy(folder / "Low/sub_boom.wav", os.fsencode(folder) + b"/\xff boom.wav")
    (folder / "loop").symlink_to(folder)
    before = {path: path.read_bytes() for path in folder.glob("[A-Z]*/*.*")}
    first, again = flows.add_samples({"path": str(folder)}), flows.add_samples({"path": str(folder / "Hits")})
    assert [(scan.measured, scan.unchanged, len(scan.folders)) for scan in (first, again)] == [(11, 0, 1), (0, 11, 1)]
    assert [(file.path, file.reason) for file in first.skipped] == [
        (f"{folder}/broken.wav", "It is not audio in a known format.")
    ]
    assert before == {path: path.read_bytes() for path in before}
    rows = found(flows)
    assert (rows["wood_impact"].hit_s, rows["wood_impact"].folder) == (pytest.approx(0.1, abs=5e-4), "Kit/Hits")
    assert (rows["slow whoosh"].review, rows["sub_boom"].brightness) == (True, "dark")


def test_a_scan_names_what_it_skips(flows, tmp_path):
    folder = make_library(tmp_path / "Kit", {"two.wav": np.r_[burst(level=0.3), burst(level=0.5)]})
    for name in ("a.m4a", "b.NCW", "cover.jpg", "back.jpg", "Old Door"):
        (folder / name).write_bytes(bytes(2000))
    soundfile.write(folder / "field.amb", np.tile(burst(), 2), RATE, format="WAVEX")
    soundfile.write(folder / "sun.au", burst(), RATE)
    scan = flows.add_samples({"path": str(folder)})
    assert {os.path.relpath(file.path, folder): file.reason for file in scan.skipped} == {
        "a.m4a": "It is not audio in a known format.",
        "b.NCW": "It is Kontakt, which Hitpoint cannot read.",
    }
    assert scan.notes == ["Passed over, because they are not named as sound files: .jpg (2), no ending (1)."]
    assert {name: row.review for name, row in found(flows).items()} == {"field": False, "sun": False, "two": True}


def test_what_an_earlier_version_indexed_is_measured_again_and_keeps_its_sync_point(flows, tmp_path):
    folder = tmp_path / "Kit"
    folder.mkdir()
    for name in ("hit one", "hit two"):
        with soundfile.SoundFile(folder / f"{name}.flac", "w", RATE, 2) as file:
            file.comment = "anvil"
            file.write(knock(1))
    flows.add_samples({"path": str(folder)})
    chosen = flows.set_sample({"sample_id": found(flows)["hit two"].sample_id, "sync_s": 0.2, "excluded": True})
    with transaction() as db:
        older = "json_set(json_remove(measures, '$.scan_version', '$.doubtful'), '$.hit_s', 0.4)"
        db.execute(f"UPDATE samples SET measures = {older}, words = name")
        db.execute("DELETE FROM state")
        db.execute("REPLACE INTO sample_words (rowid, words) SELECT id, words FROM samples")

    (take,) = built(flows, "hit", variations=1)
    assert take.hit_sample <= 0.101 * RATE
    unknown = flows.list_takes({"scope": "samples", "search": "anvil"})
    assert (unknown.total, "rescan" in unknown.notes[0]) == (0, True)
    (listed,) = found(flows, search="one").values()
    assert (listed.hit_s, listed.review) == (pytest.approx(0.1, abs=5e-4), False)
    scan = flows.rescan_samples()
    assert (scan.measured, scan.unchanged) == (1, 1)
    after = flows.list_takes({"scope": "samples", "search": "anvil"})
    assert (after.samples, after.notes) == ([listed, chosen], [])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"search": "whoosh"}, {"Fast_Woosh", "slow whoosh"}),
        ({"search": "MET imp -02"}, {"MetalImpact_01"}),
        ({"search": "metalimpact_02"}, {"MetalImpact_02"}),
        ({"search": "-hits -air -bits"}, {"sub_boom"}),
        ({"search": 'stone e" OR * NEAR('}, set()),
        ({"folder": "Sub / boom"}, {"sub_boom"}),
        ({"folder": "trailer kit", "search": "debris"}, {"glass_debris"}),
    ],
)
def test_search(flows, library, query, expected):
    assert set(found(flows, **query)) == expected


def test_what_the_user_sets_outlasts_an_edit_a_rename_and_removal(flows, library):
    sample_id = found(flows)["wood_impact"].sample_id
    flows.set_sample(
        {"sample_id": sample_id, "category": "Crack", "tags": ["DoorKnock"], "favorite": True, "sync_s": 0.2}
    )
    save(library / "Hits/wood_impact.wav", knock(3, seconds=1))
    assert flows.rescan_samples().measured == 1
    (library / "Hits/wood_impact.wav").rename(library / "Bits/renamed.wav")
    (library / "Low/sub_boom.wav").unlink()
    assert flows.rescan_samples().gone == 1
    assert (flows.remove_samples({"path": str(library)}).folders, found(flows)) == ([], {})
    flows.add_samples({"path": str(library)})
    (row,) = found(flows, search="knock", favorite=True).values()
    assert (row.sample_id, row.name, row.category, row.hit_s, row.length_s) == (sample_id, "renamed", "crack", 0.2, 1.1)
    assert flows.set_sample({"sample_id": sample_id, "sync_s": "auto"}).hit_s == pytest.approx(0.1, abs=5e-4)
    with pytest.raises(HitpointError, match="past the end"):
        flows.set_sample({"sample_id": sample_id, "sync_s": 2})


def test_a_build_plays_its_samples_as_they_are_on_one_hit(flows, library):
    a, b = built(flows, "metal", avoid="wood stone", seed=1, length_s=1)
    assert {names(a)["body"], names(b)["body"]} == {"MetalImpact_01", "MetalImpact_02"}
    assert {names(a)["whoosh"], names(b)["whoosh"]} == {"Fast_Woosh", "slow whoosh"}
    assert sorted(take.hit_sample / RATE for take in (a, b)) == pytest.approx([0.5, 1.5], abs=0.06)
    layers, original = take_audio.load_layers(a), read(next(library.glob(f"Hits/{names(a)['body']}.*")))
    body = layers["body"][np.flatnonzero(layers["body"][:, 0])[0] - 4800 :][: len(original)]
    assert np.allclose(body / abs(body).max(), original / abs(original).max(), atol=1e-5)
    for name in ("sub", "crack", "body", "debris"):
        assert abs(np.flatnonzero(layers[name][:, 0])[0] - a.hit_sample) <= 24
    assert np.flatnonzero(layers["debris"][:, 0])[-1] <= a.hit_sample + 2 * RATE
    assert [take.mix for take in built(flows, "metal", avoid="wood stone", seed=1, length_s=1)] == [a.mix, b.mix]
    (riser,) = built(flows, "a rising dry hit, no glass", variations=1)
    assert (names(riser)["whoosh"], "debris" in riser.layers, riser.finish.reverb) == ("Tension_Riser", False, 0)


@pytest.mark.parametrize(
    ("sub", "joins"), [(tone(50), True), (tone(50, sign=-1), False), (tone(900), False)], ids=range(3)
)
def test_a_full_hit_stands_alone_unless_asked_and_no_sub_cancels_it(flows, tmp_path, sub, joins):
    full = tone(50) + np.pad(burst(lead=0), ((0, RATE // 2), (0, 0)))
    files = {"trailer impact.wav": full, "sub.wav": sub, "crack.wav": burst(seconds=0.05)}
    flows.add_samples({"path": str(make_library(tmp_path / "Kit", files))})
    flows.set_sample({"sample_id": found(flows)["sub"].sample_id, "category": "sub", "sync_s": 0})
    flows.set_sample({"sample_id": found(flows)["trailer impact"].sample_id, "sync_s": 0})
    (plain,), (deep,) = (built(flows, words, variations=1) for words in ("a slam", "a deep slam"))
    assert (set(plain.layers), set(deep.layers)) == ({"body"}, {"body", "sub"} if joins else {"body"})
    if joins:
        layers = take_audio.load_layers(deep)
        assert -6 < band_db(layers["sub"], 20, 120) - band_db(layers["body"], 20, 120) < -2


def test_words_and_marks_steer_the_picks(flows, tmp_path):
    files = {f"{name} impact {n}.wav": knock(n, seconds=0.1) for name in ("metal", "wood", "stone") for n in range(3)}
    flows.add_samples({"path": str(make_library(tmp_path / "Kit", files))})
    flows.set_sample({"sample_id": found(flows)["wood impact 0"].sample_id, "excluded": True})
    from hitpoint.schema.sound import SoundFields
    from hitpoint.sounds.sources import source_named

    def bodies(**fields):
        sound = SoundFields(source="samples", **fields)
        return {next(iter(source_named("samples").gather(sound, seed)["A"].picks.values())).name for seed in range(30)}

    assert {name.split()[0] for name in bodies(direction="a stone", spread="Subtle")} == {"stone"}
    assert {name.split()[0] for name in bodies(direction="a stone", spread="Wild")} == {"metal", "wood", "stone"}
    assert "wood impact 0" not in bodies(direction="wood", spread="Subtle")


def test_cues_use_samples_and_takes_outlast_an_unplugged_drive(flows, library):
    sample_id = found(flows)["wood_impact"].sample_id
    flows.set_sample({"sample_id": sample_id, "sync_s": 0.25})
    build = {"id": "B", "at_seconds": 3, "direction": "metal", "source": "samples", "variations": 2}
    first = flows.render_cue_sheet(sheet_of({"at_seconds": 1, "sample_id": sample_id}, build))
    assert np.flatnonzero(read(first.track.path)[:, 0])[0] == RATE - 7200
    assert (first.cues[0].source.type, first.cues[1].onset_check.status) == ("upload", "ok")
    assert len({names(takes.get(take_id))["body"] for take_id in first.cues[1].source.variations.values()}) == 2
    library.rename(library.with_name("Unplugged"))
    assert "offline" in flows.rescan_samples().notes[0]
    assert [row.available for row in found(flows).values()] == [False] * 10
    assert flows.render_cue_sheet(sheet_of(build)).cues[0].source == first.cues[1].source
    for refused in ({"at_seconds": 1, "sample_id": sample_id}, build | {"id": "New"}):
        with pytest.raises(HitpointError):
            flows.render_cue_sheet(sheet_of(refused))


def test_of_several_hits_one_plays_and_a_file_that_broke_is_passed_over(flows, tmp_path):
    three = np.concatenate([knock(seed, seconds=0.9) for seed in range(3)])
    files = {
        "thud impact.wav": three,
        "other impact.wav": knock(1),
        "swish whoosh.wav": np.tile(np.pad(whoosh(0.4), ((0, 24000), (0, 0))), (3, 1)),
    }
    flows.add_samples({"path": str(make_library(tmp_path / "Kit", files))})
    (tmp_path / "Kit" / "other impact.wav").write_text("no longer audio")
    for sync_s in ("auto", 1.1):
        flows.set_sample({"sample_id": found(flows)["thud impact"].sample_id, "sync_s": sync_s, "category": "body"})
        for take in built(flows, "other"):
            spans = [np.ptp(np.flatnonzero(audio[:, 0])) for audio in take_audio.load_layers(take).values()]
            assert (names(take)["body"], len(spans), max(spans) < 1.1 * RATE) == ("thud impact", 2, True)


def test_an_empty_library_says_what_to_do(flows):
    with pytest.raises(HitpointError, match="invalid_request") as error:
        flows.generate_impact({"direction": "a slam", "source": "samples"})
    assert "hitpoint samples add" in error.value.hint


def test_an_agent_builds_changes_and_places_a_hit_and_never_sees_a_path(cli, agent, configure, tmp_path):
    folder = make_library(tmp_path / "SecretPlace" / "Kit")
    assert cli.run("samples", "add", folder).stdout.startswith("10 measured.")
    try:
        status = agent.call("studio_status")["samples"]
        assert (status["count"], status["scanning"], status["by_category"]["whoosh"]) == (10, False, 2)
        asked = {"direction": "Vast dark metal slam, deep boom", "source": "samples", "whoosh_s": 0, "spread": "Subtle"}
        made = agent.result("generate_impact", asked)
        bigger = agent.result(
            "adjust_take", {"take_id": made["variations"][0]["take_id"], "moves": ["bigger", "more_reverb"]}
        )
        take = agent.call("get_take", {"take_id": bigger["take"]["take_id"]})
        assert (made["source"], take["layers"]["body"]["source"], take["layers"]["body"]["name"]) == (
            "samples",
            "sample",
            None,
        )
        configure(share_samples=True)
        (row,) = agent.call("list_takes", {"scope": "samples", "search": "stone"})["samples"]
        sheet = sheet_of(
            {"at_timecode": "01:00:02:05", "take_id": take["take_id"]}, {"at_frame": 9, "sample_id": row["sample_id"]}
        )
        placed = agent.result("render_cue_sheet", sheet)
        assert [(cue["hit_sample"], cue["onset_check"]["status"]) for cue in placed["cues"]] == [
            (106_000, "ok"),
            (18_000, "ok"),
        ]
        assert (
            cli.run("samples", "set", row["sample_id"], "--tags", "a,b", "--exclude").stdout.count("excluded, a, b")
            == 1
        )
        assert "MetalImpact_02" in cli.run("samples", "list", "metal").stdout
        (folder / "Hits/Stone Impact é.wav").unlink()
        seen = [made, bigger, take, row, placed, agent.refused("render_cue_sheet", sheet)]
        reports = [path.read_text("utf-8") for path in (cli.home / placed["folder"]).glob("*.[cjo]*")]
        assert "SecretPlace" not in json.dumps([seen, reports])
    finally:
        cli.run("samples", "remove", folder)
