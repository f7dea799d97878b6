"""A mixer at work: edits delivered sessions with `rpp` and pyaaf2, and plays them with none of Hitpoint's code."""

from fractions import Fraction
from pathlib import Path

import aaf2
import numpy as np
import rpp
import soundfile
from aaf2 import components

RATE = 48000
REAPER_SHAPES = {0: lambda x: x, 1: lambda x: x * (2 - x), 2: lambda x: x * x, 5: lambda x: 3 * x**2 - 2 * x**3}
AMPLITUDE = "e4962321-2267-11d3-8a4c-0050040ef7d2"


def put(block, key, *values):
    line = [key, *(f"{value:.14f}" if isinstance(value, float) else str(value) for value in values)]
    if (old := block.find(key)) is None:
        block.insert(0, line)
    else:
        old[:] = line


def get(block, key, index=1, default=0.0):
    line = block.find(key)
    return float(line[index]) if line is not None and len(line) > index else default


def blocks(text):
    return rpp.loads(text.replace(";", "\n") + "\n")


class Project:
    def __init__(self, path):
        self.path = Path(path)
        self.root = rpp.loads(self.path.read_text("utf-8"))

    def find(self, cue):
        return next(
            (track, item)
            for track in self.root.findall("TRACK")
            for item in track.findall("ITEM")
            if item.find("NAME")[1].split()[0] == cue
        )

    def item(self, cue):
        return self.find(cue)[1]

    def track(self, cue):
        return self.find(cue)[0]

    def move(self, cue, samples):
        put(self.item(cue), "POSITION", get(self.item(cue), "POSITION") + samples / RATE)

    def trim(self, cue, start=None, stop=None):
        """In seconds from the HIT. Call it once for each item."""
        item = self.item(cue)
        hit = get(item, "SNAPOFFS")
        head = 0.0 if start is None else hit + start
        put(item, "LENGTH", (get(item, "LENGTH") if stop is None else hit + stop) - head)
        put(item, "POSITION", get(item, "POSITION") + head)
        put(item, "SOFFS", head)

    def delete(self, cue):
        track, item = self.find(cue)
        track.remove(item)

    def copy(self, cue, samples):
        track, item = self.find(cue)
        track.append(copy := rpp.loads(rpp.dumps(item)))
        put(copy, "POSITION", get(item, "POSITION") + samples / RATE)
        return copy

    def own_track(self, cue):
        track, item = self.find(cue)
        track.remove(item)
        self.root.append(new := blocks(f'<TRACK;NAME "Own {cue}";>'))
        new.append(item)
        return new

    def save(self, path=None):
        path = path or self.path.with_stem("mixed")
        path.write_text(rpp.dumps(self.root), "utf-8")
        return path

    def play(self, frames, channels=2):
        total = np.zeros((frames + 60 * RATE, channels))
        folders = []
        for track in self.root.findall("TRACK"):
            level = get(track, "VOLPAN", 1, 1) * (1 - get(track, "MUTESOLO"))
            for item in track.findall("ITEM"):
                audio = soundfile.read(self.path.parent / item.find("SOURCE").find("FILE")[1])[0]
                at, offset, length = (round(get(item, key) * RATE) for key in ("POSITION", "SOFFS", "LENGTH"))
                part = np.pad(audio, ((0, length), (0, 0)))[offset : offset + length]
                for key, distance in (("FADEIN", np.arange(length)), ("FADEOUT", length - np.arange(length))):
                    if fade := round(get(item, key, 2) * RATE):
                        part = part * REAPER_SHAPES[get(item, key)](np.minimum(distance / fade, 1))[:, None]
                gain = get(item, "VOLPAN", 1, 1) * get(item, "VOLPAN", 3, 1) * (1 - get(item, "MUTE"))
                total[at : at + length] += part * gain * level * np.prod(folders)
            depth = int(get(track, "ISBUS", 2))
            folders = [*folders, level] if depth > 0 else folders[: len(folders) + depth]
        return total[:frames]


