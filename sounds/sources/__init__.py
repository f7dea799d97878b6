"""Where a new take's audio comes from."""
