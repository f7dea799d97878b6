"""Carries a sheet over to a new cut."""
