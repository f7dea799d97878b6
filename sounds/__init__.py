"""Words, styles, sources, adjustments and the sample library."""
