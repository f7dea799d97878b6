"""Arrays in, arrays out. Audio is float32, frames by channels; nothing here touches a file."""
