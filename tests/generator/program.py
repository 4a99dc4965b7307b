"""Whole programs: a seed chooses the types, globals, functions and mix of operations."""

import random

from . import aggregates, arithmetic, gotos, graph, spirv, structured
from .code import Code
from .function import Function
from .module import VERSION_1_3, VERSION_1_6, Module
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


class Program:
    def __init__(self, rng, shape, is_rich):
        self.rng, self.shape, self.is_rich = rng, shape, is_rich
        self.module = Module(rng.choice((VERSION_1_3, VERSION_1_6)))
        self.constant_share = rng.choice((0.1, 0.25, 0.5))
        self.empty_share = rng.choice((0.1, 0.3, 0.6))
        # Each program favours some operations, so that they meet one another.
        weights = RICH_OPERATIONS if is_rich else PLAIN_OPERATIONS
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

    def rich_types(self):
        rng = self.rng
        types = [U32, U32, I32, F32, BOOL]
        if rng.random() < 0.5:
            types.append(spirv.integer(rng.choice((8, 16, 64, 64)), rng.random() < 0.5))
        types += [spirv.vector(scalar, rng.randint(2, 4)) for scalar in rng.sample(types, 2)]
        types.append(spirv.array(rng.choice(types), rng.randint(1, 4)))
        types.append(spirv.structure(*rng.choices(types, k=rng.randint(1, 3))))
        if rng.random() < 0.2:
            types.append(spirv.array(types[-1], 2))
        return types

    def declare_globals(self):
        rng, code = self.rng, Code(self)
        for type_ in rng.choices(self.types, k=rng.randrange(3)):
            pointer = spirv.pointer(PRIVATE, type_)
            variable = code.keep(pointer, self.module.variable(pointer, code.constant(type_)))
            code.keep("pointers", (pointer, variable))
        if rng.random() < 0.2:
            code.keep(U32, self.module.specialization_constant(0, rng.randrange(4)))
        self.globals = code.visible

    def local_types(self):
        if not self.is_rich:
            return [spirv.array(U32, 4)] * self.rng.randrange(2)
        return self.shared_types + self.rng.choices(self.types, k=self.rng.randrange(3))

    def add_statements(self, code):
        """Most results are observed; the rest are dead, or wait for a later use."""
        rng = self.rng
        count = rng.randint(0, 4 if self.is_rich else 2)
        for operation in rng.choices(self.operations, self.weights, k=count):
            result = operation(code)
            if result and rng.random() < 0.65:
                code.observe(*result)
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
        for _ in range(rng.randrange(4) if self.is_rich else 0):
            signature = self.callee_signature()
            self.callees.append((self.add_function(signature, rng.randint(1, 5), False), signature))
        self.main = self.add_function(spirv.signature(VOID), rng.randint(2, max_size), True)
        rng.shuffle(self.module.functions)

    def encode(self):
        return self.module.encode(self.main)


def generate(seed, shapes, is_rich, max_size):
    """The seed also chooses among `shapes`, in turn."""
    program = Program(random.Random(seed), shapes[seed % len(shapes)], is_rich)
    program.write(max_size)
    return program
