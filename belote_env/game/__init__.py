"""The game as Python objects: rules, deals, matches and views."""
