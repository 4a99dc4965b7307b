"""Reads opcodes.txt and enumerants.txt, whose opening comments describe their format."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path


@dataclass
class Row:
    properties: list[str]
    settings: dict[str, str]


def constant(prefix: str, word: str) -> str:
    """The name in properties.h of a word in a table."""
    return f"{prefix}_{word.upper().replace('-', '_')}"


class PropertyTable:
    def __init__(self, path: Path) -> None:
        self.rows: list[tuple[str, Row]] = []  # each under a pattern of names
        heading: list[str] = []
        for line in path.read_text(encoding="utf-8").splitlines():
            words = line.partition("#")[0].split()
            if words and not line.startswith(" "):
                heading = words
                continue
            row = Row(heading, dict(word.split("=") for word in words if "=" in word))
            self.rows += [(word, row) for word in words if "=" not in word]

    def find(self, name: str) -> Row | None:
        return next((row for pattern, row in self.rows if fnmatchcase(name, pattern)), None)
