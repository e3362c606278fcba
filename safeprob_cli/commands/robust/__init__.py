"""`safeprob robust`."""
