"""Find defences like this attack."""

from typing import TYPE_CHECKING, Any

from backline.football.errors import BacklineError

if TYPE_CHECKING:
    from backline.library import Library

__all__ = ["BacklineError", "Library"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `backline --help` does not wait for NumPy and SQLAlchemy.
    if name != "Library":
        raise AttributeError(f"module 'backline' has no attribute {name!r}")
    from backline.library import Library

    return Library
