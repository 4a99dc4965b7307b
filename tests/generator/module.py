"""A compute module under construction: ids, interned types and constants, and the interface.

Invocation i owns words 2i and 2i + 1 of the buffer, so the 64 words that the runner prints are
all that the first 32 invocations write. Words from READ_ONLY_START on are never written.
The runner gives every binding this one buffer.
"""

from . import spirv
from .spirv import BOOL, INPUT, RUNTIME_ARRAY, STORAGE_BUFFER, U32, string_words

WORDS_PER_INVOCATION = 2
READ_ONLY_START = 128
BUFFER_WORDS = 256

SPEC_ID, BLOCK, ARRAY_STRIDE, BUILT_IN, BINDING, DESCRIPTOR_SET, OFFSET = 1, 2, 6, 11, 33, 34, 35
ALIASED, NON_WRITABLE = 20, 24
GLOBAL_INVOCATION_ID = 28
SHADER_CAPABILITY = 1
INTEGER_CAPABILITIES = {8: 39, 16: 22, 64: 11}
FLOAT_CAPABILITIES = {16: 9, 64: 10}
DENORM_FLUSH_TO_ZERO, ROUNDING_MODE_RTZ = 4460, 4463
MODE_CAPABILITIES = {DENORM_FLUSH_TO_ZERO: 4465, ROUNDING_MODE_RTZ: 4468}
LOGICAL, GLSL450, GL_COMPUTE, LOCAL_SIZE = 0, 1, 5, 17
VERSION_1_3, VERSION_1_6 = 0x10300, 0x10600


