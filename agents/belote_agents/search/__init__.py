"""Bots that look ahead in deals sampled from their view, and the oracle, which looks in the real one."""
