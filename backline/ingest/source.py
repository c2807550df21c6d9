"""A match's files, found but not yet read."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from backline.football.errors import InputError
from backline.football.match import Match

Files = Mapping[str, Path]


@dataclass(frozen=True, slots=True)
class Source:
    files: Files  # by role: "meta", "tracking", "events", ...
    reader: Callable[[Files], Match]

    @property
    def name(self) -> str:
        return self.files["tracking"].name

    def fingerprint(self) -> str:
        """Equal for the same files, wherever they lie."""
        digest = hashlib.sha256()
        for role, path in sorted(self.files.items()):
            try:
                with path.open("rb") as stream:
                    digest.update(role.encode() + hashlib.file_digest(stream, "sha256").digest())
            except OSError as error:
                raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
        return digest.hexdigest()

    def read(self) -> Match:
        return self.reader(self.files)
