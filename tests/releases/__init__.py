"""What `tests/test_releases.py` needs to run a released commit beside today's code."""
