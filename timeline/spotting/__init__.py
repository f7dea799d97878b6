"""Readers of marker lists and spotting spreadsheets. `files.read_spotting` chooses among them."""
