"""Why an update is safe or unsafe."""
