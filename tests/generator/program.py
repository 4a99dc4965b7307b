"""Whole programs: a seed chooses the types, globals, functions and mix of operations."""

import random

from . import aggregates, aliases, arithmetic, gotos, graph, inexact, spirv, structured
from .code import Code
from .debug import DebugInfo
from .function import Function
from .module import DENORM_FLUSH_TO_ZERO, ROUNDING_MODE_RTZ, VERSION_1_3, VERSION_1_6, Module
from .spirv import BOOL, F32, FUNCTION, I32, PRIVATE, U32, VOID

SHAPES = {
    "structured": structured.structured_graph,
    "tangled": structured.tangled_graph,
    "goto": gotos.goto_graph,
    "guessed": gotos.guessed_graph,
    "mutated": gotos.mutated_graph,
}
PLAIN_OPERATIONS = {
    arithmetic.integer_chain: 4,
    aggregates.new_pointer: 3,
    aggregates.load: 3,
    aggregates.store: 2,
}
RICH_OPERATIONS = {
    arithmetic.integer_chain: 6,
    arithmetic.shift: 2,
    arithmetic.division: 2,
    arithmetic.integer_function: 2,
    arithmetic.bit_function: 1,
    arithmetic.conversion: 2,
    arithmetic.comparison: 2,
    arithmetic.logic: 2,
    arithmetic.select: 2,
    arithmetic.tame_float: 2,
    arithmetic.float_arithmetic: 3,
    arithmetic.recompute: 4,
    aggregates.extract: 3,
    aggregates.insert: 3,
    aggregates.construct: 2,
    aggregates.shuffle: 2,
    aggregates.dynamic_component: 1,
    aggregates.copy: 1,
    aggregates.read_only_load: 1,
    aggregates.new_pointer: 3,
    aggregates.load: 10,
    aggregates.store: 10,
    aggregates.call: 8,
}
INEXACT_OPERATIONS = {
    arithmetic.tame_float: 0,
    arithmetic.float_arithmetic: 0,
    inexact.arithmetic: 8,
    inexact.product: 2,
    inexact.function: 8,
    inexact.clamp: 1,
    inexact.both_ways: 8,
    inexact.classification: 1,
    inexact.conversion: 3,
}
ALIAS_OPERATIONS = {aliases.load: 8, aliases.load_around_store: 3, aliases.store_around_load: 3}
# What a rich program may have besides, with the operations that each adds or replaces.
FEATURES = {"aliases": ALIAS_OPERATIONS, "debug": {}, "inexact": INEXACT_OPERATIONS, "link": {}}


