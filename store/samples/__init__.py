"""The sample library on disk: its index, its scan, and what its files say about themselves."""
