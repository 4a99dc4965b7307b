"""Rewrites any module at random: into an equal one, or with one small change."""

import re
from collections import defaultdict

import support

ID = re.compile(r'"(?:[^"\\]|\\.)*"|(%\d+)')
INSTRUCTION = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^"\n])+', re.DOTALL)
OPCODE_GROUPS = [
    "OpIAdd OpISub OpIMul OpBitwiseAnd OpBitwiseOr OpBitwiseXor",
    "OpFAdd OpFSub OpFMul OpFDiv",
    "OpIEqual OpINotEqual OpULessThan OpUGreaterThan OpSLessThan OpSGreaterThan",
    "OpFOrdLessThan OpFOrdGreaterThan OpFOrdEqual",
    "OpAccessChain OpInBoundsAccessChain",
    "OpLoad OpCopyObject",
]
SIBLINGS = {name: group.split() for group in OPCODE_GROUPS for name in group.split()}
TERMINATORS = ("OpBranch", "OpBranchConditional", "OpSwitch")


def opcode(line):
    words = line.split(None, 3)
    return words[2] if words[0].startswith("%") else words[0]


def ids(line):
    return [name for name in ID.findall(line) if name]


def result(line):
    return line.split()[0] if line.startswith("%") else None


class Assembly:
    """A module as a list of instructions with numeric ids."""

    def __init__(self, binary):
        self.version = f"spv1.{binary[5]}"
        flags = ["--raw-id", "--no-header", "--no-indent", "--no-color"]
        text = support.output("spirv-dis", *flags, "-", stdin=binary).decode(errors="replace")
        self.lines = INSTRUCTION.findall(text)

    def assemble(self, lines):
        command = ["spirv-as", "--preserve-numeric-ids", "--target-env", self.version]
        return support.output(*command, "-", "-o", "-", stdin="\n".join(lines))

    def where(self, test):
        return [index for index, line in enumerate(self.lines) if test(line)]

    def replaced(self, index, *lines):
        return self.assemble([*self.lines[:index], *lines, *self.lines[index + 1 :]])


# ---- Equal modules ----


def renumbered(lines, rng):
    old = sorted({name for line in lines for name in ids(line)})
    new = dict(zip(old, rng.sample(old, len(old)), strict=True))
    return [ID.sub(lambda found: new.get(found[0], found[0]), line) for line in lines]


def shuffled_declarations(lines, rng):
    """Each stays behind those that it uses."""
    defined = {result(line): line for line in lines}
    order, seen = [], set()

    def visit(line):
        if line not in seen:
            seen.add(line)
            for name in ids(line):
                if name in defined:
                    visit(defined[name])
            order.append(line)

    for line in rng.sample(lines, len(lines)):
        visit(line)
    return order


def split_at(lines, name):
    """The lines before the first such instruction, and the pieces that each one starts."""
    pieces = [[]]
    for line in lines:
        if opcode(line) == name:
            pieces.append([])
        pieces[-1].append(line)
    return pieces[0], pieces[1:]


def shuffled_blocks(function, rng):
    """A random reverse postorder, with the variables in a random order too."""
    head, blocks = split_at(function[:-1], "OpLabel")
    if not blocks:
        return function
    by_label = {result(block[0]): block for block in blocks}
    variables = [line for line in blocks[0] if opcode(line) == "OpVariable"]
    blocks[0][1 : 1 + len(variables)] = rng.sample(variables, len(variables))
    order, stack = [], [(result(blocks[0][0]), None)]
    while stack:
        label, finished = stack.pop()
        if finished:
            order.append(finished)
        elif block := by_label.pop(label, None):
            targets = ids(block[-1]) if opcode(block[-1]) in TERMINATORS else []
            stack.append((label, block))
            stack += [(target, None) for target in rng.sample(targets, len(targets))]
    blocks = [*reversed(order), *by_label.values()]
    return [*head, *(line for block in blocks for line in block), function[-1]]


def is_declaration(line):
    return bool(re.match("Op(Type|Constant|Spec|Variable|UntypedVariable|Undef)", opcode(line)))


