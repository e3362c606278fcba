"""The update whose worst expected loss is least."""
