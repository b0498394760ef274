"""Sharing a contest's chunks between workers, and keeping what is finished."""
