"""What each cue plays: its own source and its layers, each found on this home and fitted to the cue's span."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from ..dsp.finish.chain import NEW_TAKE
from ..dsp.finish.reverb import added_seconds
from ..schema.cue_sheet import FILE_KEYS, Cue, CueDefaults
from ..schema.errors import Faults, HitpointError
from ..schema.landing import is_suck_in, lies_before_cue
from ..schema.own_file import OwnFile
from ..schema.packed import PackedSounds
from ..schema.sound_kinds import DEFAULT_KIND, SHORTEST_S
from ..schema.take import Take
from ..sounds.lengths import UNFITTED, Fit, lengths_of
from ..sounds.own_files import own_file
from ..sounds.styles import can_be_read
from ..sounds.words.directions import kind_of
from ..store import packed, takes
from ..timeline.clock import exact
from ..timeline.spans import Span
from .cue_edits import edited_seconds
from .cue_sounds import SourcedCue, SourcedLayer
from .filling import SUCK_IN_KEYS
from .fitting import Room, made_again, over, span_fit
from .new_sound import NewSound


@dataclass(frozen=True)
class Part:
    """One source of a cue."""

    cue: Cue
    """Gives its finish, its edit and its sync point."""
    field: str
    """The pointer to the cue or layer that has those."""
    source_field: str
    """The pointer to blame if the sound cannot be had."""
    source: NewSound | Take | OwnFile
    variations: tuple[NewSound, ...] = ()
    seconds: float = 0
    """The sound's length; a guess for one that is still to be made."""
    lead_s: float = 0
    """The most that it can sound before its sync point."""
    gain_db: float = 0
    offset_ms: float = 0
    kept: Take | None = None
    """The take that the cue has on this home, if its words now ask for another kind, or for another length of hit."""
    unfitted: bool = False
    """It is a take that the span would have fitted, if it could be made again."""


class Named(NamedTuple):
    """A part as the sheet gives it."""

    cue_id: str
    cue: Cue
    field: str
    owner: Cue
    """The cue or layer that names or describes its sound."""
    owner_field: str
    variations: tuple[NewSound, ...]
    rooms: list[Room]
    gain_db: float = 0
    offset_ms: float = 0
    from_pack: str | None = None


