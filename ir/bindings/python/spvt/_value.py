"""Values. The C headers query.h, analyses.h and declare.h have the detail."""
# mypy: no-warn-return-any

from __future__ import annotations

import ctypes
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from ._calls import Handle
from ._enums import Layout, Uniformity
from ._lists import Literals, Use, ask_uses, lasting, words
from ._names import enumerant, enumerant_name, opcode
from ._native import CONSTANTS, RawHandle

if TYPE_CHECKING:
    from ._node import Node
    from ._region import Region


@dataclass(frozen=True)
class Decoration:
    kind: int
    name: str  # as in "Binding"
    member: int | None
    literals: list[int]
    strings: list[str]
    args: list[Value]


class Measures(NamedTuple):
    """Where a part of a type lies, in bytes."""

    offset: int
    size: int
    stride: int
    alignment: int
    base_alignment: int  # as in std430
    extended_alignment: int  # as in std140


class Value(Handle):
    """The result of a node or an input of a region. Types and functions are values too.

    It prints as its uses spell it, and iterates over the nodes that use it.
    """

    __slots__ = ()

    def __iter__(self) -> Iterator[Node]:
        return lasting(list(dict.fromkeys(use.node for use in self.uses)))

    @property
    def node(self) -> Node | None:
        """The op that defines it. None for an input."""
        return self._ask("node")

    @property
    def region(self) -> Region | None:
        """The region that it is an input of."""
        return self._ask("region")

    @property
    def type(self) -> Value | None:
        """None for a type. For a function it is the return type."""
        return self._ask("type")

    @type.setter
    def type(self, type: Value) -> None:
        self._edit("set_type", type)

    @property
    def name(self) -> str:
        return self._ask("name")

    @name.setter
    def name(self, name: str) -> None:
        self.module._edit("set_name", self, name or None)

    @property
    def bits(self) -> int | None:
        """The bits of a constant bool, integer or float, zero-extended."""
        bits = ctypes.c_uint64()
        return bits.value if self._ask("constant", ctypes.byref(bits)) else None

    @property
    def constant(self) -> bool | int | float | None:
        """The same as a number of Python's. Specialization constants are not constant."""
        bits = self.bits
        if bits is None:
            return None
        definition = self._ask("type").node
        name, literals = definition.op, definition.literals
        if name == "TypeInt":
            width, is_signed = literals
            return bits - (bits >> (width - 1) << width) if is_signed else bits
        if name == "TypeFloat":  # a second literal names another encoding than IEEE's
            code = {(16,): "<e", (32,): "<f", (64,): "<d"}.get(tuple(literals))
            return struct.unpack_from(code, bits.to_bytes(8, "little"))[0] if code else None
        return bool(bits)

    # ---- Questions ----

    @property
    def uses(self) -> list[Use]:
        """In the order of the text. Debug info does not count."""
        return ask_uses(self, "uses")

    def dominates(self, node: Node) -> bool:
        """Whether every path to a node passes the definition first."""
        return self._ask("dominates", node)

    @property
    def uniformity(self) -> Uniformity:
        return Uniformity(self._ask("uniformity"))

    @property
    def root(self) -> Value | None:
        """What a pointer is an access chain or copy of."""
        return self.module._ask("pointer_root", self)

    def measure(self, *path: int, layout: Layout = Layout.OF_MODULE) -> Measures | None:
        """Of a type, or the part that member indices lead to. None if it has no size."""
        found, size = [], ctypes.c_uint64()
        for field in Measures._fields:
            measure = CONSTANTS[f"MEASURE_{field.upper()}"]
            if not self.module._ask(
                "type_measure", self, path, layout, measure, ctypes.byref(size)
            ):
                return None
            found.append(size.value)
        return Measures(*found)

    # ---- Functions ----

    @property
    def body(self) -> Region:
        """The region of a function, whose inputs are its parameters."""
        body = self.module._ask("function_body", self)
        if body is None:
            raise TypeError(f"{self} is not a function")
        return body

    @property
    def loops(self) -> list[Node]:
        """The loops of a function, each after those within it."""
        loops = ctypes.POINTER(RawHandle)()
        with self.module._lock:
            size = self.module._ask("function_loops", self, ctypes.byref(loops))
            return [self.module._wrap("spvt_node", loops[i]) for i in range(size)]

    # ---- Names and decorations ----

    @property
    def decorations(self) -> list[Decoration]:
        """Its own, and those of its members."""
        return [self._decoration(i) for i in range(self.module._ask("decoration_count", self))]

    def _decoration(self, index: int) -> Decoration:
        def ask(query: str, *rest: object) -> Any:
            return self.module._ask(f"decoration_{query}", self, index, *rest)

        def listed(query: str) -> list[Any]:
            return list(takewhile(lambda item: item is not None, (ask(query, i) for i in count())))

        kind, member = ask("kind"), ctypes.c_uint32()
        return Decoration(
            kind,
            enumerant_name("Decoration", kind),
            member.value if ask("member", ctypes.byref(member)) else None,
            [ask("literal", i) for i in range(ask("literal_count"))],
            listed("string"),
            listed("arg"),
        )

    def decorate(
        self, decoration: str | int, *literals: int | str, member: int | None = None
    ) -> None:
        kind = enumerant("Decoration", decoration)
        if member is None:
            self.module._edit("decorate", self, kind, words(literals))
        else:
            self.module._edit("decorate_member", self, member, kind, words(literals))

    def undecorate(self, decoration: str | int) -> None:
        self.module._edit("undecorate", self, enumerant("Decoration", decoration))

    def annotate(self, op: str | int, *args: Value, literals: Literals = ()) -> None:
        """Adds an OpDecorateId, OpDecorateString or the like, given without its target."""
        self.module._edit("annotate", self, opcode(op), args, words(literals))

    def copy_annotations(self, source: Value) -> None:
        """Takes the name and decorations of another value, in place of its own."""
        self.module._edit("copy_annotations", self, source)

    def member_name(self, member: int) -> str:
        return self.module._ask("member_name", self, member)

    def set_member_name(self, member: int, name: str) -> None:
        self.module._edit("set_member_name", self, member, name or None)

    def set_linkage(self, symbol: str, linkage: str | int) -> None:
        """`linkage` is "Export" or "Import"."""
        self.module._edit("set_linkage", self, symbol, enumerant("LinkageType", linkage))

    # ---- Editing ----

    def replace(self, replacement: Value) -> None:
        """Changes every use, present and future."""
        self._edit("replace", replacement)

    @property
    def cloned(self) -> Value:
        """What stands for it in the clone map: see Module.begin_clone()."""
        return self.module._ask("cloned_value", self)