def equal_copy(assembly, rng):
    """Other ids; and unless lines or forward pointers tie things down, another order."""
    if assembly.where(lambda line: "Line " in line or "OpTypeForwardPointer" in line):
        return assembly.assemble(renumbered(assembly.lines, rng))
    front, functions = split_at(assembly.lines, "OpFunction")
    decorations = [line for line in front if opcode(line).endswith("Decorate")]
    declarations = [line for line in front if is_declaration(line)]
    lines = [
        line for line in front if not (opcode(line).endswith("Decorate") or is_declaration(line))
    ]
    lines += rng.sample(decorations, len(decorations))
    lines += shuffled_declarations(declarations, rng)
    for function in rng.sample(functions, len(functions)):
        lines += shuffled_blocks(function, rng)
    return assembly.assemble(renumbered(lines, rng))


# ---- Changed modules. Each of these gives None if the module has nothing to change. ----


def change_line(assembly, rng, test, change):
    places = assembly.where(test)
    if not places:
        return None
    index = rng.choice(places)
    return assembly.replaced(index, change(assembly.lines[index]))


def change_opcode(assembly, rng):
    def change(line):
        others = [name for name in SIBLINGS[opcode(line)] if name != opcode(line)]
        return line.replace(opcode(line), rng.choice(others))

    def test(line):
        return opcode(line) in SIBLINGS and (opcode(line) != "OpLoad" or len(line.split()) == 5)

    return change_line(assembly, rng, test, change)


def change_operand(assembly, rng):
    """Swaps two operands, or stores to another variable of the same type."""
    variables, function = defaultdict(list), 0
    for line in assembly.lines:
        function += opcode(line) == "OpFunction"
        if opcode(line) == "OpVariable":
            variables[function, line.split()[3]].append(result(line))
    peers = {name: group for group in variables.values() for name in group if len(group) > 1}

    def test(line):
        if opcode(line) == "OpStore":
            return ids(line)[0] in peers
        return opcode(line) in SIBLINGS and "Chain" not in line and len(set(ids(line))) == 4

    def change(line):
        words = line.split()
        if words[0] == "OpStore":
            words[1] = rng.choice([name for name in peers[words[1]] if name != words[1]])
        else:
            words[-2:] = words[-1], words[-2]
        return " ".join(words)

    return change_line(assembly, rng, test, change)


def change_last_number(assembly, rng, opcodes):
    def test(line):
        return opcode(line) in opcodes and line.split()[-1].isdigit()

    def change(line):
        start, number = line.rsplit(" ", 1)
        return f"{start} {int(number) ^ 1}"

    return change_line(assembly, rng, test, change)


def change_literal(assembly, rng):
    opcodes = ("OpConstant", "OpCompositeExtract", "OpVectorShuffle", "OpExecutionMode")
    return change_last_number(assembly, rng, opcodes)


def change_decoration(assembly, rng):
    return change_last_number(assembly, rng, ("OpDecorate", "OpMemberDecorate"))


def change_type(assembly, rng):
    """Gives a struct one more member."""
    return change_line(
        assembly,
        rng,
        lambda line: opcode(line) == "OpTypeStruct" and len(ids(line)) > 1,
        lambda line: f"{line} {ids(line)[1]}",
    )


def change_branch(assembly, rng):
    def change(line):
        words = line.split()
        return " ".join([*words[:2], words[3], words[2], *words[4:]])

    return change_line(assembly, rng, lambda line: opcode(line) == "OpBranchConditional", change)


CHANGES = [
    change_opcode,
    change_operand,
    change_literal,
    change_decoration,
    change_type,
    change_branch,
]


def insert_instruction(assembly, rng):
    """Repeats an instruction with another result, which nothing uses, just before or behind it."""
    places = assembly.where(lambda line: opcode(line) in SIBLINGS)
    if not places:
        return None
    index = rng.choice(places)
    line = assembly.lines[index]
    return assembly.replaced(index, *rng.sample([line, line.replace(result(line), "%new", 1)], 2))
