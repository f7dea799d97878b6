"""The built-in synthesiser."""
