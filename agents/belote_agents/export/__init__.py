"""Turning a user's model into a policy file."""
