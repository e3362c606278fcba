"""One module a command: options, a call, an exit code."""
