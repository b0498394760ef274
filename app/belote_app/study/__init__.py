"""A study: guests play the same decks against agents that they are not told of."""
