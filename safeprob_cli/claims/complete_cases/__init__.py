"""Whether dropping the cases with gaps gives a claim its right value, whatever the data are."""
