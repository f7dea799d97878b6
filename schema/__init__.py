"""Requests, results, errors and settings. Importing this package is free: each module loads only what it needs."""
