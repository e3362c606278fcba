"""`safeprob decide`."""
