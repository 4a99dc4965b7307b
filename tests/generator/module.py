"""A compute module under construction: ids, interned types and constants, and the interface.

Invocation i owns words 2i and 2i + 1 of the buffer, so the 64 words that the runner prints are
all that the first 32 invocations write. Words from READ_ONLY_START on are never written.
"""

from . import spirv
from .spirv import BOOL, INPUT, RUNTIME_ARRAY, STORAGE_BUFFER, U32, string_words

WORDS_PER_INVOCATION = 2
READ_ONLY_START = 128
BUFFER_WORDS = 256

SPEC_ID, BLOCK, ARRAY_STRIDE, BUILT_IN, BINDING, DESCRIPTOR_SET, OFFSET = 1, 2, 6, 11, 33, 34, 35
ALIASED = 20
GLOBAL_INVOCATION_ID = 28
SHADER_CAPABILITY = 1
INTEGER_CAPABILITIES = {8: 39, 16: 22, 64: 11}
LOGICAL, GLSL450, GL_COMPUTE, LOCAL_SIZE = 0, 1, 5, 17
VERSION_1_3, VERSION_1_6 = 0x10300, 0x10600


class Module:
    def __init__(self, version):
        self.version = version
        self.bound = 1
        self.ids = {}  # Of types and constants.
        self.capabilities = {SHADER_CAPABILITY}
        self.decorations = []
        self.declarations = []
        self.variables = []
        self.functions = []  # Each a list of instructions.
        self.glsl = self.new_id()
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
        key = type_, value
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

    def encode(self, main):
        interface = self.variables if self.version > VERSION_1_3 else [self.invocation]
        instructions = [
            *(("Capability", capability) for capability in sorted(self.capabilities)),
            ("ExtInstImport", self.glsl, *string_words("GLSL.std.450")),
            ("MemoryModel", LOGICAL, GLSL450),
            ("EntryPoint", GL_COMPUTE, main, *string_words("main"), *interface),
            ("ExecutionMode", main, LOCAL_SIZE, 1, 1, 1),
            *self.decorations,
            *self.declarations,
            *(instruction for function in self.functions for instruction in function),
        ]
        return spirv.encode(self.version, self.bound, instructions)
