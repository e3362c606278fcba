"""Convex optimisers, each with a certificate."""
