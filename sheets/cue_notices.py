"""The warnings about a cue that need no audio, so that a dry run gives them too."""

import re
from collections.abc import Sequence

from ..schema.base import Json
from ..schema.cue_sheet import Cue
from ..schema.delivery import Notice
from ..schema.layouts import LAYOUTS, Layout
from ..schema.output import STEREO
from ..schema.own_file import OwnFile
from ..schema.sound import SoundFields
from ..schema.sound_kinds import KINDS
from ..schema.take import Take
from ..sounds.idle_controls import idle_notices
from ..sounds.sources import source_named
from ..sounds.words.directions import kind_of
from ..store.formats.speakers import keeps_apart
from .cue_sounds import SourcedCue
from .new_sound import NewSound
from .parts import Part

_ENCODER_DELAY = (
    "The file does not state its encoder's delay, so the sound starts late, usually by 5 to 45 ms. "
    "Use `sync: hit`, `sync_at_s`, or the WAV file that it was made from."
)
_NO_END_MARK = "The file has no proper end, so it may be cut short. Check its tail."
_OTHER_TRACKS = (
    "The file has several sound tracks, and only its main one is played. "
    "Tracks play together only if all are mono. To place them all, export them as one multichannel WAV file."
)
_MANY_STROKES = re.compile(r"\b(?:ticking|ticks|beating|pulsing|pulses|heartbeats)\b", re.IGNORECASE)
_ONE_STROKE = "A tick is one stroke. For more, give the cue a `repeat`, like {every_seconds: 1, times: 8}."
_NOT_FITTED = (
    "Its take cannot be made again at another length, so it is only cut to its span. "
    "Give a `direction` for a sound that is fitted."
)


class CueNotices:
    """For the cues of one sheet. Each wording is read once, however many cues use it."""

    def __init__(self, default_finish: Json | None = None, layout: Layout = LAYOUTS["stereo"]) -> None:
        self._layout = layout
        self._default_finish = default_finish or {}
        self._by_wording: dict[str, list[Notice]] = {}
        self._told: set[str] = set()

    def of(self, item: SourcedCue, parts: Sequence[Part]) -> tuple[Notice, ...]:
        """Cues that share a sound are warned of its words once, at the first of them."""
        notices = []
        if ignored := (*item.ignored, *(key for layer in item.layers for key in layer.ignored)):
            text = f"Ignored, because they do not apply to this cue's source: {', '.join(ignored)}."
            notices.append(Notice(code="fields_ignored", text=text))
        for part in parts:
            source = part.source
            if isinstance(source, NewSound) and source.own_identity not in self._told:
                self._told.add(source.own_identity)
                notices += [_kept(part.kept, source.sound)] if part.kept else self._of_words(source.sound)
            if isinstance(source, OwnFile):
                notices += _of_file(part.cue, source, self._layout)
            elif len(parts) == 1:
                notices += self._of_finish(part.cue, source)
            if isinstance(source, NewSound) and not (item.cue.repeat or part.kept) and _asks_for_strokes(source.sound):
                notices.append(Notice(code="direction", text=_ONE_STROKE))
            if part.unfitted:
                notices.append(Notice(code="not_fitted", text=_NOT_FITTED))
        return tuple(notice.model_copy(update={"cue": item.id}) for notice in notices)

    def _of_finish(self, cue: Cue, source: NewSound | Take) -> list[Notice]:
        """The sheet's defaults are for the cues that they fit, so only a cue's own controls are warned of."""
        own = {name: value for name, value in cue.finish.given.items() if value != self._default_finish.get(name)}
        if not own:
            return []
        kind = source.kind if isinstance(source, Take) else kind_of(source.sound)
        return idle_notices(own, kind, source.layers if isinstance(source, Take) else KINDS[kind].layers)

    def _of_words(self, sound: SoundFields) -> list[Notice]:
        if not (sound.direction or sound.avoid or sound.pitch or sound.key):
            return []
        wording = sound.model_dump_json(exclude={"seed"}, exclude_unset=True)
        if wording not in self._by_wording:
            self._by_wording[wording] = source_named(sound.source).notices(sound)
        return self._by_wording[wording]


def _asks_for_strokes(sound: SoundFields) -> bool:
    return bool(_MANY_STROKES.search(sound.direction or "")) and kind_of(sound) == "tick"


def _kept(take: Take, sound: SoundFields) -> Notice:
    kind = kind_of(sound)
    asked = "another length" if kind == take.kind else f"a {kind}"
    text = f"It keeps the {take.kind} that it has on this home, but it now asks for {asked}."
    return Notice(code="take_kept", text=f"{text} To get that, set `kind: {kind}` on it.")


def _of_file(cue: Cue, file: OwnFile, layout: Layout) -> list[Notice]:
    texts = {}
    from_start = cue.sync == "start" if cue.sync_at_s is None else cue.sync_at_s == 0
    if "encoder_delay" in file.flaws and from_start:
        texts["encoder_delay"] = _ENCODER_DELAY
    if "no_end_mark" in file.flaws:
        texts["no_end_mark"] = _NO_END_MARK
    if "other_tracks" in file.flaws:
        texts["other_tracks"] = _OTHER_TRACKS
    if file.speakers and len(layout.channels) > STEREO:
        if file.guessed_order:
            texts["channels_guessed"] = f"The file states no layout, so it is taken to be {file.guessed_order}."
        if not keeps_apart(layout, file.speakers):
            texts["folded_down"] = f"The file's {len(file.speakers)} channels are folded down to {layout.name}."
    elif file.fold_down:
        texts["folded_down"] = file.fold_down
    return [Notice(code=code, text=text) for code, text in texts.items()]
