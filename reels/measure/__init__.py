"""Measures and judges part of a reel."""
