"""Reference-based imputation: a dropout's means follow the reference arm (Carpenter, Roger and Kenward 2013)."""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.model.events import Numeric
from safeprob_cli.model.missingness import DropoutMethod, Dropouts
from safeprob_cli.numerics.ratios import Floats, Mask


def towards_reference(dropouts: Dropouts, responses: Sequence[Numeric], is_seen: Mask) -> Floats:
    """For each row, the matrix L that moves its means to own + L (reference - own).

    Jump to reference moves those of the later visits, and copy reference those of all. Copy increments moves the later
    ones by the reference's change since the last visit.
    """
    visits = [responses.index(visit) for visit in dropouts.visits]
    matrices = np.zeros((len(visits) + 1, len(responses), len(responses)))
    for attended in range(len(visits)):
        later = visits if dropouts.method is DropoutMethod.COPY_REFERENCE else visits[attended:]
        matrices[attended, later, later] = 1
        if dropouts.method is DropoutMethod.COPY_INCREMENTS and attended:
            matrices[attended, later, visits[attended - 1]] = -1
    return np.asarray(matrices[(is_seen[:, visits] * np.arange(1, len(visits) + 1)).max(axis=1)])
