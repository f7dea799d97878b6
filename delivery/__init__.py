"""Mixes a sheet's sounds, and writes the track, the clips and each hand-off format."""
