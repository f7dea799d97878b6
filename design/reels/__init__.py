"""Edits to a stored reel, and how they are taken back."""
