"""Plans, imports and conforms a cue sheet."""
