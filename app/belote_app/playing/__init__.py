"""A person's game against bots, whether it is shown in the terminal or in a browser."""
