"""The ways in which reports can overlap (van Ommen, Koolen, Feenstra and Grünwald, 2016)."""

from enum import StrEnum


class ReportStructure(StrEnum):
    PARTITION = "partition"
    """Each outcome has one report."""
    GRAPH = "graph"
    """Each report leaves two outcomes."""
    MATROID = "matroid"
    """The reports are the bases of a matroid."""
    GENERAL = "general"
