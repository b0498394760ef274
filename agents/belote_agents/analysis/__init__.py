"""Questions about one position or one deal, and flat rows about many games."""
