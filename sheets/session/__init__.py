"""Carries what a mixer did to the delivered clips back into their sheet."""
