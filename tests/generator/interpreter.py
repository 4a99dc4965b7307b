"""The model: runs a SPIR-V binary as the Vulkan runner would, whatever its merges say.

Each instruction becomes a closure once. SPIR-V has no recursion, so one table holds all values.
Memory is nested lists, and a pointer is a list with an index into it.
"""

import operator
from dataclasses import dataclass, field, replace

from . import ieee, semantics, spirv
from .module import BUFFER_WORDS, DENORM_FLUSH_TO_ZERO, ROUNDING_MODE_RTZ, WORDS_PER_INVOCATION
from .semantics import ModelError

RESULT_WORDS = 64
MAX_BLOCKS_RUN = 1_000_000
TERMINATORS = {"Branch", "BranchConditional", "Switch", "Return", "ReturnValue", "Unreachable"}
FLOAT_MODES = {ROUNDING_MODE_RTZ: "round_to_zero", DENORM_FLUSH_TO_ZERO: "flush_to_zero"}
WITHOUT_EFFECT = {
    *("Capability", "Extension", "MemoryModel", "String"),
    *("Source", "Name", "MemberName", "Decorate", "MemberDecorate", "Line", "NoLine", "Nop"),
    *("SelectionMerge", "LoopMerge", "FunctionEnd", "TypeFunction"),
}


@dataclass
class Block:
    steps: list = field(default_factory=list)
    phis: dict = field(default_factory=dict)  # Predecessor -> pairs of a result and its source.
    choose: object = None  # Gives the next label, or None to return.
    result: int = 0


def allocate(value):
    return [allocate(member) for member in value] if type(value) is tuple else value


def snapshot(stored):
    return tuple(map(snapshot, stored)) if type(stored) is list else stored


def load(pointer):
    return snapshot(pointer[0][pointer[1]])


def store(pointer, value):
    """In place, since other pointers may lead into the same lists."""
    container, index = pointer
    if type(value) is tuple and type(value[0]) is not list:  # Else it is a pointer.
        for position, member in enumerate(value):
            store((container[index], position), member)
    else:
        container[index] = value


def access_chain(pointer, *indices):
    for index in indices:
        pointer = pointer[0][pointer[1]], index
    return pointer


def unreachable():
    raise ModelError("OpUnreachable is reached")


