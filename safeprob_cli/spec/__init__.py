"""From YAML text to a typed spec."""
