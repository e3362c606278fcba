"""A forecast in a log. Each of its bands, levels and decisions is a claim."""
