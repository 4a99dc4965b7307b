"""Fills a graph with code. Any graph will do, since blocks use only values that dominate them.

Every run ends. Counted loops end by themselves. In other graphs each branch on a cycle burns
fuel, and takes the shortest way to a return once the fuel is gone. No branch is ever taken to a
block that cannot return.
"""

from dataclasses import dataclass

from . import aggregates, arithmetic, graph, spirv
from .code import Code
from .module import READ_ONLY_START, VERSION_1_3, WORDS_PER_INVOCATION
from .spirv import BOOL, FUNCTION, I32, U32, VOID

LOOP_CONTROLS = (0, 0, 0, 1, 2)  # None, Unroll, DontUnroll.
SELECTION_CONTROLS = (0, 0, 0, 0, 0, 0, 1, 2)  # None, Flatten, DontFlatten.
FUNCTION_CONTROLS = (0, 0, 0, 0, 0, 1, 2)  # None, Inline, DontInline.
FLAG_VALUES = 3


@dataclass
class Counter:
    """A loop's induction variable, which runs from `start` by `step`."""

    type: spirv.Type
    start: int
    step: int
    phi: int = 0
    stepped: int = 0


class Function:
    def __init__(self, program, blocks, signature, is_main):
        self.program, self.rng, self.module = program, program.rng, program.module
        self.blocks, self.signature, self.is_main = blocks, signature, is_main
        self.id = self.module.new_id()
        self.labels = {block: self.module.new_id() for block in blocks}
        self.sources = graph.predecessors(blocks)
        self.dominators = graph.dominators(blocks[0])
        self.distances = graph.distances_to_return(blocks)
        self.counted_headers = {block.steps for block in blocks}
        self.needs_fuel = not any(self.counted_headers)
        self.parameters = [(type_, self.module.new_id()) for type_ in signature.members[1:]]
        self.code = {}
        self.counters = {}
        self.phis = []  # Each with its block, and a function from a predecessor to its value.

    def write(self):
        """The function's instructions."""
        order = graph.reverse_postorder(self.blocks[0], self.rng)
        layout = self.choose_layout(order)
        for block in order:
            self.fill(block, self.dominators[block][-2] if block is not order[0] else None)
        for index, block in enumerate(layout):
            if block not in self.code:  # Dead code may use any earlier value.
                self.fill(block, self.rng.choice(layout[: index if self.rng.random() < 0.3 else 1]))
        for phi, block, value_from in self.phis:
            for source in self.rng.sample(self.sources[block], len(self.sources[block])):
                phi += value_from(source), self.labels[source]

        type_id = self.module.type
        control = 0 if self.is_main else self.rng.choice(FUNCTION_CONTROLS)
        result = type_id(self.signature.members[0])
        return [
            ("Function", result, self.id, control, type_id(self.signature)),
            *(("FunctionParameter", type_id(type_), id_) for type_, id_ in self.parameters),
            *(instruction for block in layout for instruction in self.code[block].instructions),
            ("FunctionEnd",),
        ]

    def choose_layout(self, order):
        position = {block: index for index, block in enumerate(self.blocks)}
        is_legal = all(position[self.dominators[b][-2]] < position[b] for b in order[1:])
        if is_legal and self.rng.random() < 0.7:
            return self.blocks
        return order + [block for block in self.blocks if block not in self.dominators]

    def fill(self, block, parent):
        code = Code(self.program, self.code.get(parent))
        code.emit("Label", self.labels[block])
        if not parent:
            self.prologue(code)
        elif block in self.dominators:
            self.add_phis(block, code)
        self.code[block] = code
        self.program.annotate(code)
        if self.rng.random() >= self.program.empty_share:
            self.program.add_statements(code)
        if block.steps in self.counters:
            counter = self.counters[block.steps]
            step = code.splat(counter.type, counter.step)
            counter.stepped = code.op("IAdd", counter.type, counter.phi, step)
        self.terminate(block, code)

    def prologue(self, code):
        for type_, id_ in self.parameters:
            code.keep(type_, id_)
            if type_.kind == "pointer":
                code.keep("pointers", (type_, id_))
        self.mark_aliases(code)
        uninitialised = self.declare_locals(code)
        if self.program.debug:
            self.program.debug.begin_function(code, self.id, self.signature)
        ids = code.op("Load", spirv.vector(U32, 3), self.module.invocation)
        invocation = code.keep(U32, code.op("CompositeExtract", U32, ids, 0))
        if self.is_main:
            self.dismiss_idle_lanes(code, invocation)
        code.keep("first word", code.op("IMul", U32, invocation, code.word(WORDS_PER_INVOCATION)))
        code.checksum = invocation if self.is_main else self.parameters[0][1]
        code.observe(U32, code.word(self.rng.getrandbits(32)))
        code.fuel = code.word(self.rng.randint(3, 12 if self.is_main else 5))
        for type_, variable in uninitialised:
            code.emit("Store", variable, code.pick(type_))

    def dismiss_idle_lanes(self, code, invocation):
        """Splits the entry block with `if (a word that is not 0 reads 0) return`.

        Lavapipe runs a workgroup of one as a vector whose idle lanes load zeros. They can keep a
        loop going after the real lane has left it, which zeroes the loads that it took along.
        """
        index = code.op("IAdd", U32, invocation, code.word(READ_ONLY_START))
        word = code.op("Load", U32, aggregates.buffer_word(code, index))
        is_idle = code.op("IEqual", BOOL, word, code.word(0))
        entry, leave, rest = self.module.new_id(), self.module.new_id(), self.labels[self.blocks[0]]
        code.instructions[0] = "Label", entry
        code.emit("SelectionMerge", rest, 0)
        code.emit("BranchConditional", is_idle, leave, rest)
        code.instructions += ("Label", leave), ("Return",), ("Label", rest)

    def mark_aliases(self, code):
        """A pointer parameter may name the same memory as another, or as a global, of its type."""
        for type_, _ in self.parameters:
            if type_.kind == "pointer" and len(code.visible[type_]) > 1:
                for id_ in code.visible[type_]:
                    self.module.mark_aliased(id_)

    def declare_locals(self, code):
        """Returns those with no initializer."""
        uninitialised = []
        for type_ in self.program.local_types():
            pointer = spirv.pointer(FUNCTION, type_)
            initializer = [code.constant(type_)] if self.rng.random() < 0.5 else []
            variable = code.keep(pointer, code.op("Variable", pointer, FUNCTION, *initializer))
            code.keep("pointers", (pointer, variable))
            if not initializer:
                uninitialised.append((type_, variable))
        return uninitialised

    def phi(self, block, code, type_, value_from):
        instruction = ["Phi", self.module.type(type_), self.module.new_id()]
        code.instructions.append(instruction)
        self.phis.append((instruction, block, value_from))
        return instruction[2]

    def carry(self, block, code, name):
        """Brings the checksum or the fuel into a block, through a phi where the ways in differ."""
        live = [source for source in self.sources[block] if source in self.dominators]
        values = {getattr(self.code[s], name) if s in self.code else None for s in live}
        if values != {getattr(code, name)} or self.rng.random() < 0.03:
            phi = self.phi(block, code, U32, lambda source: getattr(self.code[source], name))
            setattr(code, name, phi)

    def add_phis(self, block, code):
        self.carry(block, code, "checksum")
        if self.needs_fuel:
            self.carry(block, code, "fuel")
        if block in self.counted_headers:
            self.add_counter(block, code)
        if len(self.sources[block]) < 2:
            return
        for type_ in self.rng.choices(self.program.types, k=self.rng.choice((0, 0, 1, 1, 2, 3))):
            phi = self.phi(
                block, code, type_, lambda source, t=type_: self.code[source].existing(t)
            )
            code.keep(type_, phi)
        if self.rng.random() < 0.4:
            self.add_flag(block, code)

    def add_flag(self, block, code):
        """A phi of constants, for a later branch to test."""
        type_, count = self.rng.choice(((BOOL, 2), (BOOL, 2), (U32, FLAG_VALUES)))
        flag = self.phi(block, code, type_, lambda _: code.splat(type_, self.rng.randrange(count)))
        code.keep("flags", (type_, flag))

    def add_counter(self, header, code):
        rng = self.rng
        type_, step = rng.choice((U32, I32)), rng.choice((1, 1, 1, 2, -1))
        counter = Counter(type_, rng.choice((0, 0, 1, -2 * type_.signed)) + 6 * (step < 0), step)

        def value_from(source):
            return counter.stepped if source.steps is header else code.splat(type_, counter.start)

        counter.phi = code.keep(type_, self.phi(header, code, type_, value_from))
        self.counters[header] = counter

    def counted_condition(self, block, code):
        """Holds while the loop goes on. Half of all loops have a constant number of trips."""
        rng, counter = self.rng, self.counters[block.tests]
        is_stepped = block.steps is block.tests and rng.random() < 0.7
        value = counter.stepped if is_stepped else counter.phi
        trips = rng.choice((0, 1, 2, 2, 3, 3, 4)) + is_stepped
        bound = code.splat(counter.type, counter.start + trips * counter.step)
        relation = "US"[counter.type.signed] + ("LessThan" if counter.step > 0 else "GreaterThan")
        if rng.random() < 0.5:
            bound = code.op("IAdd", counter.type, code.below(4), code.word(abs(counter.start) // 2))
        elif rng.random() < 0.4:
            relation = rng.choice(("INotEqual", relation + "Equal"))
        return code.op(relation, BOOL, value, bound)

    def free_condition(self, code):
        roll = self.rng.random()
        if roll < 0.3 and "flags" in code.visible:
            type_, flag = code.recall("flags")
            if type_ is BOOL:
                return flag
            number = code.word(self.rng.randrange(FLAG_VALUES))
            return code.op(self.rng.choice(("IEqual", "INotEqual")), BOOL, flag, number)
        if roll > 0.93:
            return code.constant(BOOL)
        if roll > 0.83:
            return code.pick(BOOL)
        if roll > 0.75:
            return arithmetic.comparison(code, U32)[1]
        return code.keep(BOOL, code.derive(BOOL))

    def way_out(self, block):
        """The index of the target nearest to a return."""
        distances = [self.distances.get(target, len(self.blocks)) for target in block.targets]
        return distances.index(min(distances))

    def permission(self, block, code):
        """A condition under which the branch may choose freely, or None if it always may."""
        if block not in self.distances:
            return None
        if any(target not in self.distances for target in block.targets):
            return code.op("UGreaterThan", BOOL, code.recall("first word"), code.word(1000))
        may_stray = any(self.distances[t] >= self.distances[block] for t in block.targets)
        if not (self.needs_fuel and may_stray and graph.is_on_cycle(block)):
            return None
        code.fuel = code.op("ISub", U32, code.fuel, code.word(1))
        return code.op("SGreaterThan", BOOL, code.fuel, code.word(0))

    def two_way_branch(self, block, code):
        targets = block.targets
        if block.tests in self.counters:
            condition = self.counted_condition(block, code)
        else:
            condition = self.free_condition(code)
            if permission := self.permission(block, code):
                condition = code.op("LogicalAnd", BOOL, permission, condition)
                targets = targets if self.way_out(block) else targets[::-1]
            elif self.rng.random() < 0.5:
                targets = targets[::-1]
        if self.rng.random() < 0.25:
            condition, targets = code.op("LogicalNot", BOOL, condition), targets[::-1]
        if targets[0] is targets[1]:
            self.module.version = VERSION_1_3  # Version 1.6 forbids it.
        return "BranchConditional", condition, *(self.labels[target] for target in targets)

    def switch(self, block, code):
        """Choice i goes to target i. Its literal is i plus a bias; the default's is left out."""
        rng, count = self.rng, len(block.targets)
        choices = rng.sample(range(count), count)
        flags = [flag for type_, flag in code.visible.get("flags", ()) if type_ is U32]
        if count == 1 or rng.random() < 0.1:
            selector = code.word(rng.randrange(count))
        else:
            selector = flags[-1] if flags and rng.random() < 0.5 else code.below(count)
        if permission := self.permission(block, code):
            way_out = code.word(choices[self.way_out(block)])
            selector = code.op("Select", U32, permission, selector, way_out)
        type_, bias = U32, 0
        if count > 1 and rng.random() < 0.25:
            type_ = rng.choice([type_ for type_ in self.program.types if type_.kind == "int"])
            bias = code.random_integer(type_.width)
            selector = code.convert(U32, selector, type_)
            selector = code.op("IAdd", type_, selector, code.splat(type_, bias))
        instruction = ["Switch", selector, self.labels[block.targets[0]]]
        for choice, target in zip(choices[1:], block.targets[1:], strict=True):
            instruction += spirv.literal_words(type_, (choice + bias) % (1 << type_.width))
            instruction.append(self.labels[target])
        return instruction

    def epilogue(self, code):
        """Hands the checksum on, through the result or through memory."""
        result = self.signature.members[0]
        if self.rng.random() < 0.7:
            code.observe(*aggregates.load(code))
        if result is U32:
            return "ReturnValue", code.checksum
        if self.is_main:
            code.emit("Store", aggregates.own_word(code, code.word(0)), code.checksum)
        else:
            type_, pointer = aggregates.some_pointer(code)
            code.emit("Store", pointer, code.derive(type_))
        return ("Return",) if result is VOID else ("ReturnValue", code.pick(result))

    def terminate(self, block, code):
        if block.is_switch:
            terminator = self.switch(block, code)
        elif len(block.targets) == 2:
            terminator = self.two_way_branch(block, code)
        elif block.targets:
            terminator = "Branch", self.labels[block.targets[0]]
        else:
            terminator = self.epilogue(code) if block.returns else ("Unreachable",)
        self.program.annotate(code)
        if block.continue_target:
            labels = self.labels[block.merge], self.labels[block.continue_target]
            code.emit("LoopMerge", *labels, self.rng.choice(LOOP_CONTROLS))
        elif block.merge:
            code.emit(
                "SelectionMerge", self.labels[block.merge], self.rng.choice(SELECTION_CONTROLS)
            )
        code.emit(*terminator)
