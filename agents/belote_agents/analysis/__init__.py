"""Questions about one position, and flat rows about many games."""
