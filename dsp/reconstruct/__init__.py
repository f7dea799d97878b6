"""Takes a recording apart: into layers that sum back to it, and into measures that new sounds grow from."""
