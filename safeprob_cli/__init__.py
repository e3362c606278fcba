"""A model checker for probability updates."""

__version__ = "0.1.0"
