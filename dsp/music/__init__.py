"""Finds the key and the tempo of a piece of music."""
