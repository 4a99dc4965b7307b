"""Graphs written from nested statements, as by a front end. All their loops are counted."""

from dataclasses import dataclass, replace

from .graph import Block, reverse_postorder

MAX_LOOP_DEPTH = 3


@dataclass(frozen=True)
class Exits:
    """Where a statement may jump."""

    loop_break: Block | None = None
    loop_continue: Block | None = None
    switch_break: Block | None = None
    may_return: bool = True
    loop_depth: int = 0

    def jumps(self):
        return [b for b in (self.loop_break, self.loop_continue, self.switch_break) if b]


class Writer:
    """A statement starts in an open block and returns the next one, or None if it never ends."""

    def __init__(self, rng, budget):
        self.rng = rng
        self.budget = budget  # Statements left to write.
        self.blocks = []

    def start(self, block=None):
        self.blocks.append(block or Block())
        return self.blocks[-1]

    def jump(self, source, target):
        if source:
            source.targets = [target]
        return target

    def resume_at(self, merge, exits):
        """Most merges that nothing reaches are OpUnreachable; some go on as dead code."""
        self.start(merge)
        is_live = merge in reverse_postorder(self.blocks[0])
        if is_live or not exits.may_return or self.rng.random() < 0.2:
            return merge
        merge.returns = False
        return None

    def statements(self, exits):
        """Each kind of statement, with its weight."""
        return {
            self.selection: 10,
            self.loop: 6 if exits.loop_depth < MAX_LOOP_DEPTH else 0,
            self.switch: 4,
            self.conditional_exit: 6,
            self.trap: 0.3,
        }

    def sequence(self, block, exits, length=None):
        kinds, weights = zip(*self.statements(exits).items(), strict=True)
        for _ in range(length or self.rng.choice((0, 0, 1, 1, 2, 3))):
            if not block or self.budget <= 0:
                break
            self.budget -= 1
            block = self.rng.choices(kinds, weights)[0](block, exits)
        return block

    def arm(self, first, exits, exit_chance):
        """A sequence that may end in a break, a continue or a return."""
        block = self.sequence(self.start(first), exits)
        ways_out = [[target] for target in exits.jumps()] * 2 + [[]] * exits.may_return
        if block and ways_out and self.rng.random() < exit_chance:
            block.targets = list(self.rng.choice(ways_out))
            return None
        return block

    def selection(self, header, exits):
        header.merge = merge = Block()
        other = self.rng.choice([Block(), Block(), merge, merge, *exits.jumps()[:1]])
        header.targets = [Block(), other]
        for first in header.targets:
            if first is not merge and first not in exits.jumps():
                self.jump(self.arm(first, exits, 0.3), merge)
        return self.resume_at(merge, exits)

    def conditional_exit(self, block, exits):
        if not exits.jumps():
            return self.selection(block, exits)
        if len(exits.jumps()) > 1 and self.rng.random() < 0.15:
            block.targets = self.rng.sample(exits.jumps(), 2)
            return None
        block.targets = [self.start(), self.rng.choice(exits.jumps())]
        return block.targets[0]

    def trap(self, header, exits):
        """An arm that is never taken: OpUnreachable, or a loop with no exit."""
        if not exits.may_return:
            return header
        arm = self.start(Block(returns=False))
        if self.rng.random() < 0.5:
            arm.continue_target = self.jump(arm, self.start(Block([arm])))
            arm.merge = self.start(Block(returns=False))
        header.merge = self.start()
        header.targets = [arm, header.merge]
        return header.merge

    def switch(self, header, exits):
        rng = self.rng
        header.merge = merge = Block()
        header.is_switch = True
        cases = [Block() for _ in range(rng.choice((1, 1, 2, 3, 4)))]
        default = cases[0] if len(cases) == 1 else rng.choice([*cases, merge])
        header.targets = [default]
        for case, following in zip(cases, [*cases[1:], merge], strict=True):
            header.targets += [case] * rng.choice((0, 0, 0, 1) if case is default else (1, 1, 2))
            end = self.arm(case, replace(exits, switch_break=merge), 0.25)
            self.jump(end, following if rng.random() < 0.35 else merge)
        if len(cases) > 1 and rng.random() < 0.3:
            header.targets.append(merge)
        return self.resume_at(merge, exits)

    def loop(self, block, exits):
        header = self.jump(block, self.start())
        header.merge, header.continue_target = Block(), Block()
        inner = Exits(header.merge, header.continue_target, None, exits.may_return)
        inner = replace(inner, loop_depth=exits.loop_depth + 1)
        shapes = [self.top_tested, self.middle_tested, self.bottom_tested, self.continue_only]
        shapes += [self.single_block, self.one_trip]
        self.rng.choices(shapes, [5, 2, 3, 1, 1, 1.5])[0](header, inner)
        return self.resume_at(header.merge, exits)

    def test(self, block, header):
        """Ends `block` with the loop's counted test, and returns where the loop goes on."""
        block.tests = header
        block.targets = [Block(), header.merge]
        return block.targets[0]

    def body(self, first, header, exits):
        self.jump(self.arm(first, exits, 0.05), header.continue_target)

    def continuing(self, header, exits, is_test=False):
        sealed = Exits(may_return=False, loop_depth=exits.loop_depth)
        latch = self.start(header.continue_target)
        if is_test or self.rng.random() < 0.3:
            latch = self.sequence(latch, sealed)
        latch.steps = header
        latch.tests = header if is_test else None
        may_leave = is_test or self.rng.random() < 0.15
        latch.targets = [header, header.merge] if may_leave else [header]

    def top_tested(self, header, exits):
        block = header if self.rng.random() < 0.5 else self.jump(header, self.start())
        self.body(self.test(block, header), header, exits)
        self.continuing(header, exits)

    def middle_tested(self, header, exits):
        """`...; if (done) { ...; break; } ...`, with no `continue` that could skip the test."""
        block = self.sequence(self.jump(header, self.start()), replace(exits, loop_continue=None))
        if block:
            block.merge = self.test(block, header)
            block.targets[1] = self.start(Block([header.merge]))
            self.body(block.merge, header, exits)
        self.continuing(header, exits)

    def bottom_tested(self, header, exits):
        self.body(self.jump(header, Block()), header, exits)
        self.continuing(header, exits, is_test=True)

    def continue_only(self, header, exits):
        self.jump(header, header.continue_target)
        self.continuing(header, exits, is_test=True)

    def single_block(self, header, _exits):
        header.continue_target = header.steps = header.tests = header
        header.targets = [header, header.merge]

    def one_trip(self, header, exits):
        end = self.arm(self.jump(header, Block()), replace(exits, loop_continue=None), 0.1)
        self.jump(end, header.merge)
        self.start(header.continue_target).targets = [header]


