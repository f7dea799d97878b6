"""How loud a cue's sound is."""

from ...dsp.audio import gain_to_db
from ...dsp.loudness import sound_loudness
from ...dsp.onset import find_hit
from ...dsp.true_peak import true_peak
from ...schema.base import Record
from ...schema.measuring import CueLevel
from ...sheets.rendered import CueSound


class SoundLevel(Record):
    """At a gain of 0 dB; None for silence."""

    hit_lufs: float | None
    peak_dbtp: float | None
    hit_sample: int


def cue_level(cue_sound: CueSound, level: SoundLevel, gain_db: float | None = None) -> CueLevel:
    gain = cue_sound.cue.cue.gain_db if gain_db is None else gain_db
    hit, peak = (None if db is None else round(db + gain, 2) for db in (level.hit_lufs, level.peak_dbtp))
    return CueLevel(
        id=cue_sound.cue.id, name=cue_sound.cue.name, gain_db=gain, hit_loudness_lufs=hit, true_peak_dbtp=peak
    )


def sound_level(cue_sound: CueSound) -> SoundLevel:
    sound = cue_sound.sound
    rate = cue_sound.order.sample_rate
    audio = sound.store.load(sound.digest)
    hit = sound.sync_sample if cue_sound.order.sync_s is None else find_hit(audio, rate)
    peak = true_peak(audio)
    loudness = sound_loudness(audio, rate, hit)[1]
    return SoundLevel(hit_lufs=loudness, peak_dbtp=gain_to_db(peak) if peak else None, hit_sample=hit)
