"""Optimising over decision rules."""
