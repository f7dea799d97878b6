"""Stored reels: their present state, their history, their cuts and their notes."""
