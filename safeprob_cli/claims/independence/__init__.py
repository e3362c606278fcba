"""Claims under assumptions by name: missingness graphs, independences and error rates."""
