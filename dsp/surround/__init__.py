"""Stereo and multichannel sounds, spread over a layout and panned."""
