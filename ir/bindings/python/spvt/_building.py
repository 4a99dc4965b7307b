"""The methods of a module that declare and build, as in the C headers declare.h and build.h."""
# mypy: no-warn-return-any

import operator
import struct
from collections.abc import Mapping

from ._calls import ModuleCalls, optional
from ._lists import Literals, words
from ._names import enumerant, opcode
from ._node import Node
from ._region import Region
from ._value import Value

Enumerant = str | int


class ModuleBuilding(ModuleCalls):
    # ---- Any instruction ----

    def declare(
        self, op: Enumerant, type: Value | None, *args: Value, literals: Literals = ()
    ) -> Value | None:
        """A new declaration outside functions. Gives its result, if it has one."""
        return self._edit("declare", opcode(op), optional(type), args, words(literals))

    def intern(
        self, op: Enumerant, type: Value | None, *args: Value, literals: Literals = ()
    ) -> Value:
        """A shared type or constant: asking twice gives the same value."""
        return self._edit("intern", opcode(op), optional(type), args, words(literals))

    def evaluate(
        self, op: Enumerant, type: Value, *args: Value, literals: Literals = ()
    ) -> Value | None:
        """The constant that an instruction gives, if every device would compute that one."""
        return self._ask("evaluate", opcode(op), type, args, words(literals))

    # ---- The header ----

    @property
    def spirv_version(self) -> tuple[int, int]:
        version = self._ask("module_spirv_version")
        return version >> 16, version >> 8 & 0xFF

    @spirv_version.setter
    def spirv_version(self, version: tuple[int, int]) -> None:
        major, minor = version
        self._edit("set_spirv_version", major << 16 | minor << 8)

    def set_memory_model(self, addressing: Enumerant, memory: Enumerant) -> None:
        models = enumerant("AddressingModel", addressing), enumerant("MemoryModel", memory)
        self._edit("set_memory_model", *models)

    def add_capability(self, capability: Enumerant) -> None:
        self._edit("add_capability", enumerant("Capability", capability))

    def add_extension(self, name: str) -> None:
        self._edit("add_extension", name)

    def import_set(self, name: str) -> Value:
        """An extended instruction set, such as "GLSL.std.450"."""
        return self._edit("import_set", name)

    def add_string(self, text: str) -> Value:
        return self._edit("add_string", text)

    def add_entry_point(
        self, model: Enumerant, function: Value, name: str, *interface: Value
    ) -> None:
        """The interface may be left for legalize() to fill."""
        self._edit("add_entry_point", enumerant("ExecutionModel", model), function, name, interface)

    def add_execution_mode(self, function: Value, mode: Enumerant, *literals: int) -> None:
        self._edit("add_execution_mode", function, enumerant("ExecutionMode", mode), literals)

    # ---- Types ----

    def type_void(self) -> Value:
        return self._edit("type_void")

    def type_bool(self) -> Value:
        return self._edit("type_bool")

    def type_int(self, width: int, signed: bool = False) -> Value:
        return self._edit("type_int", width, signed)

    def type_float(self, width: int) -> Value:
        return self._edit("type_float", width)

    def type_vector(self, element: Value, count: int) -> Value:
        return self._edit("type_vector", element, count)

    def type_array(self, element: Value, length: int) -> Value:
        return self._edit("type_array", element, length)

    def type_struct(self, *members: Value) -> Value:
        return self._edit("type_struct", members)

    def type_pointer(self, storage_class: Enumerant, pointee: Value) -> Value:
        return self._edit("type_pointer", enumerant("StorageClass", storage_class), pointee)

    def type_function(self, result: Value, *parameters: Value) -> Value:
        return self._edit("type_function", result, parameters)

    # ---- Constants ----

    def const(self, type: Value, number: bool | int | float) -> Value:
        """A bool, an integer or the nearest float, as the type asks."""
        definition = self._ask("value_node", type)
        kind = definition.op if definition else ""
        if kind == "TypeBool":
            return self._edit("const_bool", bool(number))
        if kind == "TypeFloat" and definition.literals == (16,):
            return self.const_bits(type, int.from_bytes(struct.pack("<e", number), "little"))
        if kind == "TypeFloat":
            return self._edit("const_float", type, number)
        if kind != "TypeInt":
            raise TypeError(f"{type} is not the type of a bool, an integer or a float")
        whole, limit = operator.index(number), 1 << definition.literals[0]  # type: ignore[arg-type]
        if not -limit // 2 <= whole < limit:
            raise OverflowError(f"{number} does not fit {type}")
        return self.const_bits(type, whole % limit)

    def const_bits(self, type: Value, bits: int) -> Value:
        return self._edit("const_bits", type, bits)

    def const_composite(self, type: Value, *members: Value) -> Value:
        return self._edit("const_composite", type, members)

    def const_null(self, type: Value) -> Value:
        return self._edit("const_null", type)

    def const_undef(self, type: Value) -> Value:
        return self._edit("const_undef", type)

    # ---- Variables and functions ----

    def add_variable(
        self, storage_class: Enumerant, type: Value, initializer: Value | None = None
    ) -> Value:
        """One of the class Function goes to the start of the function that the cursor is in."""
        storage = enumerant("StorageClass", storage_class)
        return self._edit("add_variable", storage, type, optional(initializer))

    def add_function(self, type: Value) -> Value:
        return self._edit("add_function", type)

    def add_block(self, function: Value) -> Region:
        """A region that jumps can reach from anywhere in the function, until structurize()."""
        return self._edit("add_block", function)

    def structurize(self, function: Value) -> None:
        self._job("structurize", function)

    def repair(self, function: Value) -> None:
        """Hands values on to the uses that new paths have cut off from them."""
        self._edit("function_repair", function)

    # ---- The cursor ----

    def cursor_before(self, node: Node) -> None:
        self._edit("cursor_before", node)

    def cursor_after(self, node: Node) -> None:
        self._edit("cursor_after", node)

    def cursor_at_end(self, region: Region) -> None:
        self._edit("cursor_at_end", region)

    @property
    def cursor_region(self) -> Region | None:
        return self._edit("cursor_region")

    def set_line(self, file: Value | None, line: int = 0, column: int = 0) -> None:
        """The source line of the nodes to come. `file` is from add_string()."""
        self._edit("cursor_set_line", optional(file), line, column)

    # ---- Nodes, which go to the cursor ----

    def build(self, op: Enumerant, type: Value, *args: Value, literals: Literals = ()) -> Value:
        """An op with a result."""
        return self._edit("build_op", opcode(op), type, args, words(literals))

    def build_statement(self, op: Enumerant, *args: Value, literals: Literals = ()) -> None:
        """An op without a result, or an abort such as "Kill"."""
        self._edit("build_op", opcode(op), optional(None), args, words(literals))

    def build_load(self, pointer: Value) -> Value:
        return self._edit("build_load", pointer)

    def build_store(self, pointer: Value, value: Value) -> None:
        self._edit("build_store", pointer, value)

    def build_call(self, function: Value, *args: Value) -> Value:
        return self._edit("build_call", function, args)

    def build_if(self, condition: Value) -> Node:
        return self._edit("build_if", condition)

    def build_scope(self) -> Node:
        return self._edit("build_scope")

    def build_loop(self, *initial: Value) -> Node:
        return self._edit("build_loop", initial)

    def build_switch(self, selector: Value, case_count: int) -> Node:
        return self._edit("build_switch", selector, case_count)

    def build_jump(self, target: Region, *values: Value) -> Node:
        return self._edit("build_jump", target, values)

    def build_jump_if(
        self, condition: Value, target: Region, *values: Value, when: bool = True
    ) -> Node:
        return self._edit("build_jump_if", condition, when, target, values)

    def build_return(self, value: Value | None = None) -> Node:
        return self._edit("build_return", optional(value))

    def build_unreachable(self) -> Node:
        return self._edit("build_unreachable")

    # ---- The clone map ----

    def begin_clone(
        self,
        values: Mapping[Value, Value] | None = None,
        targets: Mapping[Region, Region] | None = None,
    ) -> None:
        """Starts a new map of what stands for each value and jump target in the clones to come.

        Whatever has no entry stands for itself, and cloning enters all that it copies.
        """
        self._edit("clone_begin")
        self.map_clone(values, targets)

    def map_clone(
        self,
        values: Mapping[Value, Value] | None = None,
        targets: Mapping[Region, Region] | None = None,
    ) -> None:
        """Adds to that map."""
        for pair in (values or {}).items():
            self._edit("clone_map_value", *pair)
        for regions in (targets or {}).items():
            self._edit("clone_map_target", *regions)
