"""Credal sets and optimisers. They know indices, not labels."""
