"""Lists of literals, nodes and uses, between their form in C and in Python."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ._calls import Handle
from ._native import RawHandle, encode

if TYPE_CHECKING:
    from ._node import Node

Literals = Iterable[int | str]
_H = TypeVar("_H", bound=Handle)


def words(literals: Literals) -> list[int]:
    """A string among the literals becomes its words."""
    found: list[int] = []
    for literal in literals:
        if isinstance(literal, str):
            text = encode(literal)
            found += memoryview(text + bytes(4 - len(text) % 4)).cast("I")
        else:
            found.append(literal)
    return found


def chain(first: _H | None, following: Callable[[_H], _H | None]) -> list[_H]:
    found = []
    while first is not None:
        found.append(first)
        first = following(first)
    return found


def lasting(nodes: list[Node]) -> Iterator[Node]:
    """So that the body of a loop may edit at will: it meets the nodes that were there, and are."""
    return (node for node in nodes if node.exists)


class Use(NamedTuple):
    """`node.args[arg]`."""

    node: Node
    arg: int


def ask_uses(handle: Handle, query: str) -> list[Use]:
    nodes, args = ctypes.POINTER(RawHandle)(), ctypes.POINTER(ctypes.c_uint32)()
    with handle.module._lock:
        size = handle._ask(query, ctypes.byref(nodes), ctypes.byref(args))
        return [Use(handle.module._wrap("spvt_node", nodes[i]), args[i]) for i in range(size)]
