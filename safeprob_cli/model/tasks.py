"""A task as its spec states it, which needs no grid of outcomes."""

from typing import NamedTuple

from safeprob_cli.model.events import AnyVariable, Event


class StatedTask(NamedTuple):
    name: str
    predict: Event | tuple[AnyVariable, ...]
    """An event, whose values are yes and no, or the variables to predict jointly."""
    when: Event | None = None
    """The task is asked exactly when this holds. With None, the task selector decides."""
