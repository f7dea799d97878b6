"""What libsndfile does not tell of a sound file: its chunks, frames and pages, its tags, and whether it is whole."""
