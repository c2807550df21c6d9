"""Turning a vendor's file into bytes."""

import bz2
import codecs
import gzip
import json
import zlib
from collections.abc import Callable
from io import BufferedIOBase
from pathlib import Path
from typing import Any, Literal

from backline.football.errors import InputError

_OPENERS: dict[str, Callable[[Path, Literal["rb"]], BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
}


def plain_name(path: Path) -> str:
    """The file's name in lower case, without a compression suffix."""
    return (path.stem if path.suffix.lower() in _OPENERS else path.name).lower()


def read_bytes(path: Path, limit: int = -1) -> bytes:
    """The file's content, or its first `limit` bytes, decompressed and without a BOM."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            content: bytes = stream.read(limit)
    except EOFError as error:
        raise InputError(f"{path} is cut off. Download it again.") from error
    except (OSError, zlib.error) as error:
        raise InputError(f"{path} cannot be read ({error}). Download it again.") from error
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull`.")
    return content.removeprefix(codecs.BOM_UTF8)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path))
    except ValueError as error:
        raise InputError(
            f"{path} is cut off or is not JSON ({error}). Download it again."
        ) from error
