import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from rebalances import RandomShow, edl, entries, places, scene, sheet

from cut_files import Overlay, label, write_fcp7
from hitpoint.reels.conforming import plan_conform
from hitpoint.reels.rebalancing import plan_conform_show
from hitpoint.schema.cue_sheet import FILE_KEYS
from hitpoint.schema.errors import Faults, HitpointError
from hitpoint.schema.finish import TAIL_CONTROLS
from hitpoint.schema.validation import salvage_sheet
from hitpoint.sheets.cue_sounds import source_cues
from movies import shot, write_movie
from recut import HOUR, Use
from support import save

A, B, C, D, E, F = map(scene, ("Arrival", "Bridge", "Chase", "Dawn", "Escape", "Finale"))
OLD = [[A, B, C], [D, E, F]]
NEW = [[A, B], [C, D, E, F]]


def conform(folder, sheets, old=OLD, new=NEW, **more):
    return plan_conform_show({"reels": entries(folder, sheets, old, new), "dry_run": True, **more})


def two_sheets(first, second, **fields):
    return [sheet("One", 1, OLD[0], *first), sheet("Two", 2, OLD[1], *second, **fields)]


def cues_at(*frames, prefix=""):
    return [{"name": f"{prefix}{frame}", "at": frame} for frame in frames]


def sheets_of(result):
    return [reel.sheet for reel in result.reels]


def sounds(*sheets):
    """By each cue's name, all that decides what is heard of it."""
    found = {}
    for data in (data for data in sheets if data["cues"]):
        faults = Faults()
        model = salvage_sheet(data, faults)
        sourced = source_cues(model.cues, model.defaults, faults)
        faults.raise_any()
        for item in sourced:
            cue, owner = item.cue, sourced[item.owner].cue
            is_file = any(getattr(owner, key) for key in FILE_KEYS)
            finish = {key: value for key, value in cue.finish.given.items() if not is_file or key in TAIL_CONTROLS}
            take = item.variations["AB".index(owner.pick)].identity if item.variations else owner.audio_path
            assert not item.ignored
            found[cue.name] = (
                take,
                finish,
                cue.gain_db,
                cue.offset_ms,
                cue.sync,
                cue.sync_at_s,
                cue.enabled,
                cue.anchor,
            )
    return found


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 40), marks=pytest.mark.slow)], ids=["few", "many"])
def test_no_cue_of_a_random_show_is_lost_doubled_or_wrong_and_all_find_their_way_back(tmp_path, seeds):
    seen = Counter()
    for seed in seeds:
        show = RandomShow(random.Random(seed))
        result = plan_conform_show({"reels": show.entries(tmp_path), "dry_run": True})
        found = places(result)
        assert sorted(cue["name"] for data in sheets_of(result) for cue in data["cues"]) == sorted(show.frames), seed
        for name, (reel, timecode, status) in found.items():
            seen[status] += 1
            assert status == "review" or (timecode and (reel, timecode)) in show.right_places(name), (seed, name)
        for reel in result.reels:
            written = [cue["at_timecode"] for cue in reel.sheet["cues"]]
            assert all(cue.new_timecode in (at, None) for cue, at in zip(reel.cues, written, strict=True))
        seen["changed reel"] += result.changed_reel
        assert {name: sound[0] for name, sound in sounds(*sheets_of(result)).items()} == {
            name: sound[0] for name, sound in sounds(*show.sheets).items()
        }

        count = len(result.reels)
        sides = ([*side, None][:count] for side in (show.new, show.old))
        back = conform(tmp_path, sheets_of(result), *sides)
        first = {cue["name"]: (n, cue["at_timecode"]) for n, data in enumerate(show.sheets, 1) for cue in data["cues"]}
        assert {name: place[:2] for name, place in places(back).items()} == first, seed
        assert sounds(*sheets_of(back)) == sounds(*show.sheets)
    cues = seen.total() - seen["changed reel"]
    assert seen["review"] < 0.03 * cues < seen["changed reel"]


