"""A piece of music in; its key, tempo and first beat out."""

from ..schema.base import Json
from ..schema.music import AnalyseMusic, Music
from ..tasks.music import find_key_and_tempo, music_file
from .job import job_flow


@job_flow()
def analyse_music(request: AnalyseMusic | Json) -> Music:
    """The key, tempo and first beat of the audio file, movie or MIDI file at `path`, each with its confidence.

    Raises `not_found`, `unsupported_audio` for damaged audio or a mute movie, or `invalid_request` for damaged MIDI.
    """
    file = music_file(request)
    with file.discreetly():
        return find_key_and_tempo(file)
