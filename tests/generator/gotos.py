"""Graphs that no statement describes: plain gotos, guessed merges, and mutated structure."""

from .graph import Block, dominators, predecessors, reverse_postorder
from .structured import structured_graph, tangled_graph


def add_edge(source, target):
    source.targets.append(target)
    source.is_switch |= len(source.targets) > 2


def acyclic_graph(rng, size):
    """Each block is reached from an earlier one, mostly a near one; then come shortcuts."""
    blocks = [Block() for _ in range(size + 1)]
    for index, block in enumerate(blocks[1:], 1):
        add_edge(blocks[max(0, index - rng.choice((1, 1, 1, 2, 2, 3)))], block)
    for index, block in enumerate(blocks[:-1]):
        chance = (0.8, 0.45, 0.12, 0)[min(len(block.targets), 3)]
        later = [other for other in blocks[index + 1 :] if other not in block.targets]
        if rng.random() < chance:
            add_edge(block, rng.choice(later if later and rng.random() < 0.97 else blocks[-1:]))
    return blocks


def add_back_edges(rng, blocks, count, reducible):
    chains = dominators(blocks[0])
    for _ in range(count):
        source = rng.choice([b for b in blocks[1:] if len(b.targets) < 2] or blocks[1:])
        earlier = chains[source] if reducible else blocks[: blocks.index(source) + 1]
        add_edge(source, rng.choice(earlier[1:]))


def strip_counters(blocks):
    for block in blocks:
        block.steps = block.tests = None


def stripped_graph(rng, size):
    """Nested statements without their merges, and with gotos that cross many levels."""
    blocks = reverse_postorder(structured_graph(rng, size)[0])
    strip_counters(blocks)
    for block in blocks:
        block.merge = block.continue_target = None
    for _ in range(rng.randrange(4) if len(blocks) > 1 else 0):
        add_edge(rng.choice(blocks), rng.choice(blocks[1:]))
    return blocks


def goto_graph(rng, size):
    if rng.random() < 0.25:
        return stripped_graph(rng, size)
    blocks = acyclic_graph(rng, size)
    add_back_edges(rng, blocks, rng.randint(0, 1 + size // 3), reducible=rng.random() < 0.4)
    return blocks


def give_loops_one_latch(rng, blocks):
    """Routes the back edges of each loop through one block. Returns header -> latch."""
    chains, latches = dominators(blocks[0]), {}
    for header, sources in predecessors(blocks).items():
        if not (sources := [source for source in sources if header in chains[source]]):
            continue
        latches[header] = sources[0]
        if len(sources) > 1 or sources[0].is_switch or rng.random() < 0.5:
            latches[header] = Block([header])
            blocks.append(latches[header])
            for source in sources:
                source.targets = [latches[header] if t is header else t for t in source.targets]
        if len(header.targets) > 1 and (header.is_switch or rng.random() < 0.7):
            # A header has one merge instruction: its own branch moves to a block after it.
            blocks.append(Block(header.targets, header.is_switch))
            header.targets, header.is_switch = [blocks[-1]], False
            if latches[header] is header:
                latches[header] = blocks[-1]
    return latches


def guessed_graph(rng, size):
    """A reducible graph with plausible merges. The valid ones have shapes no front end writes."""
    blocks = acyclic_graph(rng, max(2, size * 2 // 3))
    add_back_edges(rng, blocks, rng.choice((0, 0, 1, 1, 2)), reducible=True)
    latches = give_loops_one_latch(rng, blocks)
    chains = dominators(blocks[0])
    order = reverse_postorder(blocks[0])
    taken = {order[0], *latches.values()}

    def guess_merge(candidates):
        candidates = [block for block in candidates if block not in taken]
        if rng.random() < 0.03:
            return rng.choice(order[1:])
        if not candidates or rng.random() < 0.08:
            blocks.append(Block(returns=False))
            return blocks[-1]
        return candidates[-1] if rng.random() < 0.7 else rng.choice(candidates)

    for block in order:
        if block in latches:
            latch = latches[block]
            below = [b for b in order if block in chains[b][:-1] and b not in chains[latch]]
            outside = [b for b in below if latch not in reverse_postorder(b)]
            block.merge = guess_merge([b for b in outside if chains[b][-2] not in outside])
            inside = chains[latch][chains[latch].index(block) :]
            block.continue_target = latch if rng.random() < 0.8 else rng.choice(inside)
            taken |= {block.merge, block.continue_target}
        elif len(block.targets) > 1:
            is_exit = not block.is_switch and any(t in taken or t in latches for t in block.targets)
            if not is_exit or rng.random() < 0.2:
                block.merge = guess_merge([b for b in order if chains[b][-2:-1] == [block]])
                taken.add(block.merge)
    return blocks


def mutate(rng, blocks):
    """One small change, aimed mostly at the blocks that nearby constructs name."""
    block = rng.choice(blocks[:-1])
    index = blocks.index(block)
    above = dominators(blocks[0]).get(block, [block])[-4:]
    named = [b for a in above for b in (a.merge, a.continue_target, *a.targets) if b]
    near = blocks[max(1, index - 1) : index + 4]
    candidates = named if named and rng.random() < 0.6 else near
    if rng.random() < 0.9:  # Nearly every new back edge is invalid, and in the same way.
        candidates = [b for b in candidates if blocks.index(b) > index] or blocks[-1:]
    other = rng.choice(candidates)
    change = rng.choice(("retarget", "retarget", "branch", "branch", "merge", "drop", "shuffle"))
    if change == "retarget" and block.targets:
        block.targets[rng.randrange(len(block.targets))] = other
    elif change == "merge" and block.continue_target and rng.random() < 0.5:
        block.continue_target = other
    elif change == "merge" and (block.merge or len(block.targets) > 1):
        block.merge = other
    elif change == "drop" and block.merge:
        block.merge = block.continue_target = None
    elif change == "shuffle" and block.is_switch:
        rng.shuffle(block.targets)
    elif len(block.targets) < 2 or block.is_switch:
        add_edge(block, other)
    else:
        block.targets[rng.randrange(2)] = other


def mutated_graph(rng, size):
    blocks = rng.choice((structured_graph, tangled_graph))(rng, size)
    strip_counters(blocks)
    for _ in range(rng.choice((1, 1, 1, 2, 3)) if len(blocks) > 1 else 0):
        mutate(rng, blocks)
    return blocks
