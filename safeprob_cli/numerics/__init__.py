"""Exact arrays, linear programs and optimisers. They know numbers, not specs."""
