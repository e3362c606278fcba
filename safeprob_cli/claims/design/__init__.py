"""How the cases were drawn, and the variance that this gives an estimate."""
