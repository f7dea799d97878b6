"""From words to recipes, and from a cue sheet to a plan."""
