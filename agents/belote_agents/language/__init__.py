"""A seat for a language model: the prompt that it is given, and reading a move from its reply."""
