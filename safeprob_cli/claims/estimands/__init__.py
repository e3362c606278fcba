"""How the value, the bounds and the limits of each kind of claim follow from those of linear functions."""