class Interpreter:
    def __init__(self, binary, choices):
        self.choices = choices
        self.values = {0: None}
        self.types = {}  # Of a type's id, the type; of a value's id, its type.
        self.blocks = {}
        self.functions = {}  # Id -> the parameters, then the entry's label.
        self.startup = self.block = Block()  # Initialises the globals, for each invocation.
        self.buffer = list(range(BUFFER_WORDS))
        self.invocation = [0, 0, 0]
        self.blocks_run = 0
        self.modes = ieee.DEFAULT_MODES
        self.debug_sets = set()
        for name, words in spirv.decode(binary):
            if name not in WITHOUT_EFFECT:
                self.read(name, words)

    def read(self, name, words):
        if name.startswith("Type"):
            self.types[words[0]] = self.read_type(name, words[1:])
        elif name == "EntryPoint":
            self.main = words[1]
        elif name == "ExecutionMode":
            if mode := FLOAT_MODES.get(words[1]):
                self.modes = replace(self.modes, **{mode: getattr(self.modes, mode) | {words[2]}})
        elif name == "ExtInstImport":
            if words[1:] != spirv.string_words("GLSL.std.450"):
                self.debug_sets.add(words[0])
        elif name == "Label":
            self.block = self.blocks[words[0]] = Block()
            self.function.setdefault("entry", words[0])
        elif name in TERMINATORS:
            self.read_terminator(name, words)
        elif name == "Store":
            self.add_step(0, store, words[:2])
        elif name == "CopyMemory":
            self.add_step(0, lambda target, source: store(target, load(source)), words[:2])
        else:
            type_ = self.types[words[1]] = self.types[words[0]]
            self.read_definition(name, type_, words[1], words[2:])

    def read_type(self, name, operands):
        types = self.types
        match name:
            case "TypeInt":
                return spirv.integer(operands[0], bool(operands[1]))
            case "TypeFloat":
                return spirv.floating(operands[0])
            case "TypeVector":
                return spirv.vector(types[operands[0]], operands[1])
            case "TypeArray":
                return spirv.array(types[operands[0]], self.values[operands[1]])
            case "TypeStruct":
                return spirv.structure(*(types[member] for member in operands))
            case "TypePointer":
                return spirv.pointer(operands[0], types[operands[1]])
            case "TypeRuntimeArray":
                return spirv.RUNTIME_ARRAY
        return {"TypeVoid": spirv.VOID, "TypeBool": spirv.BOOL}[name]

    def read_definition(self, name, type_, id_, operands):
        values = self.values
        match name.removeprefix("Spec"):
            case "Constant":
                values[id_] = spirv.literal_value(type_, operands)
            case "ConstantTrue" | "ConstantFalse":
                values[id_] = name.endswith("True")
            case "ConstantComposite":
                values[id_] = tuple(values[member] for member in operands)
            case "ConstantNull":
                values[id_] = semantics.zero(type_)
            case "Undef":
                values[id_] = semantics.junk(type_)
            case "Variable":
                self.read_variable(type_, id_, operands[1:])
            case "Function":
                self.function = self.functions[id_] = {"parameters": []}
            case "FunctionParameter":
                self.function["parameters"].append(id_)
            case "FunctionCall":
                self.add_step(id_, lambda *given: self.call(operands[0], given), operands[1:])
            case "Phi":
                for source, label in zip(operands[::2], operands[1::2], strict=True):
                    self.block.phis.setdefault(label, []).append((id_, source))
            case "Load":
                self.add_step(id_, load, operands[:1])
            case "AccessChain" | "InBoundsAccessChain":
                self.add_step(id_, access_chain, operands)
            case "ExtInst" if operands[0] in self.debug_sets:
                pass
            case "ExtInst":
                self.read_operation(spirv.GLSL_NAMES[operands[1]], type_, id_, operands[2:])
            case _:
                self.read_operation(name, type_, id_, operands)

    def read_variable(self, type_, id_, initializer):
        if type_.storage == spirv.INPUT:
            self.values[id_] = [self.invocation], 0
        elif type_.storage == spirv.STORAGE_BUFFER:
            self.values[id_] = [[self.buffer]], 0
        else:
            value = self.values[initializer[0]] if initializer else semantics.junk(type_.members[0])
            self.add_step(id_, lambda: ([allocate(value)], 0), ())

    def read_operation(self, name, type_, id_, operands):
        count = semantics.ID_OPERANDS.get(name, len(operands))
        first = self.types[operands[0]]
        name = self.choices.get(name, name)
        function = semantics.meaning(name, type_, first, operands[count:], self.modes)
        self.add_step(id_, function, operands[:count])

    def add_step(self, result, function, operands):
        values = self.values
        fetch = operator.itemgetter(*operands) if len(operands) > 1 else None

        def step():
            values[result] = function(*fetch(values))

        def short_step():
            values[result] = function(values[operands[0]]) if operands else function()

        self.block.steps.append(step if fetch else short_step)

    def read_terminator(self, name, words):
        values, block = self.values, self.block
        if name == "Branch":
            block.choose = lambda: words[0]
        elif name == "BranchConditional":
            block.choose = lambda: words[1] if values[words[0]] else words[2]
        elif name == "Switch":
            type_ = self.types[words[0]]
            size = 2 if type_.width == 64 else 1
            starts = range(2, len(words), size + 1)
            cases = {
                spirv.literal_value(type_, words[i : i + size]): words[i + size] for i in starts
            }
            block.choose = lambda: cases.get(values[words[0]], words[1])
        else:
            block.choose = unreachable if name == "Unreachable" else lambda: None
            block.result = words[0] if words else 0

    def call(self, id_, arguments):
        values, function = self.values, self.functions[id_]
        values.update(zip(function["parameters"], arguments, strict=True))
        previous, label = None, function["entry"]
        while label:
            self.blocks_run += 1
            if self.blocks_run > MAX_BLOCKS_RUN:
                raise ModelError("the program does not end")
            block = self.blocks[label]
            if block.phis:
                values.update([(result, values[source]) for result, source in block.phis[previous]])
            for step in block.steps:
                step()
            previous, label = label, block.choose()
        return values[block.result]

    def run(self, invocations):
        for self.invocation[0] in range(invocations):
            for step in self.startup.steps:
                step()
            self.call(self.main, ())
        return self.buffer[:RESULT_WORDS]


def interpret(binary, invocations=RESULT_WORDS // WORDS_PER_INVOCATION, choices=None):
    """The first words of the buffer after the run, or a string saying why there are none.

    `choices` names, for ops whose result is left to the device, the op to run in their place.
    """
    try:
        return Interpreter(binary, choices or {}).run(invocations)
    except (ModelError, ArithmeticError, LookupError, ValueError) as error:
        return f"the model stopped: {error!r}"
