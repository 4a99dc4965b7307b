"""Reads the tables beside this script, whose opening comments describe their format."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import translate
from pathlib import Path


@dataclass
class Row:
    properties: list[str]
    settings: dict[str, str]


def constant(prefix: str, word: str) -> str:
    """The name in properties.h or signatures.h of a word in a table."""
    return f"{prefix}_{word.upper().replace('-', '_')}"


def designated(fields: dict[str, object]) -> str:
    """A C initializer, without the fields that are zero."""
    return "{" + ", ".join(f".{name} = {value}" for name, value in fields.items() if value) + "}"


class PropertyTable:
    def __init__(self, path: Path) -> None:
        self.rows: list[tuple[re.Pattern[str], Row]] = []  # each under a pattern of names
        self.definitions: dict[str, str] = {}  # from the lines `let NAME = TEXT`
        heading: list[str] = []
        for line in path.read_text(encoding="utf-8").splitlines():
            words = line.partition("#")[0].split()
            if line.startswith("let "):
                self.definitions[words[1]] = " ".join(words[3:])
            elif words and not line.startswith(" "):
                heading = words
            elif names := [translate(word) for word in words if "=" not in word]:
                row = Row(heading, dict(word.split("=") for word in words if "=" in word))
                self.rows.append((re.compile("|".join(names)), row))

    def find(self, name: str) -> Row | None:
        return next((row for pattern, row in self.rows if pattern.match(name)), None)