def random_sheet(rng, name, hour, uses, file):
    def some(**choices):
        return {key: value for key, value in choices.items() if rng.random() < 0.3}

    def heard():
        finish = some(max_tail_s=rng.choice([1, 2]))
        return some(
            finish=finish, gain_db=-rng.randint(1, 9), offset_ms=5, sync="start", sync_at_s=0.1, anchor="action"
        )

    def made():
        controls = some(size=rng.choice(["Tight", "Heavy"]), mood="Dark")
        return some(seed=rng.randint(1, 2), length_s=rng.choice([2, 3]), controls=controls, pick="B", avoid="metal")

    words = [
        {"direction": "a knock"},
        {"style": "cinematic.colossal"},
        {"direction": "a", "style": "cinematic.colossal"},
    ]
    defaults = rng.choice(words) | made() | heard() | some(finish={"reverb": 0.4, "weight": 1.2}, enabled=False)
    cues = []
    ids = []
    for n in range(7):
        source = rng.choice([{}, made(), rng.choice(words), {"audio_path": file}, ids and {"same_as": rng.choice(ids)}])
        cues.append({"name": f"{name}{n}", "at": rng.randrange(144)} | (source or {}) | heard() | some(id=f"K{n}"))
        ids.append(cues[-1].get("id", f"C{n + 1:03}"))
    return sheet(name, hour, uses, *cues, defaults=defaults)


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 40), marks=pytest.mark.slow)], ids=["few", "many"])
def test_every_cue_keeps_its_sound_whatever_the_ids_defaults_and_ties(tmp_path, hit_file, seeds):
    new = [[A, F], [C, D], [E, B]]
    for seed in seeds:
        rng = random.Random(seed)
        sheets = [random_sheet(rng, name, hour, OLD[hour - 1], hit_file) for hour, name in ((1, "x"), (2, "y"))]
        result = conform(tmp_path, [*sheets, None], [*OLD, None], new)
        assert sounds(*sheets_of(result)) == sounds(*sheets), seed
        back = conform(tmp_path, sheets_of(result), new, [*OLD, None])
        assert sounds(*sheets_of(back)) == sounds(*sheets), seed


def test_cues_with_no_id_and_no_name_keep_their_sounds_when_their_order_changes(tmp_path):
    sheets = two_sheets([{"at": 100}, {"at": 10}, {"at": 50}], [{"at": 10}])

    def identities(data):
        model = salvage_sheet(data, Faults())
        return [cue.variations[0].identity for cue in source_cues(model.cues, model.defaults, Faults())]

    (gone, *stayed), (own,) = map(identities, sheets)
    assert list(map(identities, sheets_of(conform(tmp_path, sheets)))) == [stayed, [own, gone]]


def test_a_cue_that_changes_reel_is_in_both_reports_and_gets_its_id_back(tmp_path):
    sheets = two_sheets([{"id": "A", "at": 10}, {"id": "B", "name": "slam", "at": 100}], [{"id": "B", "at": 3}])
    result = conform(tmp_path, sheets)
    one, two = result.reels
    (left,) = one.left
    assert left == two.cues[1]
    assert (left.from_reel, left.to_reel, left.old_id, left.id, left.status) == ("One", "Two", "B", "B-2", "moved")
    assert (left.old_timecode, left.new_timecode) == ("01:00:04:04", "02:00:00:04")
    assert two.sheet["cues"][1] == {"id": "B-2", "name": "slam", "at_timecode": "02:00:00:04", "known_as": "id B"}
    assert [data["timeline"]["duration_frames"] for data in sheets_of(result)] == [96, 192]
    assert sheets_of(conform(tmp_path, sheets_of(result), NEW, OLD)) == sheets


