"""Credal sets: every joint distribution that fits a problem."""