class Module:
    def __init__(self, version):
        self.version = version
        self.bound = 1
        self.ids = {}  # Of types and constants.
        self.capabilities = {SHADER_CAPABILITY}
        self.extensions = set()
        self.imports = []
        self.modes = [(LOCAL_SIZE, 1, 1, 1)]
        self.strings = []
        self.names = []
        self.decorations = []
        self.declarations = []
        self.variables = []
        self.functions = []  # Each a list of instructions.
        self.glsl = self.import_set("GLSL.std.450")
        self.declare_interface()

    def declare_interface(self):
        block = spirv.structure(RUNTIME_ARRAY)
        self.invocation = self.variable(spirv.pointer(INPUT, spirv.vector(U32, 3)))
        self.buffer = self.variable(spirv.pointer(STORAGE_BUFFER, block))
        self.decorations += [
            ("Decorate", self.invocation, BUILT_IN, GLOBAL_INVOCATION_ID),
            ("Decorate", self.buffer, DESCRIPTOR_SET, 0),
            ("Decorate", self.buffer, BINDING, 0),
            ("Decorate", self.type(RUNTIME_ARRAY), ARRAY_STRIDE, 4),
            ("Decorate", self.type(block), BLOCK),
            ("MemberDecorate", self.type(block), 0, OFFSET, 0),
        ]

    def declare_aliases(self, rng):
        """Two more bindings. One is NonWritable: as a variable, or in its member as in glslang."""
        block = spirv.structure(RUNTIME_ARRAY)
        read_only_block = rng.choice((block, spirv.Type("struct", members=block.members)))
        self.read_only_alias = self.variable(spirv.pointer(STORAGE_BUFFER, read_only_block))
        self.writable_alias = self.variable(spirv.pointer(STORAGE_BUFFER, block))
        if read_only_block is block:
            self.decorations.append(("Decorate", self.read_only_alias, NON_WRITABLE))
        else:
            self.decorations += [
                ("Decorate", self.type(read_only_block), BLOCK),
                ("MemberDecorate", self.type(read_only_block), 0, OFFSET, 0),
                ("MemberDecorate", self.type(read_only_block), 0, NON_WRITABLE),
            ]
        self.mark_aliased(self.buffer)
        for binding, alias in enumerate((self.read_only_alias, self.writable_alias), 1):
            self.mark_aliased(alias)
            self.decorations += [
                ("Decorate", alias, DESCRIPTOR_SET, 0),
                ("Decorate", alias, BINDING, binding),
            ]

    def set_float_mode(self, mode, width):
        self.extensions.add("SPV_KHR_float_controls")
        self.capabilities.add(MODE_CAPABILITIES[mode])
        self.modes.append((mode, width))

    def import_set(self, name):
        self.imports.append(("ExtInstImport", self.new_id(), *string_words(name)))
        return self.imports[-1][1]

    def string(self, text):
        self.strings.append(("String", self.new_id(), *string_words(text)))
        return self.strings[-1][1]

    def name(self, id_):
        if all(named != id_ for _, named, *_ in self.names):
            self.names.append(("Name", id_, *string_words(f"name{id_}")))

    def new_id(self):
        self.bound += 1
        return self.bound - 1

    def declare(self, name, type_, *operands):
        id_ = self.new_id()
        self.declarations.append((name, self.type(type_), id_, *operands))
        return id_

    def type(self, type_):
        if type_ not in self.ids:
            name, *operands = self.describe_type(type_)
            self.ids[type_] = self.new_id()
            self.declarations.append((name, self.ids[type_], *operands))
        return self.ids[type_]

    def describe_type(self, type_):
        members = [self.type(member) for member in type_.members]
        match type_.kind:
            case "int":
                self.capabilities.add(INTEGER_CAPABILITIES.get(type_.width, SHADER_CAPABILITY))
                return "TypeInt", type_.width, int(type_.signed)
            case "float":
                self.capabilities.add(FLOAT_CAPABILITIES.get(type_.width, SHADER_CAPABILITY))
                return "TypeFloat", type_.width
            case "vector":
                return "TypeVector", members[0], len(members)
            case "array":
                return "TypeArray", members[0], self.constant(U32, len(members))
            case "pointer":
                return "TypePointer", type_.storage, members[0]
        return "Type" + type_.kind.title().replace(" ", ""), *members

    def constant(self, type_, value):
        """`value` is a number, a tuple of constants' ids, or None for OpConstantNull."""
        # As numbers, 0.0 equals -0.0 and a NaN does not equal itself.
        key = type_, value.hex() if isinstance(value, float) else value
        if key not in self.ids:
            if value is None:
                id_ = self.declare("ConstantNull", type_)
            elif type_.members:
                id_ = self.declare("ConstantComposite", type_, *value)
            elif type_ is BOOL:
                id_ = self.declare("ConstantTrue" if value else "ConstantFalse", type_)
            else:
                id_ = self.declare("Constant", type_, *spirv.literal_words(type_, value))
            self.ids[key] = id_
        return self.ids[key]

    def specialization_constant(self, spec_id, default):
        id_ = self.declare("SpecConstant", U32, default)
        self.decorations.append(("Decorate", id_, SPEC_ID, spec_id))
        return id_

    def variable(self, type_, *initializer):
        self.variables.append(self.declare("Variable", type_, type_.storage, *initializer))
        return self.variables[-1]

    def mark_aliased(self, id_):
        if ("Decorate", id_, ALIASED) not in self.decorations:
            self.decorations.append(("Decorate", id_, ALIASED))

    def entry_point(self, main):
        interface = self.variables if self.version > VERSION_1_3 else [self.invocation]
        return [
            ("EntryPoint", GL_COMPUTE, main, *string_words("main"), *interface),
            *(("ExecutionMode", main, *mode) for mode in self.modes),
        ]

    def encode(self, main):
        """A library has no `main`."""
        instructions = [
            *(("Capability", capability) for capability in sorted(self.capabilities)),
            *(("Extension", *string_words(name)) for name in sorted(self.extensions)),
            *self.imports,
            ("MemoryModel", LOGICAL, GLSL450),
            *(self.entry_point(main) if main else ()),
            *self.strings,
            *self.names,
            *self.decorations,
            *self.declarations,
            *(instruction for function in self.functions for instruction in function),
        ]
        return spirv.encode(self.version, self.bound, instructions)
