"""Packing what a seat sees into bits, in its own suit order."""
