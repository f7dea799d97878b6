"""The steps that find a piece's key and tempo, once for each file's content."""

from dataclasses import dataclass

from ..picture.fingerprint_store import digest_of, fingerprint_of
from ..schema.music import Music
from ..schema.own_file import OwnFile
from ..schema.paths import is_midi_name
from ..sheets import music
from ..store import user_files
from .kinds import Outcome, cached, step
from .movies import fingerprint_movies


@dataclass(frozen=True)
class _Order:
    file: OwnFile
    digest: str

    @property
    def content(self) -> str:
        return self.digest

    @property
    def label(self) -> str:
        return self.file.name


class Analysed(Outcome):
    music: Music


music_file = step("Opening the music")(music.music_file)


def find_key_and_tempo(file: OwnFile) -> Music:
    if is_midi_name(file.path):
        return _analyse_midi([_Order(file, user_files.digest(file.path))])[0].music
    if not music.has_guide(file.path):
        return _analyse_sound([_Order(file, user_files.digest(file.path))])[0].music
    fingerprint_movies([file.path])
    return _analyse_guide([_Order(file, digest_of(file.path))])[0].music


@cached("Finding the key", Analysed)
def _analyse_midi(order: _Order) -> Analysed:
    return Analysed(music=music.music_of_midi(order.file))


@cached("Finding the key and the tempo", Analysed)
def _analyse_sound(order: _Order) -> Analysed:
    return Analysed(music=music.music_of_sound(user_files.sound_track(order.file.path)))


@cached("Finding the key and the tempo", Analysed)
def _analyse_guide(order: _Order) -> Analysed:
    return Analysed(music=music.music_of_guide(fingerprint_of(order.file.path, order.digest)))
