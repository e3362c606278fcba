"""`safeprob explain` for a spec with assumptions by name."""