def test_a_position_keeps_its_unit_and_its_place_in_the_frame_and_the_music_stays(tmp_path):
    cues = [{"at_frame": 100}, {"at_seconds": 4.51}, {"at_samples": 200_010}, {"at_bar": "3", "anchor": "action"}]
    cues += [{"at_bar": "3|2"}, {"at": 20, "anchor": "fixed"}]
    first = sheet("One", 1, OLD[0], *cues, timeline={"tempo": 120, "sample_rate": 48000})
    second = sheet("Two", 2, OLD[1], {"at": 1}, timeline={"sample_rate": 96000})
    one, two = conform(tmp_path, [first, second]).reels
    written = [{key: value for key, value in cue.items() if key.startswith("at_")} for cue in two.sheet["cues"][1:]]
    assert written == [{"at_frame": 4}, {"at_seconds": 0.51}, {"at_samples": 16_020}, {"at_seconds": 0.0}]
    assert [(cue.status, cue.new_timecode) for cue in one.cues] == [
        ("review", "01:00:04:12"),
        ("unchanged", "01:00:00:20"),
    ]


def test_reels_are_joined_and_a_fixed_cue_of_the_one_that_is_gone_is_review(tmp_path):
    sheets = two_sheets(cues_at(10), [*cues_at(50), {"name": "fixed", "at": 5, "anchor": "fixed"}])
    result = conform(tmp_path, sheets, new=[[A, B, C, D, E, F], None])
    assert places(result) == {
        "10": (1, "01:00:00:10", "unchanged"),
        "50": (1, "01:00:08:02", "moved"),
        "fixed": (1, "01:00:06:05", "review"),
    }
    gone = result.reels[1]
    assert (gone.new_cut, gone.sheet["cues"], len(gone.left), gone.warnings[0].code) == (None, [], 2, "reel_gone")
    assert result.doubt is None


def test_a_new_reel_has_the_settings_of_the_one_that_it_came_from_which_may_be_left_with_no_cue(tmp_path):
    sheets = two_sheets(cues_at(10), cues_at(50, 100), stems="none", defaults={"direction": "a bell"})
    result = conform(tmp_path, [*sheets, None], [*OLD, None], [OLD[0], [D], [E, F]])
    _, two, three = result.reels
    assert (two.sheet["cues"], two.doubt, [notice.code for notice in two.warnings]) == ([], None, ["no_cue_left"])
    assert (three.name, three.settings_from, three.old_cut) == ("new3", "Two", None)
    assert three.sheet | {"cues": []} == sheet("new3", 3, [E, F], stems="none", defaults={"direction": "a bell"})
    assert [cue.new_timecode for cue in three.cues] == ["03:00:00:02", "03:00:02:04"]


@pytest.mark.parametrize("third", [[scene("Tag"), scene("Titles")], [scene("Titles")]], ids=["unchanged", "trimmed"])
def test_a_reel_that_trades_nothing_is_as_in_a_single_conform(tmp_path, third):
    old = [scene("Tag"), scene("Titles")]
    sheets = [*two_sheets(cues_at(100), cues_at(1)), sheet("Three", 3, old, *cues_at(3, 50, 60))]
    asked = entries(tmp_path, sheets, [*OLD, old], [*NEW, third])
    single = plan_conform(asked[2] | {"dry_run": True}).model_dump(exclude_defaults=True)
    together = plan_conform_show({"reels": asked, "dry_run": True}).reels[2].model_dump(exclude_defaults=True)
    assert together.pop("name") == "Three"
    assert together == {key: single[key] for key in together} | {
        "old_cut": together["old_cut"],
        "new_cut": together["new_cut"],
    }
    assert together["sheet"] == single["sheet"]


def test_a_removed_cue_stays_in_its_reel_and_comes_back_in_another(tmp_path):
    middle = [[A], [B, D, E, F]]
    first = conform(tmp_path, two_sheets(cues_at(10, 50, 100), cues_at(1)), new=middle)
    assert places(first)["100"] == (1, None, "removed")
    second = conform(tmp_path, sheets_of(first), middle, [[A], [B, D, C, E, F]])
    assert places(second)["100"] == (2, "02:00:04:04", "moved")
    assert not second.reels[1].sheet["cues"][-1].keys() & {"enabled", "was"}


