"""Versioned files: game records and exported arrays."""
