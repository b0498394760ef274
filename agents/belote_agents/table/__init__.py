"""Who sits where, and moving many games on to the next decision that the caller must make."""
