"""The warnings about a cue that need no audio, so that a dry run gives them too."""

from ..schema.delivery import Notice
from ..schema.own_file import OwnFile
from ..schema.sound import SoundFields
from ..schema.take import Take
from ..sounds.sources import source_named
from .cue_sounds import NewSound, SourcedCue

_ENCODER_DELAY = (
    "The file does not state its encoder's delay, so the sound starts late, usually by 5 to 45 ms. "
    "Use `sync: hit`, `sync_at_s`, or the WAV file that it was made from."
)
_NO_END_MARK = "The file has no proper end, so it may be cut short. Check its tail."


class CueNotices:
    """For the cues of one sheet. Each wording is read once, however many cues use it."""

    def __init__(self) -> None:
        self._by_wording: dict[str, list[Notice]] = {}
        self._told: set[str] = set()

    def of(self, item: SourcedCue, source: NewSound | Take | OwnFile) -> tuple[Notice, ...]:
        """Cues that share a sound are warned of its words once, at the first of them."""
        notices = []
        if item.ignored:
            text = f"Ignored, because they do not apply to this cue's source: {', '.join(item.ignored)}."
            notices.append(Notice(code="fields_ignored", text=text))
        if isinstance(source, NewSound) and source.identity not in self._told:
            self._told.add(source.identity)
            notices += self._of_words(source.sound)
        if isinstance(source, OwnFile):
            notices += _of_file(item, source)
        return tuple(notice.model_copy(update={"cue": item.id}) for notice in notices)

    def _of_words(self, sound: SoundFields) -> list[Notice]:
        if not (sound.direction or sound.avoid):
            return []
        wording = sound.model_dump_json(include={"source", "direction", "avoid", "style", "controls"})
        if wording not in self._by_wording:
            self._by_wording[wording] = source_named(sound.source).notices(sound)
        return self._by_wording[wording]


def _of_file(item: SourcedCue, file: OwnFile) -> list[Notice]:
    texts = {}
    from_start = item.cue.sync == "start" if item.cue.sync_at_s is None else item.cue.sync_at_s == 0
    if "encoder_delay" in file.flaws and from_start:
        texts["encoder_delay"] = _ENCODER_DELAY
    if "no_end_mark" in file.flaws:
        texts["no_end_mark"] = _NO_END_MARK
    if file.fold_down:
        texts["folded_down"] = file.fold_down
    return [Notice(code=code, text=text) for code, text in texts.items()]
