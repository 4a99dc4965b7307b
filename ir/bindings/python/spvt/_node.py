"""Nodes. The C headers query.h, analyses.h and transforms.h have the detail."""
# mypy: no-warn-return-any

from __future__ import annotations

from collections.abc import Iterator

from ._calls import Handle
from ._enums import Kind, Property, Space, Uniformity
from ._lists import Literals, chain, lasting, words
from ._names import opcode, opcode_name
from ._region import Region
from ._value import Value


class Node(Handle):
    """An op, a function, or control flow. It prints as its IR, and iterates over its regions."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Region]:
        return iter(self.regions)

    @property
    def kind(self) -> Kind:
        return Kind(self._ask("kind"))

    @property
    def opcode(self) -> int:
        """0 for control flow."""
        return self._ask("opcode")

    @property
    def op(self) -> str:
        """The opcode's name, as in "IAdd". Empty for control flow."""
        return opcode_name(number) if (number := self.opcode) else ""

    @property
    def args(self) -> tuple[Value, ...]:
        """The operands that are ids."""
        return tuple(self._list("arg"))

    @property
    def literals(self) -> tuple[int, ...]:
        """All other operands, as words."""
        return tuple(self._list("literal"))

    @property
    def string(self) -> str:
        """The first string among the literals, such as the name of an entry point."""
        return self._ask("string")

    @property
    def result(self) -> Value | None:
        """Of an op or a function."""
        return self._ask("result")

    @property
    def results(self) -> tuple[Value, ...]:
        """Of any node. Those of an if, switch, loop or scope are the inputs of its merge."""
        merge, result = self.merge, self.result
        return merge.inputs if merge else (result,) if result else ()

    @property
    def place(self) -> tuple[str, int, int]:
        """The file, line and column in the source code. The line is 0 if unknown."""
        return self._ask("file"), self._ask("line"), self._ask("column")

    # ---- The tree ----

    @property
    def parent(self) -> Region:
        return self._ask("parent")

    @property
    def regions(self) -> tuple[Region, ...]:
        return tuple(chain(self._ask("first_region"), lambda region: region._ask("next")))

    @property
    def merge(self) -> Region | None:
        """Where jumps go to leave an if, switch, loop or scope."""
        return self._ask("merge")

    @property
    def target(self) -> Region | None:
        """Where a jump goes."""
        return self._ask("target")

    @target.setter
    def target(self, target: Region) -> None:
        self._edit("set_target", target)

    @property
    def next(self) -> Node | None:
        return self._ask("next")

    @property
    def previous(self) -> Node | None:
        return self._ask("previous")

    @property
    def function(self) -> Value | None:
        return self._ask("function")

    @property
    def loop(self) -> Node | None:
        """The innermost one around it."""
        return self._ask("loop")

    def __contains__(self, inner: Node | Region | Value) -> bool:
        """At any depth. A value is in the node if it is defined within it."""
        if isinstance(inner, Value):
            return (inner.node or inner._ask("region")) in self
        if isinstance(inner, Node):
            return self._ask("contains", inner)
        owner = inner.owner
        return inner != self.merge if owner == self else owner is not None and owner in self

    def walk(self) -> Iterator[Node]:
        """The nodes within it at any depth, in the order of the text."""
        return lasting([node for region in self for node in region.walk()])

    # ---- Questions ----

    @property
    def properties(self) -> Property:
        return Property(self._ask("properties"))

    @property
    def has_effect(self) -> bool:
        """Whether it must stay though unused."""
        return self._ask("has_effect")

    @property
    def can_speculate(self) -> bool:
        """Whether it may run anywhere that its args are visible."""
        return self._ask("can_speculate")

    @property
    def reads(self) -> Space:
        return Space(self._ask("reads"))

    @property
    def writes(self) -> Space:
        """For a loop, this comes from the function's analysis, and takes no walk of its own."""
        is_loop = self.kind is Kind.LOOP
        return Space(self.module._ask("loop_writes", self) if is_loop else self._ask("writes"))

    @property
    def uniformity(self) -> Uniformity:
        """Among which invocations all reach it together."""
        return Uniformity(self.module._ask("control_uniformity", self))

    def arg_uniformity(self, index: int) -> Uniformity:
        """Of a value where it is used, which is worse behind a loop with a divergent exit."""
        return Uniformity(self.module._ask("arg_uniformity", self, index))

    def evaluate(self, *args: Value) -> Value | None:
        """The constant that an op gives with these args, or else with its own."""
        return self._ask("evaluate", args or self.args)

    # ---- Editing ----

    def set_arg(self, index: int, value: Value) -> None:
        self._edit("set_arg", index, value)

    def add_arg(self, value: Value) -> None:
        """For a jump, loop or switch, to go with a new input."""
        self._edit("add_arg", value)

    def set_op(self, op: str | int, *args: Value, literals: Literals = ()) -> None:
        """Makes an op another instruction with the same result."""
        self._edit("set_op", opcode(op), args, words(literals))

    def set_control(self, *literals: int) -> None:
        """The control mask with its parameters, and then any branch weights."""
        self._edit("set_control", literals)

    def move(self) -> None:
        """To the cursor."""
        self._edit("move")

    def clone(self) -> Node:
        """At the cursor, or for a function, last in the module: see Module.begin_clone()."""
        return self._edit("clone")

    def erase(self) -> None:
        self._edit("erase")
