"""The table in a browser: a server that gives each link its own seat, and the page that it serves."""
