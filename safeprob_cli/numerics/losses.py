"""The scoring rules that the optimisers know."""

from enum import StrEnum


class Loss(StrEnum):
    LOG = "log"
    BRIER = "brier"
    ZERO_ONE = "zero-one"
