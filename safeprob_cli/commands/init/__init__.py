"""`safeprob init`."""
