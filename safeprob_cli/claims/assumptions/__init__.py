"""Assumptions by name: missingness graphs, independences and error rates."""