class Program:
    def __init__(self, rng, shape, is_rich, features):
        self.rng, self.shape, self.is_rich = rng, shape, is_rich
        self.module = Module(rng.choice((VERSION_1_3, VERSION_1_6)))
        self.features, self.is_inexact = features, "inexact" in features
        self.debug = DebugInfo(self.module, rng) if "debug" in features else None
        self.constant_share = rng.choice((0.1, 0.25, 0.5))
        self.empty_share = rng.choice((0.1, 0.3, 0.6))
        # Each program favours some operations, so that they meet one another.
        weights = RICH_OPERATIONS if is_rich else PLAIN_OPERATIONS
        for feature in sorted(features):
            weights = weights | FEATURES[feature]
        self.operations = list(weights)
        self.weights = [weight * rng.choice((0.2, 1, 1, 4)) for weight in weights.values()]
        self.types = self.rich_types() if is_rich else [U32, U32, U32, BOOL]
        self.globals = {}
        self.callees = []
        self.calls_left = 0
        # Every function has a local of these types, to pass by pointer.
        self.shared_types = [U32, rng.choice(self.types)] if is_rich else []
        if is_rich:
            self.declare_globals()
        if "aliases" in features:
            self.module.declare_aliases(rng)
        if self.is_inexact:
            self.choose_float_modes()

    def rich_types(self):
        rng = self.rng
        types = [U32, U32, I32, F32, BOOL]
        if rng.random() < 0.5:
            types.append(spirv.integer(rng.choice((8, 16, 64, 64)), rng.random() < 0.5))
        if self.is_inexact:
            types.append(spirv.floating(rng.choice((16, 32, 64))))
            types.append(spirv.vector(types[-1], rng.randint(2, 4)))
        scalars = [type_ for type_ in types if not type_.members]
        types += [spirv.vector(scalar, rng.randint(2, 4)) for scalar in rng.sample(scalars, 2)]
        types.append(spirv.array(rng.choice(types), rng.randint(1, 4)))
        types.append(spirv.structure(*rng.choices(types, k=rng.randint(1, 3))))
        if rng.random() < 0.2:
            types.append(spirv.array(types[-1], 2))
        return types

    def choose_float_modes(self):
        for mode in (ROUNDING_MODE_RTZ, DENORM_FLUSH_TO_ZERO):
            if self.rng.random() < 0.2:
                widths = [type_.width for type_ in self.types if type_.kind == "float"]
                self.module.set_float_mode(mode, self.rng.choice(widths))

    def declare_globals(self):
        rng, code = self.rng, Code(self)
        for type_ in rng.choices(self.types, k=rng.randrange(3) + ("link" in self.features)):
            pointer = spirv.pointer(PRIVATE, type_)
            variable = code.keep(pointer, self.module.variable(pointer, code.constant(type_)))
            code.keep("pointers", (pointer, variable))
            if self.debug:
                self.debug.describe_global(pointer, variable)
        if rng.random() < 0.2:
            code.keep(U32, self.module.specialization_constant(0, rng.randrange(4)))
        self.globals = code.visible

    def local_types(self):
        if not self.is_rich:
            return [spirv.array(U32, 4)] * self.rng.randrange(2)
        return self.shared_types + self.rng.choices(self.types, k=self.rng.randrange(3))

    def annotate(self, code):
        if self.debug:
            self.debug.annotate(code)

    def add_statements(self, code):
        """Most results are observed; the rest are dead, or wait for a later use."""
        rng = self.rng
        count = rng.randint(0, 4 if self.is_rich else 2)
        for operation in rng.choices(self.operations, self.weights, k=count):
            result = operation(code)
            if result and rng.random() < 0.65:
                code.observe(*result)
            self.annotate(code)
        type_ = rng.choice(self.types)
        if type_ in code.visible and rng.random() < 0.6:
            code.observe(type_, code.recall(type_))
        else:
            code.observe(U32, code.word(rng.randrange(64)))

    def callee_signature(self):
        """The first parameter is the caller's checksum."""
        rng = self.rng
        pointers = [spirv.pointer(FUNCTION, type_) for type_ in self.shared_types] * 3
        pointers += [type_ for type_, _ in self.globals.get("pointers", ())]
        parameters = rng.choices(pointers + self.types, k=rng.randrange(4))
        return spirv.signature(rng.choice((U32, U32, VOID, *self.types[2::2])), U32, *parameters)

    def add_function(self, signature, size, is_main):
        blocks = SHAPES[self.shape](self.rng, size)
        while blocks[0] not in graph.distances_to_return(blocks):
            blocks = SHAPES[self.shape](self.rng, size)
        self.calls_left = 3 if is_main else 1
        function = Function(self, blocks, signature, is_main)
        self.module.functions.append(function.write())
        return function.id

    def write(self, max_size):
        rng = self.rng
        for _ in range(rng.randrange(4) + ("link" in self.features) if self.is_rich else 0):
            signature = self.callee_signature()
            self.callees.append((self.add_function(signature, rng.randint(1, 5), False), signature))
        self.main = self.add_function(spirv.signature(VOID), rng.randint(2, max_size), True)
        rng.shuffle(self.module.functions)

    def encode(self):
        return self.module.encode(self.main)


def generate(seed, shapes, is_rich, max_size, features=()):
    """The seed also chooses among `shapes`, in turn."""
    program = Program(random.Random(seed), shapes[seed % len(shapes)], is_rich, features)
    program.write(max_size)
    return program
