"""How long work reports its progress without knowing who watches."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a description, the steps done and the steps in all."""


def silent(description: str, done: int, total: int) -> None:
    """Report to nobody."""
