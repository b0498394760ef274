"""Contrée: its dealing, auction, score and observation, around the shared card play."""
