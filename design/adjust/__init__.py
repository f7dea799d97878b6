"""Changing a take with words and exact values."""
