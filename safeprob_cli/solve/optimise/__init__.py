"""Optimisers for references and worst-case optimal updates. Floats propose, and a certificate decides."""
