"""Measures a passage, against a baseline or a reference."""

import hashlib
from functools import partial

import numpy as np

from ...delivery.file_meter import TrackFile
from ...delivery.levels import passage_memory
from ...dsp.audio import as_stereo
from ...dsp.loudness import sound_loudness
from ...dsp.mix import Mixer, Voice
from ...dsp.onset import find_hit
from ...dsp.overview import spectrogram_db
from ...dsp.survey import Survey, survey
from ...schema import limits
from ...schema.base import Json
from ...schema.caller import caller
from ...schema.errors import HitpointError, blaming, did_you_mean
from ...schema.levels import Figures
from ...schema.library import Picture
from ...schema.measuring import Baseline, Compare, CueLevel, Measure, Measured, Measures
from ...schema.own_file import OwnFile
from ...schema.take import Take
from ...schema.text import quoted
from ...sounds.own_files import own_file
from ...sounds.take_audio import load_mix
from ...store import takes, user_files
from ...store.progress import report
from ...store.reels import records
from . import plot
from .deltas import difference, in_words, notable
from .passage import Passage
from .selection import Selection

MEASURING = "Measuring the mix"
_KEPT_BASELINES = 100
_FINE_PICTURE_S = 20


def find_baseline(asked: Measure, selection: Selection) -> Json | None:
    if asked.baseline is None:
        return records.of(selection.reel, "measure").get(_previous(selection))
    saved = records.of(selection.reel, "baseline")
    if asked.baseline not in saved:
        hint = did_you_mean(asked.baseline, saved) if saved else "`save_as` keeps one."
        raise HitpointError("not_found", f"There is no baseline {quoted(asked.baseline)}.", "/baseline", hint)
    return saved[asked.baseline]


def find_reference(asked: Compare) -> Take | OwnFile:
    keys = [key for key in ("audio_path", "asset_id", "take_id") if getattr(asked, key) is not None]
    if len(keys) != 1:
        field = f"/{keys[1] if keys else 'audio_path'}"
        raise HitpointError("invalid_request", "Give one reference.", field, "Name a sound file or a take.")
    with blaming(f"/{keys[0]}"):
        return takes.get(asked.take_id) if asked.take_id is not None else own_file(keys[0], getattr(asked, keys[0]))[0]


def survey_passage(passage: Passage, cues: list[CueLevel]) -> Survey:
    found = _survey(passage.track, passage.stop - passage.start, passage.arrangement.clock.sample_rate)
    hits = [cue.hit_loudness_lufs for cue in cues if cue.hit_loudness_lufs is not None]
    return Survey(found.measures.model_copy(update={"hit_loudness_lufs": max(hits, default=None)}), found.picture)


def survey_reference(source: Take | OwnFile) -> Measures:
    if isinstance(source, Take):
        audio = load_mix(source)
        rate = source.sample_rate
        hit = source.hit_sample
    else:
        with source.discreetly():
            audio, rate = user_files.decode(source.path)
        audio = as_stereo(audio)
        hit = find_hit(audio, rate)
    voice = Voice(lambda a, b: audio[a:b].copy(), hashlib.sha256(audio.tobytes()).hexdigest(), 0, 0, len(audio), 1)
    loudness = sound_loudness(audio, rate, hit)[1]
    measures = _survey(Mixer([voice], audio.shape[1]), len(audio), rate).measures
    return measures.model_copy(update={"hit_loudness_lufs": loudness and round(loudness, 2)})


def survey_delivery(file: TrackFile) -> Figures:
    return file.figures(partial(report, MEASURING))


def report_measures(
    asked: Measure, passage: Passage, found: Survey, cues: list[CueLevel], baseline: Json | None
) -> Measured:
    selection = passage.selection
    heard = passage.heard
    now = found.measures
    before = Measures.model_validate(baseline["measures"]) if baseline else None
    notes = list(heard.notes)
    if baseline and baseline["scope"] != _named(selection):
        notes.append("The baseline is of another range, or of other cues.")
    output = selection.plan.sheet.output
    if now.true_peak_dbtp is not None and (over := now.true_peak_dbtp - output.ceiling_db) > 0:
        then = "a delivery turns the whole track down to fit" if output.normalize == "ceiling" else "`normalize` is off"
        notes.append(f"The true peak is {over:.2f} dB over the ceiling; {then}.")
    if output.loudness_lufs is not None and output.normalize == "ceiling":
        notes.append(f"These levels are before the gain that aims a delivery at {output.loudness_lufs:g} LUFS.")
    measured = Measured(
        **dict(heard.model_copy(update={"notes": notes})),
        measures=now,
        baseline=Baseline(name=asked.baseline, version=baseline["version"]) if baseline else None,
        deltas=before and difference(now, before),
        changes=in_words(now, before) if before else [],
        cues=notable(cues, baseline["cues"] if baseline else {}),
        picture=_picture(passage, found) if asked.spectrogram else None,
    )
    hits = {cue.id: cue.hit_loudness_lufs for cue in cues}
    record = {"version": heard.version, "scope": _named(selection), "measures": now.model_dump(), "cues": hits}
    # A plan is a trial: the next one is to be compared with the reel, too.
    if not asked.plan_id:
        records.put(selection.reel, "measure", _previous(selection), record, keep=_KEPT_BASELINES)
    if asked.save_as:
        records.put(selection.reel, "baseline", asked.save_as, record, keep=_KEPT_BASELINES)
    return measured


def _survey(track: Mixer, frames: int, sample_rate: int) -> Survey:
    return survey(track, frames, sample_rate, passage_memory(), partial(report, MEASURING))


def _named(selection: Selection) -> str:
    return hashlib.sha256(repr((selection.ids, selection.start, selection.stop)).encode()).hexdigest()[:16]


def _previous(selection: Selection) -> str:
    return f"{_named(selection)} {caller().name}"


def _picture(passage: Passage, found: Survey) -> Picture:
    rate = passage.arrangement.clock.sample_rate
    start = passage.start
    stop = passage.stop
    if stop - start <= _FINE_PICTURE_S * rate:
        power_db = spectrogram_db(passage.track.mix(0, stop - start), rate, 1000)[1]
    else:
        power_db = 10 * np.log10(found.picture / (found.picture.max() + 1e-30) + 1e-15)
    marks = [(cue.target / rate, cue.id) for cue in passage.arrangement.cues if start <= cue.target < stop]
    marks = marks if len(marks) <= 2 * limits.LISTED_CUES else []
    return Picture(path=str(plot.draw(power_db, passage.selection.reel.name, (start / rate, stop / rate), marks)))
