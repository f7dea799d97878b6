"""Writes a movie with a track under it: the picture copied, or a small copy for review."""