class TangledWriter(Writer):
    """Adds what no front end writes but SPIR-V mostly allows: undeclared joins and bare exits."""

    def statements(self, exits):
        return {**super().statements(exits), self.tangle: 12}

    def tangle(self, header, exits):
        """A selection whose blocks jump forward freely.

        A branch needs no merge instruction if an earlier branch has named one of its targets.
        """
        rng = self.rng
        header.merge = merge = Block()
        blocks = [Block() for _ in range(rng.randint(2, 6))]
        header.targets = [blocks[0], rng.choice([*blocks[1:], merge])]
        header.is_switch = rng.random() < 0.15
        exits = replace(exits, switch_break=None) if header.is_switch else exits
        named, reached = {merge, *header.targets}, set(header.targets)
        for index, first in enumerate(blocks):
            if first not in reached:
                continue
            later = [*blocks[index + 1 :], merge]
            end = self.arm(first, exits, 0.1) if rng.random() < 0.3 else self.start(first)
            if not end:
                continue
            end.targets = [rng.choice(later[:3])]
            if rng.random() < 0.6:
                known = [block for block in later if block in named] * 2 + exits.jumps()
                end.targets.append(rng.choice([b for b in known if b not in end.targets] or known))
                named.update(end.targets)
            reached.update(end.targets)
        return self.resume_at(merge, exits)


def structured_graph(rng, size, writer_class=Writer):
    writer = writer_class(rng, budget=1 + size // 3)
    writer.sequence(writer.start(), Exits(), length=size)
    return writer.blocks


def tangled_graph(rng, size):
    return structured_graph(rng, size, TangledWriter)
