"""Observation layouts and suit orders, over raw records."""
