"""A whole home as a pack, and its restore."""
