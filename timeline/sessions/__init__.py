"""Reads what a mixer's saved session plays: a Reaper project or an AAF."""
