"""Asking about every game of a batch at once: choices, hidden cards, sampled deals and action values."""
