"""`safeprob check` on a statistical model."""