def test_footage_in_two_reels_goes_by_its_neighbours_or_is_review_with_the_reel_named(tmp_path):
    sheets = two_sheets(cues_at(10, 50), cues_at(1))
    assert places(conform(tmp_path, sheets, new=[[A], [D, B, E, F, B, C]]))["50"][:2] == (2, "02:00:08:02")
    result = conform(tmp_path, sheets, new=[[C, E, B, *map(scene, "vwxyz"), A], [D, B, F]])
    cue = next(cue for reel in result.reels for cue in reel.cues if cue.name == "50")
    assert (cue.status, cue.new_timecode) == ("review", "01:00:04:02")
    assert (cue.alternatives, cue.alternative_reels) == (["02:00:02:02"], ["Two"])
    assert "02:00:02:02 in Two" in cue.reason


def test_a_slate_stays_with_its_reel_when_the_scene_behind_it_leaves(tmp_path):
    slate = scene("Slate", 24)
    old = [[slate, A, B], [slate, C, D]]
    sheets = [sheet(f"R{n}", n, old[n - 1], *cues_at(5, 30, prefix=f"{n}.")) for n in (1, 2)]
    found = places(conform(tmp_path, sheets, old, [[slate, C, B], [slate, A, D]]))
    assert [found[name][:2] for name in ("1.5", "2.5")] == [(1, "01:00:00:05"), (2, "02:00:00:05")]
    assert [found[name] for name in ("1.30", "2.30")] == [(2, "02:00:01:06", "moved"), (1, "01:00:01:06", "moved")]


def test_one_reels_flattened_export_is_doubted_though_the_show_keeps_most_cues(tmp_path):
    sheets = two_sheets(cues_at(10, 50, 100), cues_at(*range(1, 9), prefix="two "))
    result = conform(tmp_path, sheets, new=[[scene("Reel 1 export", 90)], NEW[1]])
    assert result.doubt.startswith("One: 2 of the 2 cues")
    assert [places(result)[name][::2] for name in ("10", "50", "100")] == [(1, "review"), (1, "review"), (2, "moved")]


def test_overlays_and_ignored_tracks_are_judged_reel_by_reel(tmp_path):
    asked = entries(tmp_path, two_sheets(cues_at(10, 100), cues_at(50)), OLD, NEW)
    for key, uses in (("old_cut", OLD[0]), ("new_cut", NEW[0])):
        asked[0][key] = str(tmp_path / f"{key}.xml")
        write_fcp7(tmp_path / f"{key}.xml", uses, [Overlay("Burn-in", 0, 90), Overlay("Note", 100, 9)][: len(uses) - 1])
    result = plan_conform_show({"reels": asked, "ignore_tracks": ["V2", "V3"], "dry_run": True})
    assert places(result)["100"] == (2, "02:00:00:04", "moved")
    assert [len(reel.old_cut.passed_over) for reel in result.reels] == [2, 0]
    with pytest.raises(HitpointError, match="No reel has a track"):
        plan_conform_show({"reels": asked, "ignore_tracks": ["V9"]})


