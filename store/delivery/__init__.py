"""The files of a delivery."""
