"""A sheet, a reel or a show travels to another home, with all that it needs there."""