def test_cutdowns_are_each_conformed_alone(tmp_path):
    long = [A, B, C, D, E, F]
    asked = {
        "sheet": sheet("Trailer", 1, long, *cues_at(10, 50, 100, 150, 200, 250)),
        "old_cut": edl(tmp_path, "60", long),
    }
    short = [
        asked | {"new_cut": edl(tmp_path, "30", [A, F])},
        asked | {"new_cut": edl(tmp_path, "15", [F, scene("End card", 45)])},
    ]
    doubted = plan_conform_show({"reels": short, "dry_run": True})
    assert sheets_of(doubted) == [plan_conform(entry | {"dry_run": True}).sheet for entry in short]
    assert (doubted.counts["review"], [reel.name for reel in doubted.reels]) == (9, ["Trailer 30", "Trailer 15"])
    wrong = asked | {"new_cut": edl(tmp_path, "other", [scene("Other", 200), scene("More", 99), F])}
    result = plan_conform_show({"reels": [entry | {"cutdown": True} for entry in (*short, wrong)], "dry_run": True})
    assert [(reel.counts["removed"], bool(reel.doubt)) for reel in result.reels] == [(4, False), (5, False), (0, True)]
    assert [reel.cues[5].new_timecode for reel in result.reels[:2]] == ["01:00:02:10", "01:00:00:10"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"old_cut": None}, "/reels/1/old_cut"),
        ({"sheet": None}, "/reels/1/sheet"),
        ({"new_cut": "absent.edl"}, "/reels/1/new_cut"),
        ({"sheet": sheet("Two", 2, OLD[1], {"at": 1}, timeline={"fps": "25"})}, "/reels/1/sheet/timeline/fps"),
        ({"sheet": sheet("Two", 2, OLD[1], {"at": 1, "same_as": "C002b"})}, "/reels/1/sheet/cues/0/same_as"),
    ],
)
def test_a_fault_names_its_reel(tmp_path, change, field):
    one, two = entries(tmp_path, two_sheets(cues_at(100), cues_at(1)), OLD, NEW)
    with pytest.raises(HitpointError) as refused:
        plan_conform_show({"reels": [one, two | change]})
    assert refused.value.field == field


def filmed(folder, name, uses, hour):
    pictures = np.concatenate([shot(sum(use.name.encode()), 60)[: use.frames] for use in uses])
    return str(write_movie(folder / f"{name}.mov", pictures, timecode=f"{hour:02}:00:00:00"))


@pytest.mark.slow
def test_a_show_is_rebalanced_by_its_movies_and_its_lists_are_checked_by_them(tmp_path):
    slate = Use("Slate", 0, 24)
    old = [[slate, *uses] for uses in OLD]
    new = [[slate, replace(A, frames=40)], [slate, C, D, F]]
    sheets = [sheet(f"R{n}", n, old[n - 1], *cues_at(5, 30, 80, 130, prefix=f"{n}.")) for n in (1, 2)]
    lists = entries(tmp_path, sheets, old, new)
    movies = [
        {
            "sheet": sheets[n - 1],
            "old_cut": filmed(tmp_path, f"o{n}", old[n - 1], n),
            "new_cut": filmed(tmp_path, f"n{n}", new[n - 1], n),
        }
        for n in (1, 2)
    ]
    truth = places(plan_conform_show({"reels": lists, "dry_run": True}))
    assert (truth["1.130"], truth["1.80"]) == ((2, "02:00:01:10", "moved"), (1, None, "removed"))
    result = plan_conform_show({"reels": movies})
    for name, place in places(result).items():
        assert place == truth[name] or (truth[name][2], *place[::2]) == ("removed", truth[name][0], "review"), name
    assert [reel.new_shots for reel in result.reels] == [[], []]
    assert [data["picture"] for data in sheets_of(result)] == [entry["new_cut"] for entry in movies]

    later = [[slate, E, replace(A, frames=40)], [slate, C, D, F]]
    again = [
        {"sheet": data, "new_cut": filmed(tmp_path, f"l{n}", later[n - 1], n)}
        for n, data in enumerate(sheets_of(result), 1)
    ]
    assert places(plan_conform_show({"reels": again}))["2.80"] == (1, "01:00:01:08", "moved")
    back = [{"sheet": data, "new_cut": entry["old_cut"]} for data, entry in zip(sheets_of(result), movies, strict=True)]
    first = {cue["name"]: (n, cue["at_timecode"]) for n, data in enumerate(sheets, 1) for cue in data["cues"]}
    assert {name: place[:2] for name, place in places(plan_conform_show({"reels": back})).items()} == first

    both = [
        one | {"old_picture": two["old_cut"], "new_picture": two["new_cut"]}
        for one, two in zip(lists, movies, strict=True)
    ]
    assert places(plan_conform_show({"reels": both})) == truth
    both[1]["new_cut"] = edl(tmp_path, "wrong", [slate, D, C, F], 2)
    disputed = plan_conform_show({"reels": both}).reels[1].cues[-1]
    assert (disputed.status, disputed.new_timecode, disputed.alternatives) == ("review", "02:00:01:10", ["02:00:03:10"])
    with pytest.raises(HitpointError, match="old cut of R1 is a list and the old cut of R2 a movie"):
        plan_conform_show({"reels": [lists[0], movies[1]]})