class Parts:
    """For the cues of one sheet. Each thing is looked up once, however many cues use it."""

    def __init__(
        self,
        sourced: Sequence[SourcedCue],
        spans: Sequence[Span],
        defaults: CueDefaults,
        faults: Faults,
        *,
        stored: bool,
    ) -> None:
        self._default_tail_s = defaults.finish.max_tail_s
        self._sourced = sourced
        self._spans = spans
        self._faults = faults
        self._take = cache(takes.get)
        self._take_of = cache(takes.find)
        self._packed = cache(packed.sounds)
        self._own_file = cache(partial(own_file, stored=stored))

    def of(self, index: int) -> list[Part]:
        """Raises `HitpointError`, with its source's field, for a sound that cannot be had."""
        return [self._measured(self.part(named)) for named in self.named(index)]

    def named(self, index: int) -> list[Named]:
        """The cue's own source, if it has one, and then its layers. Nothing is looked up."""
        item = self._sourced[index]
        owner = self._sourced[item.owner or 0].cue
        rooms = [room for link in item.chain if (room := self._room(link))]
        own = Named(item.id, item.cue, f"/cues/{index}", owner, f"/cues/{item.owner}", item.variations, rooms)
        own = own._replace(from_pack=item.cue.from_pack)
        return [*([] if item.only_layers else [own]), *(_of_layer(layer, own) for layer in item.layers)]

    def part(self, named: Named) -> Part:
        part = replace(self._found(named), gain_db=named.gain_db, offset_ms=named.offset_ms)
        pack = self._packed(named.from_pack)
        part = self._fitted(part, named.cue_id, named.rooms, pack)
        if not isinstance(part.source, NewSound):
            return part
        variations = tuple(new.as_packed(pack) for new in part.variations)
        return replace(part, source=part.source.as_packed(pack), variations=variations)

    def _room(self, index: int) -> Room | None:
        """A pattern's span bounds the pattern, and not each stroke."""
        cue = self._sourced[index].cue
        at, start, stop = self._spans[index]
        if at is None or cue.repeat or start is stop is None:
            return None
        at += exact(cue.offset_ms) / 1000
        return Room(None if start is None else at - start, None if stop is None else stop - at, cue, f"/cues/{index}")

    def _found(self, named: Named) -> Part:
        _, cue, field, owner, owner_field, variations, *_ = named
        key = next((key for key in ("take_id", *FILE_KEYS) if getattr(owner, key) is not None), None)
        if key is None:
            return Part(cue, field, owner_field, variations["AB".index(owner.pick)], variations)
        source_field = f"{owner_field}/{key}"
        try:
            if key == "take_id":
                return Part(cue, field, source_field, self._take(owner.take_id))
            file, seconds = self._own_file(key, getattr(owner, key))
        except HitpointError as error:
            raise HitpointError(error.code, error.message, source_field, error.hint) from None
        return Part(cue, field, source_field, file, seconds=seconds)

    def _fitted(self, part: Part, cue_id: str, rooms: list[Room], pack: PackedSounds) -> Part:
        source = part.source
        if before_s := next((room.before_s for room in rooms if room.before_s and is_suck_in(room.cue)), None):
            part = replace(
                part, cue=part.cue.model_copy(update={"length_s": round(max(float(before_s), SHORTEST_S), 6)})
            )
        if isinstance(source, Take):
            return self._take_fitted(part, source, cue_id, span_fit(source.kind, rooms, self._faults), pack)
        if isinstance(source, OwnFile) or not can_be_read(source.sound.style or None):
            return part
        kind = kind_of(source.sound)
        identity = source.as_packed(pack).identity
        held = self._take_of(identity) if kind != DEFAULT_KIND or source.fit != UNFITTED else None
        if held and (held.kind != kind or kind == DEFAULT_KIND):
            return replace(part, kept=held)
        fit = span_fit(kind, rooms, self._faults)
        part = self._held(part, fit)
        fit = over(fit, source.fit)
        return replace(part, source=source.fitted(fit), variations=tuple(new.fitted(fit) for new in part.variations))

    def _take_fitted(self, part: Part, take: Take, cue_id: str, fit: Fit, pack: PackedSounds) -> Part:
        if fit == UNFITTED:
            return part
        if not (new := made_again(take, cue_id, holds=fit.tail_s is not None, packed=pack)):
            return replace(part, unfitted=True)
        part = self._held(part, fit)
        if (fit := over(fit, new.fit)) == new.fit:
            return part
        new = new.fitted(fit)
        return replace(part, source=new, variations=(new,))

    def _held(self, part: Part, fit: Fit) -> Part:
        """A sound that holds to its `ends` is not cut short by the sheet's usual `max_tail_s`."""
        finish = part.cue.finish
        if fit.tail_s is None or finish.max_tail_s != self._default_tail_s:
            return part
        return replace(part, cue=part.cue.model_copy(update={"finish": finish.model_copy(update={"max_tail_s": None})}))

    def _measured(self, part: Part) -> Part:
        source = part.kept or part.source
        cue = part.cue
        finish = cue.finish.given
        if isinstance(source, Take):
            lead_s = source.hit_sample / source.sample_rate
            seconds = source.seconds + max(0, added_seconds(source.finish.but(finish)) - added_seconds(source.finish))
        elif isinstance(source, OwnFile):
            lead_s = seconds = part.seconds
        elif not can_be_read(source.sound.style or None):
            return part
        else:
            lead_s, tail_s = lengths_of(source.sound, source.fit)
            seconds = lead_s + tail_s + added_seconds((source.finish or NEW_TAKE).but(finish))
        seconds = edited_seconds(cue, source, seconds, part.field, self._faults)
        lead_s = seconds if cue.edit or lies_before_cue(cue) else cue.sync_at_s or lead_s
        return replace(part, seconds=seconds, lead_s=lead_s)


def _of_layer(layer: SourcedLayer, own: Named) -> Named:
    """A suck-in of a layered cue turns every layer round, and with it their order in time."""
    cue = layer.cue
    offset_ms = layer.offset_ms
    if is_suck_in(own.cue) and not layer.field.startswith(f"{own.field}/"):
        cue = cue.model_copy(update=own.cue.model_dump(include={"same_as", *SUCK_IN_KEYS}, exclude_unset=True))
        offset_ms = -offset_ms
    rooms = [
        room.later_by(exact(offset_ms) / 1000, cue)
        if is_suck_in(room.cue)
        else room.later_by(exact(layer.offset_ms) / 1000, layer.cue)
        for room in own.rooms
    ]
    sound = (layer.cue, layer.field, layer.variations)
    return Named(own.cue_id, cue, layer.field, *sound, rooms, layer.gain_db, offset_ms, own.from_pack)
