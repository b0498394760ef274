"""The learners, and the games that they learn from."""
