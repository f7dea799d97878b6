"""Sorts the user's samples into categories, and picks among them."""
