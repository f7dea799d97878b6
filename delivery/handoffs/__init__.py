"""The files that carry a delivery into a DAW or an editing program."""
