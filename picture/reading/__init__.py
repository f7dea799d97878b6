"""The parts of the movie reader: rate, timecode, frames by number, thumbnails and the guide."""
