"""The compiled rule-based bots. Each reads only the public fields and the hand of the seat to act."""
