"""Real scores with a known key or tempo, played by FluidSynth, for `music.py`."""

import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import mido

SOUND_FONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
GAME_MUSIC = (Path("/usr/share/games/openttd/baseset/openmsx"), Path("/usr/share/planetblupi/music"))
SECONDS = 60
PROGRAMS = (0, 48, 61, 46, 19, 52, 24, 71)
"""Piano, strings, brass, harp, organ, choir, guitar and clarinet."""


@dataclass(frozen=True)
class Piece:
    group: str
    path: Path
    key: tuple[int, str] | None
    bpm: float | None
    """None if it changes."""


def game_music(folder: Path) -> Iterator[Piece]:
    for path in sorted(path for source in GAME_MUSIC for path in source.glob("*.mid")):
        try:
            events = list(mido.MidiFile(path, clip=True))
        except mido.KeySignatureError:
            continue
        yield _played("game music", events, folder / f"{path.stem}.wav", None)


def chorales(folder: Path, chosen: slice) -> Iterator[Piece]:
    """Those whose written key is also their last bass note. The others are in church modes."""
    music21 = import_module("music21")
    paths = sorted(path for path in music21.corpus.getComposer("bach") if path.suffix == ".mxl")
    chance = random.Random(1)
    for number, path in enumerate(chance.sample(paths, chosen.stop)[chosen]):
        score = music21.converter.parse(path)
        key = score.recurse().getElementsByClass("Key").first()
        if not key or key.tonic.pitchClass != min(score.parts[-1].flatten().notes[-1].pitches).pitchClass:
            continue
        try:
            score.write("midi", folder / "chorale.mid")
        except music21.repeat.ExpanderException:
            continue
        shift = chance.randint(-6, 5)
        events = _arranged(folder / "chorale.mid", PROGRAMS[number % len(PROGRAMS)], shift, chance.uniform(70, 150))
        yield _played("chorales", events, folder / f"{path.stem}.wav", ((key.tonic.pitchClass + shift) % 12, key.mode))


def _arranged(path: Path, program: int, shift: int, bpm: float) -> list[mido.Message]:
    file = mido.MidiFile(path)
    for event in (event for track in file.tracks for event in track):
        if event.type == "set_tempo":
            event.tempo = mido.bpm2tempo(bpm)
        elif event.type == "program_change":
            event.program = program
        elif event.type in ("note_on", "note_off"):
            event.note += shift
    return list(file)


def _played(group: str, events: list[mido.Message], path: Path, key: tuple[int, str] | None) -> Piece:
    """The first minute. Its ticks are tenths of a millisecond."""
    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=1_000_000)])
    tempos = {}
    now_s = 0.0
    last_tick = 0
    for event in events:
        if (now_s := now_s + event.time) > SECONDS:
            break
        if event.type == "set_tempo":
            tempos[now_s] = event.tempo
        elif not event.is_meta:
            track.append(event.copy(time=round(now_s * 10_000) - last_tick))
            last_tick = round(now_s * 10_000)
    track.extend(mido.Message("control_change", channel=channel, control=123) for channel in range(16))
    if not path.exists():
        mido.MidiFile(ticks_per_beat=10_000, tracks=[track]).save(path.with_suffix(".mid"))
        command = ["fluidsynth", "-niq", "-r", "22050", "-F", path, SOUND_FONT, path.with_suffix(".mid")]
        subprocess.run(command, check=True, capture_output=True)
    distinct = set(tempos.values()) or {500_000}
    return Piece(group, path, key, 60e6 / distinct.pop() if len(distinct) == 1 else None)