class Aaf:
    """Lays the delivered master clips out in a new sequence that counts in samples, as a DAW's export does."""

    def __init__(self, file):
        self.file = file
        self.new = file.create
        self.old = next(file.content.toplevel())
        self.clips = {}
        for slot in (slot for slot in self.old.slots if slot.media_kind == "Sound"):
            unit = RATE / Fraction(str(slot.edit_rate))
            for _, at, part in slot.segment.segments[0].positions():
                if isinstance(part, components.SourceClip):
                    edit = {"mob": part.mob, "at": int(at * unit), "offset": 0, "length": int(part.length * unit)}
                    self.clips[part.mob.name.split()[0]] = edit | {"gain": 1, "fade_in": 0, "fade_out": 0}
        amplitude = self.new.ParameterDef(AMPLITUDE, "Amplitude", "", "Rational")
        file.dictionary.register_def(amplitude)
        self.gain = self.operation("9d2ea894-0968-11d3-8a38-0050040ef7d2", "Audio Gain")
        self.gain.parameters.append(amplitude)
        self.dissolve = self.operation("0c3bea41-fc05-11d2-8a29-0050040ef7d2", "Audio Dissolve")

    def operation(self, auid, name):
        operation = self.new.OperationDef(auid, name)
        self.file.dictionary.register_def(operation)
        operation.media_kind = "sound"
        operation.number_inputs = 1
        return operation

    def lay_out(self, early_s=0):
        """Each channel of each clip gets a track. The sequence starts `early_s` before the delivered one."""
        mob = self.new.CompositionMob("Mix")
        mob.usage = "Usage_TopLevel"
        clock = next(slot for slot in self.old.slots if slot.media_kind == "Timecode")
        timecode = self.new.Timecode(clock.segment.fps, clock.segment.drop, 100_000)
        timecode.start = clock.segment.start - early_s * clock.segment.fps
        mob.create_timeline_slot(clock.edit_rate).segment = timecode
        self.file.content.mobs.pop(self.old.mob_id)
        self.file.content.mobs.append(mob)
        for edit in self.clips.values():
            for channel, source in enumerate(slot for slot in edit["mob"].slots if slot.media_kind == "Sound"):
                own = edit | edit.get("channels", {}).get(channel, {})
                sequence = self.new.Sequence("sound")
                sequence.components.extend(self._parts(own, source.slot_id, early_s * RATE))
                mob.create_timeline_slot(RATE).segment = sequence
        return mob

    def _parts(self, edit, slot_id, early):
        part = self.new.SourceClip(edit["offset"], edit["length"], edit["mob"].mob_id, slot_id, "sound")
        if edit["gain"] != 1 or "effect" in edit:
            louder = self.new.OperationGroup(edit.get("effect", self.gain), edit["length"], "sound")
            louder.segments.append(part)
            louder.parameters.append(self.new.ConstantValue("Amplitude", Fraction(edit["gain"])))
            part = louder
        if edit.get("muted"):
            selector = self.new.Selector("sound", edit["length"])
            selector["Selected"].value = self.new.Filler("sound", edit["length"])
            selector["Alternates"].append(part)
            part = selector
        before = self.new.Filler("sound", early + edit["at"] + edit["fade_in"])
        after = self.new.Filler("sound", edit["fade_out"] + 1)
        return [before, *self._fade(edit["fade_in"]), part, *self._fade(edit["fade_out"]), after]

    def _fade(self, length):
        if not length:
            return []
        transition = self.new.Transition("sound", length)
        transition["OperationGroup"].value = self.new.OperationGroup(self.dissolve, length, "sound")
        transition["CutPoint"].value = 0
        return [transition]

    def play(self, frames, channels=2):
        """From the essence in the file, which has 24 bits."""
        total = np.zeros((frames + 60 * RATE, channels))
        for edit in (edit for edit in self.clips.values() if not edit.get("muted")):
            count = np.arange(edit["length"])
            rise = np.minimum(count / edit["fade_in"], 1) if edit["fade_in"] else 1
            fall = np.minimum((edit["length"] - count) / edit["fade_out"], 1) if edit["fade_out"] else 1
            for channel, slot in enumerate(slot for slot in edit["mob"].slots if slot.media_kind == "Sound"):
                raw = np.frombuffer(bytes(slot.segment.mob.essence.open().read()), np.uint8).reshape(-1, 3)
                audio = np.pad(raw, ((0, 0), (1, 0))).view("<i4")[:, 0] / 2**31
                part = audio[edit["offset"] :][: edit["length"]] * float(edit["gain"]) * rise * fall
                total[edit["at"] : edit["at"] + edit["length"], channel] += part
        return total[:frames]


def open_aaf(delivered):
    copy = Path(delivered).with_stem("mixed")
    copy.write_bytes(Path(delivered).read_bytes())
    return copy, aaf2.open(str(copy), "rw")
