"""Control-flow graphs with no code in them, and the analyses that filling them needs.

A graph is a list of blocks. The first is the entry, and nothing branches to it. Graphs have a few
dozen blocks, so the plainest algorithms serve.
"""

from dataclasses import dataclass, field


@dataclass(eq=False, repr=False)
class Block:
    targets: list = field(default_factory=list)  # Of a switch, the default comes first.
    is_switch: bool = False
    returns: bool = True  # With no targets: OpReturn, or else OpUnreachable.
    merge: "Block | None" = None
    continue_target: "Block | None" = None
    # Counted loops. Each of these names the loop's header.
    steps: "Block | None" = None  # This block holds the back edge, and steps the counter.
    tests: "Block | None" = None  # This block leaves for its second target when the count is up.


def reverse_postorder(entry, rng=None):
    """The reachable blocks. With `rng`, successors are visited in random order."""
    order, seen = [], {entry}

    def visit(block):
        for target in rng.sample(block.targets, len(block.targets)) if rng else block.targets:
            if target not in seen:
                seen.add(target)
                visit(target)
        order.append(block)

    visit(entry)
    return order[::-1]


def predecessors(blocks):
    found = {block: [] for block in blocks}
    for block in blocks:
        for target in dict.fromkeys(block.targets):
            found[target].append(block)
    return found


def dominators(entry):
    """For each reachable block, the blocks that dominate it, from the entry down to itself."""
    order = reverse_postorder(entry)
    chains = {entry: [entry]}
    changed = True
    while changed:
        changed = False
        for block in order:
            for target in block.targets:
                old = chains.get(target)
                new = [b for b in chains[block] if b is not target and (not old or b in old)]
                chains[target] = [*new, target]
                changed |= chains[target] != old
    return chains


def distances_to_return(blocks):
    """Blocks that cannot reach a return are left out: execution must stay away from them."""
    sources = predecessors(blocks)
    queue = [block for block in blocks if not block.targets and block.returns]
    distances = dict.fromkeys(queue, 0)
    for block in queue:
        for source in sources[block]:
            if source not in distances:
                distances[source] = distances[block] + 1
                queue.append(source)
    return distances


def is_on_cycle(block):
    return any(block in other.targets for other in reverse_postorder(block))
