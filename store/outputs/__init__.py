"""The folders that jobs write: whole or not at all, and nothing overwritten."""
