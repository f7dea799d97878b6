"""Finds the key and the tempo that a sheet should have, from the music's audio or its MIDI file."""

from itertools import pairwise
from math import floor
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import resample_poly

from ..dsp.music.attacks import attacks_in
from ..dsp.music.evidence import SURE, Evidence
from ..dsp.music.key import find_key
from ..dsp.music.notes import Notes, notes_in, notes_written
from ..dsp.music.tempo import find_tempo
from ..picture.fingerprint import GUIDE_RATE, Fingerprint
from ..schema import limits
from ..schema.base import Json
from ..schema.errors import HitpointError
from ..schema.music import AnalyseMusic, BeatFinding, KeyFinding, Music, TempoFinding
from ..schema.own_file import OwnFile
from ..schema.validation import validate
from ..store import handovers, scores
from ..store.formats.container import MOVIE_FORMATS, format_of, open_container
from ..store.formats.sound_track import SoundTrack
from ..store.progress import stop_if_asked
from ..timeline.midi import notes_of, open_midi, score_of

_WRITTEN = Evidence(1, "")
_WEIGHTS = (1, 0.7)
"""With equal weights, a pair with one side's polarity reversed would cancel."""


def music_file(request: AnalyseMusic | Json) -> OwnFile:
    file = handovers.named_file(validate(AnalyseMusic, request), "path", "asset_id", "document")
    if not file.path.is_file():
        hint = "Check the path, or reconnect its drive."
        raise HitpointError("not_found", f"There is no file at {file.path}.", "/path", hint)
    return file


def job_label(request: AnalyseMusic | Json) -> str:
    return Path(str(dict(request).get("path") or "Music")).name


def has_guide(path: Path) -> bool:
    """Whether a fingerprint can be made of it, at any length. Other formats are read whole, as a sample is."""
    with open_container(path) as container:
        return format_of(container) in MOVIE_FORMATS


def music_of_sound(track: SoundTrack) -> Music:
    mono = track.audio @ np.array(_WEIGHTS[: track.audio.shape[1]], np.float32)
    music = _music_of(np.asarray(resample_poly(mono, GUIDE_RATE, track.sample_rate), np.float32))
    if music.first_beat and not music.first_beat.review and "encoder_delay" in track.flaws:
        late = _verdict(Evidence(SURE / 2, "The file does not state its encoder's delay, so it starts late."))
        return music.model_copy(update={"first_beat": music.first_beat.model_copy(update=late)})
    return music


def music_of_guide(fingerprint: Fingerprint) -> Music:
    if not len(fingerprint.guide):
        raise HitpointError("unsupported_audio", f"{fingerprint.name} has no sound.", hint="Export it with its music.")
    return _music_of(fingerprint.guide / np.float32(2**15))


def _music_of(mono: np.ndarray) -> Music:
    key = _key(notes_in(mono, GUIDE_RATE))
    stop_if_asked()
    length_s = len(mono) / GUIDE_RATE
    if not (found := find_tempo(attacks_in(mono, GUIDE_RATE))):
        return Music(source="audio", length_s=length_s, key=key, tempo=None, first_beat=None)
    rivals = [round(found.rival_bpm)] if found.evidence.strength < SURE else []
    tempo = TempoFinding(
        bpm=found.bpm,
        alternatives=[found.bpm / 2, found.bpm * 2, *rivals],
        steady_s=found.steady_s and (round(found.steady_s[0], 1), round(found.steady_s[1], 1)),
        **_verdict(found.evidence),
    )
    beat = BeatFinding(seconds=round(found.first_beat_s, 3), **_verdict(found.beat_evidence))
    return Music(source="audio", length_s=length_s, key=key, tempo=tempo, first_beat=beat)


def music_of_midi(file: OwnFile) -> Music:
    """The key comes from the notes, because most programs write C major until they are told otherwise."""
    midi = open_midi(scores.read_midi(file), file.name)
    score = score_of(midi, file.name)
    if (length_s := midi.length) > limits.TRACK_SECONDS:
        message = f"{file.name} is over {limits.TRACK_SECONDS // 3600} hours long."
        raise HitpointError("invalid_request", message, hint="Export one piece at a time.")
    values = ([change[1:] for change in changes] for changes in (score.tempos, score.meters))
    changes = sum(before != after for row in values for before, after in pairwise(row))
    return Music(
        source="midi",
        length_s=round(length_s, 6),
        key=_key(notes_written(notes_of(midi))),
        tempo=TempoFinding(bpm=round(60e6 / score.tempos[0][1], 6), changes=changes, **_verdict(_WRITTEN)),
        first_beat=BeatFinding(seconds=0, **_verdict(_WRITTEN)),
    )


def _key(notes: Notes) -> KeyFinding | None:
    if not (found := find_key(notes)):
        return None
    cents = None if notes.tuning_cents is None else round(notes.tuning_cents)
    return KeyFinding(
        name=found.key.name, runner_up=found.runner_up.name, tuning_cents=cents, **_verdict(found.evidence)
    )


def _verdict(evidence: Evidence) -> dict[str, Any]:
    confidence = floor(100 * evidence.strength) / 100
    return {"confidence": confidence, "review": confidence < SURE, "reason": evidence.doubt}
