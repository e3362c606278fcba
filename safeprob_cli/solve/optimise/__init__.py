"""Optimisers in floats, each with a certificate: references and worst-case optimal updates."""
