"""Matches two guide tracks by their sound. `matching.py` has the steps."""

from .matching import Heard, heard, match_guides

__all__ = ["Heard", "heard", "match_guides"]
