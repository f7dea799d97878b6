"""Adjusts a take by words and controls."""
