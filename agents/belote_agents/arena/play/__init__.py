"""Playing one chunk of a contest's decks."""
