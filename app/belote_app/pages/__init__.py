"""Replays and reports: self-contained HTML pages, and their charts as files."""
