"""`safeprob explain`."""
