"""The finish chain: from a take's layers to the sound that is delivered."""
