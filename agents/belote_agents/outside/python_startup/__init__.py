"""The one folder that a `cmd:` program has added to its `PYTHONPATH`."""
