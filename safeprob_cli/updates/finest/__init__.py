"""Finding φ: the safe grouping of reports whose worst-case Brier loss is least."""
