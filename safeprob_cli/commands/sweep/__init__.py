"""`safeprob sweep`."""
