"""What a cue's `edit`, `sync` and `kind: reverse` ask of its sound: their checks, and the order for the sound."""

from ..dsp.finish.recording import recording_settings
from ..dsp.finish.reverb import added_seconds
from ..schema import limits
from ..schema.cue_sheet import Cue
from ..schema.edit import UNEDITED
from ..schema.errors import Faults, HitpointError
from ..schema.landing import is_suck_in
from ..schema.own_file import OwnFile
from ..schema.take import Take
from ..sounds.kept_part import Part, between_points, kept_part
from ..sounds.placeable import SoundOrder, UserFile
from .new_sound import NewSound


def sound_order(cue: Cue, source: Take | UserFile, sample_rate: int, label: str) -> SoundOrder:
    sync = cue.sync if cue.sync_at_s is None else "hit"
    own_sync_s = source.own.sync_s if isinstance(source, UserFile) else None
    sync_s = cue.sync_at_s if cue.sync_at_s is not None else 0.0 if sync == "start" else own_sync_s
    suck_in = is_suck_in(cue) and not (isinstance(source, Take) and source.kind == "reverse")
    return SoundOrder(
        source,
        sample_rate,
        cue.finish.given,
        sync_s,
        label,
        edit=cue.edit or UNEDITED,
        edge=None if sync == "hit" else sync,
        suck_in=suck_in,
        suck_in_s=cue.length_s if suck_in and "length_s" in cue.model_fields_set else None,
    )


def edited_seconds(cue: Cue, source: NewSound | Take | OwnFile, whole_s: float, where: str, faults: Faults) -> float:
    """At most the length of what the cue plays. `whole_s` is that of a take with its finish, or of a file."""
    edit = cue.edit or UNEDITED
    try:
        part = between_points(edit, whole_s) if isinstance(source, NewSound) else kept_part(source, edit, whole_s)
    except HitpointError as error:
        faults.add(f"{where}/edit/{error.field or 'hit'}", error.message, error.hint, error.code)
        return whole_s
    seconds = part.seconds * edit.stretch
    _check_sync_point(cue, part, whole_s, where, faults)
    if edit.stretch > 1 and seconds > (most_s := limits.AUDIO_FILE_SECONDS[1]):
        message = f"The stretched sound would be {seconds:.1f} s long; the limit is {most_s:g} s."
        faults.add(f"{where}/edit/stretch", message, "Keep less of it with `in_s` and `out_s`.")
    if edit.reverse and is_suck_in(cue):
        faults.add(f"{where}/edit/reverse", "`kind: reverse` turns the sound round already.", "Keep one of them.")
    room = recording_settings(cue.finish.given) if isinstance(source, OwnFile) else None
    tail_s = added_seconds(room) if room else 0
    if (edit.fade_in_s or 0) > (faded_s := seconds + tail_s * is_suck_in(cue)):
        message = f"The fade is longer than the edited sound, which is {faded_s:.3f} s long."
        faults.add(f"{where}/edit/fade_in_s", message, "Shorten the fade.")
    return seconds + tail_s


def _check_sync_point(cue: Cue, part: Part, whole_s: float, where: str, faults: Faults) -> None:
    if cue.sync_at_s is None or part.start_s <= cue.sync_at_s <= part.stop_s:
        return
    if cue.sync_at_s > whole_s:
        message = f"The sync point is past the end of the sound, which is {whole_s:.3f} s long."
    else:
        message = f"The sync point is outside the part that the edit keeps, {part.start_s:.3f} to {part.stop_s:.3f} s."
    faults.add(f"{where}/sync_at_s", message, "Count seconds from the sound's first sample.")
