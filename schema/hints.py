"""Hints that the command line acts on. It must be able to read them without loading the models."""

SPOT_IT = "Make a sheet from it with `spot_picture`, or with `hitpoint import`."
"""For a movie that was given as a list."""
