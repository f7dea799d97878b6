"""What becomes of the cuts that arrive in a watched folder."""