@pytest.mark.slow
def test_a_show_is_rebalanced_by_its_guide_tracks(tmp_path):
    def guide(name, *seeds):
        parts = [np.random.default_rng(seed).normal(0, 0.1, 192_000) for seed in seeds]
        swells = [np.repeat(np.random.default_rng(seed).uniform(0.05, 1, 40), 4800) for seed in seeds]
        return str(save(tmp_path / f"{name}.wav", np.concatenate(parts) * np.concatenate(swells)))

    uses = [scene("any", 192)]
    reels = [
        {"sheet": sheet("R1", 1, uses, *cues_at(50, 150)), "old_cut": guide("o1", 1, 2), "new_cut": guide("n1", 1)},
        {"sheet": sheet("R2", 2, uses, *cues_at(40)), "old_cut": guide("o2", 3, 4), "new_cut": guide("n2", 2, 3, 4)},
    ]
    assert places(plan_conform_show({"reels": reels, "dry_run": True})) == {
        "50": (1, "01:00:02:02", "unchanged"),
        "150": (2, "02:00:02:06", "moved"),
        "40": (2, "02:00:05:16", "moved"),
    }


def check_a_random_show_of_movies(folder, seed):
    """Each movie has the same leader before its hour. Returns the cues' statuses."""
    rng = random.Random(seed)
    shots = [[(100 * seed + n, frame) for frame in range(rng.randint(24, 60))] for n in range(1, 13)]
    trimmed = [frames[rng.choice([0, 0, 6]) :] for frames in shots]
    trimmed.insert(rng.randrange(12), trimmed.pop(rng.randrange(12)))
    del trimmed[rng.randrange(12)]
    edges = [0, *sorted(rng.sample(range(2, 10, 2), rng.choice([1, 2, 3]))), 11]
    old, new = (
        [[frame for frames in side[a:b] for frame in frames] for a, b in pairwise(joints)]
        for side, joints in ((shots, [0, 4, 8, 12]), (trimmed, edges))
    )
    footage = {frames[0][0]: shot(frames[0][0], 60) for frames in shots}

    def movie(name, hour, frames):
        pictures = [*shot(0, 24), *(footage[take][frame] for take, frame in frames)]
        return str(write_movie(folder / f"{name}{hour}.mov", pictures, timecode=label(hour * HOUR - 24)))

    reels = [{} for _ in range(max(len(old), len(new)))]
    for hour, frames in enumerate(old, 1):
        cues = [{"name": str(frames[at]), "at": at, "anchor": "action"} for at in rng.sample(range(len(frames)), 12)]
        data = sheet(f"R{hour}", hour, [scene("any", len(frames))], *cues)
        reels[hour - 1] |= {"sheet": data, "old_cut": movie("old", hour, frames)}
    for hour, frames in enumerate(new, 1):
        reels[hour - 1]["new_cut"] = movie("new", hour, frames)
    truth = {str(f): (hour, label(hour * HOUR + at)) for hour, fs in enumerate(new, 1) for at, f in enumerate(fs)}
    result = plan_conform_show({"reels": reels, "dry_run": True})
    for name, (reel, timecode, status) in places(result).items():
        assert status == "review" or (timecode and (reel, timecode)) == truth.get(name), (seed, name)
    assert sum(result.counts.values()) == 36
    return Counter(result.counts)


@pytest.mark.slow
def test_no_cue_of_a_random_show_of_movies_is_lost_or_wrong(tmp_path):
    assert check_a_random_show_of_movies(tmp_path, 1)["review"] <= 3
