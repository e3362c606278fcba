"""Worst-case optimal updates."""
