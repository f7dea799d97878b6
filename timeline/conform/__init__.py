"""Follows frames from one cut of a picture to the next."""
