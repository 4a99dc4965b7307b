#!/usr/bin/env python3
"""Modules of any size, in shapes that make compilers quadratic or overflow their stacks.

Each shape is a function that yields assembly; its size grows linearly with n. Lines are sorted into
the module's sections by their opcode, so a shape may declare what it needs where it needs it.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import support

HEADER = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %buffer
OpExecutionMode %main LocalSize 1 1 1"""
COMMON = """OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 0
%zero = OpConstant %int 0
%one = OpConstant %int 1
%Buffer = OpTypeStruct %int
%buffer_pointer = OpTypePointer StorageBuffer %Buffer
%slot_pointer = OpTypePointer StorageBuffer %int
%local = OpTypePointer Function %int
%procedure = OpTypeFunction %void
%unary = OpTypeFunction %int %int
%buffer = OpVariable %buffer_pointer StorageBuffer"""
MAIN = "%main = OpFunction %void None %procedure\n%entry = OpLabel"
LOAD = """%slot = OpAccessChain %slot_pointer %buffer %zero
%x0 = OpLoad %int %slot"""
SECTIONS = (
    ("OpString",),
    ("OpName", "OpMemberName"),
    ("OpDecorate", "OpMemberDecorate"),
    ("OpType", "OpConstant", "OpSpecConstant"),
)
MAX_NESTING = 1023
MAX_MEMBERS = 16383

SHAPES = {}


def shape(function):
    SHAPES[function.__name__] = function
    return function


def finish(value):
    return f"OpStore %slot {value}\nOpReturn\nOpFunctionEnd"


def constants(n):
    return (f"%c{i} = OpConstant %int {i + 2}" for i in range(n))


def differs(i):
    """A condition %p{i} that no other decides."""
    return f"%k{i} = OpConstant %int {i + 2}\n%p{i} = OpINotEqual %bool %x0 %k{i}"


# ---- Nesting ----


def nest_of_ifs(tag, depth):
    for i in (f"{tag}_{level}" for level in range(depth)):
        yield f"%v{i} = OpLoad %int %slot Volatile\n%p{i} = OpIEqual %bool %v{i} %one"
        yield f"OpSelectionMerge %m{i} None\nOpBranchConditional %p{i} %t{i} %m{i}\n%t{i} = OpLabel"
    for i in (f"{tag}_{level}" for level in reversed(range(depth))):
        yield f"OpStore %slot %v{i}\nOpBranch %m{i}\n%m{i} = OpLabel"


def nest_of_switches(tag, depth):
    for i in (f"{tag}_{level}" for level in range(depth)):
        yield f"%v{i} = OpLoad %int %slot Volatile\nOpSelectionMerge %m{i} None"
        yield f"OpSwitch %v{i} %m{i} 1 %t{i} 2 %t{i}\n%t{i} = OpLabel"
    for i in (f"{tag}_{level}" for level in reversed(range(depth))):
        yield f"OpStore %slot %v{i}\nOpBranch %m{i}\n%m{i} = OpLabel"


def nest_of_loops(tag, depth):
    for i in (f"{tag}_{level}" for level in range(depth)):
        yield f"OpBranch %h{i}\n%h{i} = OpLabel\n%v{i} = OpLoad %int %slot Volatile"
        yield f"%p{i} = OpIEqual %bool %v{i} %one\nOpLoopMerge %m{i} %c{i} None"
        yield f"OpBranchConditional %p{i} %t{i} %m{i}\n%t{i} = OpLabel"
    for i in (f"{tag}_{level}" for level in reversed(range(depth))):
        yield f"OpStore %slot %v{i}\nOpBranch %c{i}\n%c{i} = OpLabel\nOpBranch %h{i}"
        yield f"%m{i} = OpLabel"


def nests(nest, depth, count):
    yield from (MAIN, LOAD)
    for tag in range(count):
        yield from nest(tag, depth)
    yield finish("%x0")


