"""Breaks the rules for blocks, dominance and phis, or nearly does: spirv-val says which."""


def positions(function, *names):
    return [index for index, instruction in enumerate(function) if instruction[0] in names]


def use_any_value(rng, function):
    """Swaps an operand for a word from anywhere in the function."""
    word_type = function[positions(function, "IAdd")[0]][1]
    sums, users = (
        [i for i in positions(function, *names) if function[i][1] == word_type]
        for names in (["IAdd"], ["IAdd", "Phi"])
    )
    user = list(function[at := rng.choice(users)])
    user[3] = function[rng.choice(sums)][2]
    function[at] = user


def change_phi(rng, function):
    if not (phis := positions(function, "Phi")):
        return
    phi = function[at := rng.choice(phis)]
    label = function[rng.choice(positions(function, "Label"))][1]
    function[at] = rng.choice((phi[:-2], [*phi[:-1], label], [*phi, phi[3], label], phi + phi[-2:]))


def delay_phi_or_merge(rng, function):
    """Swaps one with a neighbour."""
    if found := positions(function, "Phi", "SelectionMerge", "LoopMerge"):
        at = rng.choice(found)
        at -= function[at][0] != "Phi"
        if function[at][0] != "Label":
            function[at : at + 2] = function[at + 1], function[at]


def move_block(rng, function):
    starts = [*positions(function, "Label"), len(function) - 1]
    if len(starts) > 3:
        first, middle, last = sorted(rng.sample(starts[1:], 3))
        function[first:last] = function[middle:last] + function[first:middle]


def branch_anywhere(rng, function):
    """Leaves the phis as they were. The target may be the entry block."""
    if branches := positions(function, "Branch"):
        label = function[rng.choice(positions(function, "Label"))][1]
        function[rng.choice(branches)] = "Branch", label


def damage(program):
    kinds = (
        use_any_value,
        use_any_value,
        change_phi,
        delay_phi_or_merge,
        move_block,
        branch_anywhere,
    )
    program.rng.choice(kinds)(program.rng, program.rng.choice(program.module.functions))
