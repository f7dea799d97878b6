"""The built-in five-layer synthesiser."""
