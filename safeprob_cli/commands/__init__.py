"""A folder a command: its analysis, its result and its page."""
