"""Self-contained HTML pages: replays and reports."""
