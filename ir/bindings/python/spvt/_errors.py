"""Diagnostics, and the exceptions that carry them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._enums import Severity


@dataclass(frozen=True)
class Diagnostic:
    """A warning or an error. It prints as a compiler would print it."""

    severity: Severity
    message: str  # the cause alone
    text: str
    file: str  # of the source code if known, else of the IR text, else empty
    line: int
    column: int
    word: int  # the offset in a binary input, or 0

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """A call has failed. `diagnostics` are those that it left."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class BadInputError(Error):
    """The module is invalid, is past a limit, or has failed when it ran."""


class MisuseError(Error):
    """The arguments of a call are wrong."""


class StaleHandleError(MisuseError):
    """A node, region or value has been erased, or is another module's. The module is unharmed."""
