"""All reading: YAML with positions, data files, Bayes nets."""
