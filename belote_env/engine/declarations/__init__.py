"""The classic game with declarations: what a hand holds, when it becomes public, and what it scores."""
