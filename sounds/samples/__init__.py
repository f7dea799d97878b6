"""The user's sample library."""
