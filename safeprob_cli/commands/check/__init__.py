"""`safeprob check`."""