def deepening(nest, n):
    """A fixed number of nests, which get deeper with n up to SPIR-V's limit."""
    depth = min(max(n // 30, 1), MAX_NESTING)
    return nests(nest, depth, n // depth)


@shape
def nested_ifs(n):
    return deepening(nest_of_ifs, n)


@shape
def nested_switches(n):
    return deepening(nest_of_switches, n)


@shape
def nested_loops(n):
    return deepening(nest_of_loops, n)


@shape
def deep_breaks(n):
    """n breaks from a loop, all from within a deep nest of ifs."""
    depth = min(max(n // 30, 1), MAX_NESTING - 1)
    yield from (MAIN, LOAD, "OpBranch %head\n%head = OpLabel")
    yield "OpLoopMerge %done %latch None\nOpBranch %body\n%body = OpLabel"
    nest = list(nest_of_ifs("", depth))
    yield from nest[: 2 * depth]
    for i in range(n):
        yield f"{differs(i)}\nOpBranchConditional %p{i} %b{i} %done\n%b{i} = OpLabel"
    yield from nest[2 * depth :]
    yield "OpBranch %latch\n%latch = OpLabel\nOpBranch %head\n%done = OpLabel"
    yield finish("%x0")


# ---- Long runs of control flow ----


@shape
def early_returns(n):
    yield from (MAIN, LOAD)
    for i in range(n):
        yield f"{differs(i)}\nOpSelectionMerge %m{i} None\nOpBranchConditional %p{i} %m{i} %t{i}"
        yield f"%t{i} = OpLabel\nOpStore %slot %k{i}\nOpReturn\n%m{i} = OpLabel"
    yield finish("%one")


@shape
def loops(n):
    """n loops in a row, which all count in one variable."""
    yield from (MAIN, "%count = OpVariable %local Function %zero", LOAD)
    for i in range(n):
        yield f"OpBranch %h{i}\n%h{i} = OpLabel\n%a{i} = OpLoad %int %count"
        yield f"%b{i} = OpIAdd %int %a{i} %x0\nOpStore %count %b{i}"
        yield f"%p{i} = OpULessThan %bool %b{i} %a{i}\nOpLoopMerge %m{i} %c{i} None"
        yield f"OpBranch %c{i}\n%c{i} = OpLabel\nOpBranchConditional %p{i} %h{i} %m{i}"
        yield f"%m{i} = OpLabel"
    yield finish(f"%b{n - 1}")


@shape
def fallthroughs(n):
    """Four switches, each case of which falls into the next."""
    cases = range(min(n // 4, MAX_MEMBERS))
    yield from (MAIN, LOAD, *constants(len(cases)))
    for s in range(4):
        labels = " ".join(f"{i} %k{s}_{i}" for i in cases)
        yield f"OpSelectionMerge %k{s}_{len(cases)} None\nOpSwitch %x0 %k{s}_{len(cases)} {labels}"
        for i in cases:
            yield f"%k{s}_{i} = OpLabel\nOpStore %slot %c{i} Volatile\nOpBranch %k{s}_{i + 1}"
        yield f"%k{s}_{len(cases)} = OpLabel"
    yield finish("%x0")


@shape
def phis(n):
    """One loop whose n values move along by one in each trip."""
    yield from (MAIN, LOAD, "OpBranch %head\n%head = OpLabel")
    yield from (f"%v{i} = OpPhi %int %x0 %entry %v{i + 1} %head" for i in range(n))
    yield f"%v{n} = OpLoad %int %slot Volatile\n%p = OpIEqual %bool %v{n} %one"
    yield "OpLoopMerge %done %head None\nOpBranchConditional %p %head %done\n%done = OpLabel"
    yield finish("%v0")


@shape
def irreducible_cycles(n):
    """n cycles in a row, each with two entries, and no merge instructions."""
    yield from (MAIN, LOAD)
    for i in range(n):
        yield f"{differs(i)}\nOpBranchConditional %p{i} %a{i} %b{i}"
        yield f"%a{i} = OpLabel\nOpStore %slot %k{i}\nOpBranch %b{i}\n%b{i} = OpLabel"
        yield f"%v{i} = OpLoad %int %slot Volatile\n%q{i} = OpIEqual %bool %v{i} %one"
        yield f"OpBranchConditional %q{i} %a{i} %m{i}\n%m{i} = OpLabel"
    yield finish("%x0")


# ---- Variables ----


def locals_and_product(n):
    """The variables %var0 and on, and code that ends main with the product of all."""
    ending = [f"%l{i} = OpLoad %int %var{i}\n%x{i + 1} = OpIMul %int %x{i} %l{i}" for i in range(n)]
    variables = [f"%var{i} = OpVariable %local Function %one" for i in range(n)]
    return variables, [*ending, finish(f"%x{n}")]


@shape
def variables_in_depth(n):
    """n variables that are written deep in a nest: as values, each needs a phi at each level."""
    variables, ending = locals_and_product(n)
    depth = min(max(n // 30, 1), MAX_NESTING)
    nest = list(nest_of_ifs("", depth))
    yield from (MAIN, *variables, LOAD, *nest[: 2 * depth])
    yield from (f"OpStore %var{i} %x0" for i in range(n))
    yield from (*nest[2 * depth :], *ending)


@shape
def variables_and_exits(n):
    """A loop that writes a variable before each of n exits: as values, all pass through each."""
    variables, ending = locals_and_product(n)
    yield from (MAIN, *variables, LOAD, "OpBranch %head\n%head = OpLabel")
    yield "OpLoopMerge %done %latch None\nOpBranch %body\n%body = OpLabel"
    for i in range(n):
        yield f"%v{i} = OpLoad %int %slot Volatile\nOpStore %var{i} %v{i}"
        yield f"%p{i} = OpIEqual %bool %v{i} %one\nOpBranchConditional %p{i} %done %b{i}"
        yield f"%b{i} = OpLabel"
    yield from ("OpBranch %latch\n%latch = OpLabel\nOpBranch %head\n%done = OpLabel", *ending)


# ---- Chains ----


@shape
def call_chain(n):
    """Each function calls the next."""
    yield from (MAIN, LOAD, "%x = OpFunctionCall %int %f0 %x0", finish("%x"))
    for i in range(n):
        yield f"%f{i} = OpFunction %int None %unary\n%a{i} = OpFunctionParameter %int"
        yield f"%e{i} = OpLabel\n%s{i} = OpIMul %int %a{i} %a{i}"
        call = f"OpFunctionCall %int %f{i + 1}" if i + 1 < n else "OpNot %int"
        yield f"%r{i} = {call} %s{i}\nOpReturnValue %r{i}\nOpFunctionEnd"


@shape
def guarded_call_chain(n):
    """Each function calls the next within an if, so inlining them all would nest too deeply."""
    yield from (MAIN, LOAD, "%x = OpFunctionCall %int %f0 %x0", finish("%x"))
    for i in range(n):
        yield f"%f{i} = OpFunction %int None %unary\n%a{i} = OpFunctionParameter %int"
        yield f"%e{i} = OpLabel\n%var{i} = OpVariable %local Function"
        yield f"%s{i} = OpIMul %int %a{i} %a{i}\n%p{i} = OpIEqual %bool %s{i} %one"
        yield f"OpSelectionMerge %m{i} None\nOpBranchConditional %p{i} %m{i} %t{i}\n%t{i} = OpLabel"
        call = f"OpFunctionCall %int %f{i + 1}" if i + 1 < n else "OpNot %int"
        yield f"%r{i} = {call} %s{i}\nOpStore %var{i} %r{i}\n%l{i} = OpLoad %int %var{i}"
        yield f"OpReturnValue %l{i}\n%m{i} = OpLabel\nOpReturnValue %a{i}\nOpFunctionEnd"


@shape
def call_sites(n):
    """n calls of one function with n instructions."""
    yield from (MAIN, LOAD)
    yield from (f"%x{i + 1} = OpFunctionCall %int %f %x{i}" for i in range(n))
    yield finish(f"%x{n}")
    yield "%f = OpFunction %int None %unary\n%a0 = OpFunctionParameter %int\n%e = OpLabel"
    yield from (f"%a{i + 1} = OpIMul %int %a{i} %a0" for i in range(n))
    yield f"OpReturnValue %a{n}\nOpFunctionEnd"


@shape
def value_chain(n):
    yield from (MAIN, LOAD)
    operations = ("OpIAdd", "OpIMul", "OpBitwiseXor")
    yield from (f"%x{i + 1} = {operations[i % 3]} %int %x{i} %x0" for i in range(n))
    yield finish(f"%x{n}")


@shape
def pointer_chain(n):
    """Each pointer is a copy of the one before, and is stored through."""
    yield from (MAIN, "%p0 = OpVariable %local Function", LOAD)
    for i in range(n):
        yield f"%p{i + 1} = OpCopyObject %local %p{i}\nOpStore %p{i + 1} %x0"
    yield from ("%x = OpLoad %int %p0", finish("%x"))


@shape
def type_chain(n):
    """An array of an array of ... one integer, in a variable."""
    yield "%t0 = OpTypeArray %int %one"
    yield from (f"%t{i + 1} = OpTypeArray %t{i} %one" for i in range(n))
    yield f"%deep = OpTypePointer Function %t{n}\n%null = OpConstantNull %t{n}"
    yield from (MAIN, "%a = OpVariable %deep Function %null\n%b = OpVariable %deep Function", LOAD)
    yield from (f"%v = OpLoad %t{n} %a\nOpStore %b %v Volatile", finish("%x0"))


@shape
def constant_chain(n):
    yield "%s0 = OpSpecConstant %int 1\nOpDecorate %s0 SpecId 0"
    yield from (f"%s{i + 1} = OpSpecConstantOp %int IAdd %s{i} %one" for i in range(n))
    yield from (MAIN, LOAD, finish(f"%s{n}"))


# ---- Wide things ----


def wide_structs(n):
    """The members of one of four structs that have n in all, and the types %s0 to %s3."""
    members = range(min(n // 4, MAX_MEMBERS))
    return members, [f"%s{s} = OpTypeStruct" + " %int" * len(members) for s in range(4)]


@shape
def struct_variables(n):
    """Huge structs in variables, each member of which is named, written and read."""
    members, structs = wide_structs(n)
    yield from (*structs, *constants(len(members)), MAIN)
    yield from (
        f"%q{s} = OpTypePointer Function %s{s}\n%v{s} = OpVariable %q{s} Function" for s in range(4)
    )
    yield LOAD
    places = [(s, i) for s in range(4) for i in members[2:]]
    for k, (s, i) in enumerate(places):
        yield f'OpMemberName %s{s} {i} "m{i}"\nOpMemberDecorate %s{s} {i} RelaxedPrecision'
        yield f"%p{k} = OpAccessChain %local %v{s} %c{i - 2}\nOpStore %p{k} %x0"
    for k in range(len(places)):
        yield f"%l{k} = OpLoad %int %p{k}\n%x{k + 1} = OpIMul %int %x{k} %l{k}"
    yield finish(f"%x{len(places)}")


@shape
def struct_values(n):
    """Huge structs as values, each member of which is inserted and extracted."""
    members, structs = wide_structs(n)
    yield from (*structs, MAIN, LOAD)
    for s in range(4):
        yield f"%v{s}_0 = OpUndef %s{s}"
        yield from (f"%v{s}_{i + 1} = OpCompositeInsert %s{s} %x0 %v{s}_{i} {i}" for i in members)
        for i in members:
            yield f"%e{s}_{i} = OpCompositeExtract %int %v{s}_{len(members)} {i}"
            yield f"OpStore %slot %e{s}_{i} Volatile"
    yield finish("%x0")


@shape
def decorations(n):
    """n decorations on one variable, which is loaded n times."""
    yield from (f'OpDecorateString %buffer UserSemantic "s{i}"' for i in range(n))
    yield from (MAIN, LOAD)
    for i in range(n):
        yield f"%p{i} = OpAccessChain %slot_pointer %buffer %zero\n%l{i} = OpLoad %int %p{i}"
        yield f"%x{i + 1} = OpIMul %int %x{i} %l{i}\nOpStore %p{i} %x{i + 1}"
    yield finish(f"%x{n}")


@shape
def equal_names(n):
    """n values and n functions that all have one name."""
    yield from (f'OpName %x{i} "x"\nOpName %f{i} "x"' for i in range(n))
    yield from value_chain(n)
    for i in range(n):
        yield f"%f{i} = OpFunction %void None %procedure\n%e{i} = OpLabel\nOpReturn\nOpFunctionEnd"


@shape
def names_on_one_id(n):
    yield from (f'OpName %x0 "name{i}"' for i in range(n))
    yield from value_chain(n)


@shape
def source_lines(n):
    """Each instruction comes from a file of its own."""
    yield from (MAIN, LOAD)
    for i in range(n):
        yield f'%file{i} = OpString "file{i}.comp"\nOpLine %file{i} {i + 1} 0'
        yield f"%x{i + 1} = OpIMul %int %x{i} %x0"
    yield finish(f"%x{n}")


def assemble(pieces):
    sections = [[] for _ in range(len(SECTIONS) + 1)]
    for line in "\n".join([COMMON, *pieces]).splitlines():
        opcode = line.split(" = ")[-1]
        fitting = (i for i, prefixes in enumerate(SECTIONS) if opcode.startswith(prefixes))
        sections[next(fitting, -1)].append(line)
    text = "\n".join([HEADER, *(line for section in sections for line in section)])
    return support.assemble(text, "vulkan1.2")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in SHAPES:
        sys.exit(f"usage: shapes.py SHAPE N > module.spv\nshapes: {', '.join(SHAPES)}")
    sys.stdout.buffer.write(assemble(SHAPES[sys.argv[1]](int(sys.argv[2]))))
