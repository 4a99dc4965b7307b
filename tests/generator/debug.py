"""Debug info, in NonSemantic.Shader.DebugInfo.100 and in core instructions.

It stands wherever it could sway a pass: in blocks that are otherwise empty, as a further use of a
value, and as the only use of a value or a variable.
"""

from . import spirv
from .spirv import FUNCTION, PRIVATE, U32, VOID

VERSION, DWARF_VERSION, GLSL = 100, 4, 2
BOOLEAN, FLOAT, SIGNED, UNSIGNED = 2, 3, 4, 6
STRUCTURE, DEREF, PUBLIC, LOCAL, DEFINITION = 1, 0, 3, 4, 8
MAX_LINE = 30


class DebugInfo:
    def __init__(self, module, rng):
        self.module, self.rng = module, rng
        self.set = module.import_set("NonSemantic.Shader.DebugInfo.100")
        module.extensions.add("SPV_KHR_non_semantic_info")
        self.file = module.string("generated.comp")
        self.source = self.declare("Source", self.file)
        versions = self.words(VERSION, DWARF_VERSION)
        self.unit = self.declare("CompilationUnit", *versions, self.source, *self.words(GLSL))
        self.plain = self.declare("Expression")
        self.deref = self.declare("Expression", self.declare("Operation", *self.words(DEREF)))
        self.types = {VOID: module.type(VOID)}
        self.scopes = []  # Of the function that is being written.

    def words(self, *numbers):
        return [self.module.constant(U32, number) for number in numbers]

    def declare(self, name, *operands):
        return self.module.declare("ExtInst", VOID, self.set, spirv.DEBUG_OPCODES[name], *operands)

    def emit(self, code, name, *operands):
        code.op("ExtInst", VOID, self.set, spirv.DEBUG_OPCODES[name], *operands)

    def new_name(self):
        return self.module.string(f"name{self.module.bound}")

    def position(self):
        return self.source, *self.words(self.rng.randint(1, MAX_LINE), 0)

    def type(self, type_):
        if type_ not in self.types:
            self.types[type_] = self.declare(*self.describe_type(type_))
        return self.types[type_]

    def describe_type(self, type_):
        members = [self.type(member) for member in type_.members]
        match type_.kind:
            case "vector" | "array":
                return "Type" + type_.kind.title(), members[0], *self.words(len(members))
            case "pointer":
                return "TypePointer", members[0], *self.words(type_.storage, 0)
            case "function":
                return "TypeFunction", *self.words(PUBLIC), *members
            case "struct":
                name, (tag, size, flags) = self.new_name(), self.words(STRUCTURE, 0, PUBLIC)
                head = name, tag, *self.position(), self.unit, name, size, flags
                return "TypeComposite", *head, *map(self.member, members)
        integer = SIGNED if type_.signed else UNSIGNED
        encoding = {"bool": BOOLEAN, "float": FLOAT, "int": integer}[type_.kind]
        return "TypeBasic", self.new_name(), *self.words(type_.width or 32, encoding, 0)

    def member(self, debug_type):
        layout = self.words(0, 0, PUBLIC)
        return self.declare("TypeMember", self.new_name(), debug_type, *self.position(), *layout)

    def head(self, type_, scope):
        """The operands that variables and functions start with."""
        return self.new_name(), self.type(type_), *self.position(), scope

    def local(self, type_):
        head = self.head(type_, self.rng.choice(self.scopes))
        return self.declare("LocalVariable", *head, *self.words(LOCAL))

    def describe_global(self, pointer, variable):
        head = self.head(pointer.members[0], self.unit)
        self.declare("GlobalVariable", *head, head[0], variable, *self.words(DEFINITION))
        self.module.name(variable)

    def begin_function(self, code, function, signature):
        """Follows the variables of the entry block."""
        head = self.head(signature, self.unit)
        self.scopes = [self.declare("Function", *head, head[0], *self.words(PUBLIC, 1))]
        for _ in range(self.rng.randrange(3)):
            parent = self.rng.choice(self.scopes)
            self.scopes.append(self.declare("LexicalBlock", *self.position(), parent))
        self.module.name(function)
        self.emit(code, "Scope", self.scopes[0])
        self.emit(code, "FunctionDefinition", self.scopes[0], function)
        for type_, id_ in code.visible.get("pointers", ()):
            if type_.storage == PRIVATE:
                continue
            code.keep("declarable", (type_.members[0], id_))
            if self.rng.random() < 0.7:
                self.emit(code, "Declare", self.local(type_.members[0]), id_, self.plain)

    def annotate(self, code):
        kinds = (self.scope, self.line, self.new_value, self.old_value, self.variable, self.pointee)
        for kind in self.rng.choices(kinds, (3, 3, 4, 3, 0.7, 0.3), k=self.rng.randrange(3)):
            kind(code)

    def scope(self, code):
        if self.rng.random() < 0.1:
            self.emit(code, "NoScope")
        else:
            self.emit(code, "Scope", self.rng.choice(self.scopes))

    def line(self, code):
        line, roll = self.rng.randint(1, MAX_LINE), self.rng.random()
        if roll < 0.1:
            self.emit(code, "NoLine")
        elif roll < 0.3:
            code.emit("Line", self.file, line, 0)
        else:
            self.emit(code, "Line", self.source, *self.words(line, line, 0, 0))

    def new_value(self, code):
        """Any result in the block so far, even one that is only a step towards another."""
        if results := [r for r in code.results if r[0].kind not in ("pointer", "void")]:
            type_, value = self.rng.choice(results)
            self.emit(code, "Value", self.local(type_), value, self.plain)
            self.module.name(value)

    def old_value(self, code):
        """For a whole variable, or for a member of one."""
        type_ = part = self.rng.choice(code.program.types)
        path = []
        while part.members and self.rng.random() < 0.4:
            path.append(self.rng.randrange(len(part.members)))
            part = part.members[path[-1]]
        value = code.existing(part)
        self.emit(code, "Value", self.local(type_), value, self.plain, *self.words(*path))

    def variable(self, code):
        type_, variable = code.recall("declarable")
        self.emit(code, "Declare", self.local(type_), variable, self.plain)

    def pointee(self, code):
        type_, pointer = code.recall("pointers")
        if type_.storage == FUNCTION:
            self.emit(code, "Value", self.local(type_.members[0]), pointer, self.deref)
