"""The environments in which the caller plays all four seats."""
