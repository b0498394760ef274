"""Turning a user's PyTorch model into a policy file."""
