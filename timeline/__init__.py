"""Exact time, placement and interchange. No audio is processed here."""
