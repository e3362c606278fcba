"""Tables and Bayes nets, from bytes to the model's terms.

A table is read in three steps. `sources` and `formats` open it as a DuckDB relation of text columns. `tally` folds
its rows into numpy arrays of small codes. `reader` then picks the rows that are cases, and has each distinct cell
decoded once.
"""
