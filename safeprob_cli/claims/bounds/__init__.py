"""Exact bounds of a claim: by a closed form where there is one, and else over a credal set."""
