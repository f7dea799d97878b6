"""Reads a direction: the lexicon, and what its words do to a recipe."""
