"""What Python callers and the command line both call."""
