"""`safeprob simulate`."""
