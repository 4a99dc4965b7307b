"""Regions. The C headers query.h, build.h and transforms.h have the detail."""
# mypy: no-warn-return-any

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ._calls import Handle
from ._lists import Use, ask_uses, chain, lasting

if TYPE_CHECKING:
    from ._node import Node
    from ._value import Value


class Region(Handle):
    """Inputs and a list of nodes. It prints as its IR, and iterates over its nodes."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Node]:
        return lasting(chain(self.first, lambda node: node.next))

    def walk(self) -> Iterator[Node]:
        """The nodes within it at any depth, in the order of the text."""
        return lasting(chain(self.first, lambda node: node._ask("walk", self)))

    @property
    def owner(self) -> Node | None:
        """None for the module's own three regions."""
        return self._ask("owner")

    @property
    def first(self) -> Node | None:
        return self._ask("first")

    @property
    def last(self) -> Node | None:
        return self._ask("last")

    @property
    def inputs(self) -> tuple[Value, ...]:
        return tuple(self._list("input"))

    @property
    def incoming(self) -> list[Use]:
        """The ways into it, each with the arg that goes to its first input."""
        return ask_uses(self, "incoming")

    @property
    def labels(self) -> tuple[int, ...]:
        """Of a case: the bits of the selector, zero-extended."""
        ask = self.module._ask
        return tuple(ask("case_label", self, i) for i in range(ask("case_label_count", self)))

    @property
    def is_default(self) -> bool:
        return self.module._ask("case_is_default", self)

    def set_labels(self, *labels: int, is_default: bool = False) -> None:
        self.module._edit("case_set_labels", self, labels, is_default)

    def add_input(self, type: Value) -> Value:
        """Every way into the region must then give a value for it."""
        return self._edit("add_input", type)

    def remove_inputs(self, *inputs: Value) -> None:
        """With their args on every way in, or for parameters, in every call."""
        self._edit("remove_inputs", inputs)

    def move(self) -> None:
        """Each of its nodes, to the cursor."""
        self._edit("move")

    def clone(self) -> None:
        """Each of its nodes, at the cursor: see Module.begin_clone()."""
        self._edit("clone")
