"""spvt check on binaries: each rule with its message, and odd graphs. spirv-val must agree."""

import unittest

import support

DECLARATIONS = """
OpMemoryModel Logical {memory_model}
{entry_point}
{annotations}
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 0
%pointer = OpTypePointer Function %int
%signature = OpTypeFunction %void
%yes = OpConstantTrue %bool
%one = OpConstant %int 1
"""
SHADER = {
    "capabilities": "OpCapability Shader",
    "memory_model": "GLSL450",
    "entry_point": 'OpEntryPoint GLCompute %main "main"\nOpExecutionMode %main LocalSize 1 1 1',
    "annotations": "",
}
KERNEL = {
    "capabilities": "OpCapability Kernel",
    "memory_model": "OpenCL",
    "entry_point": 'OpEntryPoint Kernel %main "main"',
}
MAXIMAL = {
    "capabilities": 'OpCapability Shader\nOpExtension "SPV_KHR_maximal_reconvergence"',
    "entry_point": SHADER["entry_point"] + "\nOpExecutionMode %main MaximallyReconvergesKHR",
}


def instruction(step):
    """Assembly for a step such as `loop 3 2` or `to 1 2`. Any other step is assembly already."""
    word, *numbers = step.split()
    labels = [f"%{number}" for number in numbers]
    if word == "merge":
        return f"OpSelectionMerge {labels[0]} None"
    if word == "loop":
        return f"OpLoopMerge {' '.join(labels)} None"
    if word == "to":
        return f"OpBranch{'Conditional %yes' if labels[1:] else ''} {' '.join(labels)}"
    if word == "switch":
        cases = "".join(f" {value} {label}" for value, label in enumerate(labels[1:]))
        return f"OpSwitch %one {labels[0]}{cases}"
    return "OpReturn" if word == "return" else step


def function(name, graph, first_label):
    yield f"%{name} = OpFunction %void None %signature"
    for label, block in enumerate(graph.split(";"), first_label):
        yield f"%{label} = OpLabel"
        yield from map(instruction, block.split(","))
    yield "OpFunctionEnd"


def module(graph, callee=None, target_env="spv1.3", **parts):
    """Blocks are separated by `;` and numbered from 1, a callee's from 20; their steps by `,`."""
    lines = [
        ("{capabilities}" + DECLARATIONS).format(**{**SHADER, **parts}),
        *function("main", graph, 1),
        *(function("callee", callee, 20) if callee else []),
    ]
    command = ["spirv-as", "--preserve-numeric-ids", "--target-env", target_env, "-", "-o", "-"]
    return support.output(*command, stdin="\n".join(lines))


DIAMOND = "merge 4, to 2 3; %9 = OpIAdd %int %one %one, to 4; to 4; "
UNDECLARED_JOIN = "merge 5, to 2 3; to 4; to 4; to 5; return"

VALID = {
    "a loop of one block": "to 2; loop 3 2, to 2 3; return",
    "a loop that nothing leaves": "to 2; loop 4 3, to 3; to 2; OpUnreachable",
    "a loop that runs through its own merge": "to 2; loop 3 2, to 3; to 2",
    "a bare break from an if": "merge 4, to 2 4; to 4 3; to 4; return",
    "a join that no merge declares": UNDECLARED_JOIN,
    "a break after a loop whose inside dominates its merge": (
        "merge 7, switch 2; loop 5 4, to 3; to 5 4; to 2; merge 6, to 7 6; to 7; return"
    ),
    "a fall through the default": "merge 5, switch 3 2 4; to 3; to 4; to 5; return",
    "a fallthrough that is never reached": (
        "merge 6, switch 6 5 2; merge 4, to 3 3; return; to 5; to 6; return"
    ),
    "a loop that nothing reaches": "return; loop 3 2, to 2 3; return",
    "unreachable code that ignores dominance": DIAMOND + "return; %8 = OpIAdd %int %9 %9, return",
    "one phi value for two edges": "merge 2, to 2 2; %9 = OpPhi %int %one %1, return",
}

INVALID = {
    "to 9": "%9 is not a block of this function",
    "to 2; to 1": "the branch from %2 to %1 goes to the function's first block",
    "to 3; return; to 2": "block %2 must come after %3, which dominates it",
    "OpNop; return": "block %1 must first end in a branch",
    "return, OpNop": "in no block",
    "merge 2, to 2; return": "directly before an OpBranchConditional or OpSwitch",
    "to 2; %9 = OpVariable %pointer Function, return": "at the start of the function's first",
    "to 2; OpNop, %9 = OpPhi %int %one %1, return": "before all other instructions",
    "merge 2, OpBranchConditional %one %2 %2; return": "is not a bool",
    "merge 2, OpSwitch %yes %2; return": "is not an integer",
    "OpReturnValue %one": "returns no value",
    "%9 = OpIAdd %int %9 %one, return": "%9 is used before its definition",
    DIAMOND
    + "%8 = OpIAdd %int %9 %9, return": "%9 is defined in block %2, which does not dominate",
    DIAMOND + "%8 = OpPhi %int %9 %2 %9 %3, return": "not dominate the phi's predecessor %3",
    DIAMOND + "%8 = OpPhi %int %9 %2, return": "no value for the branch from %3 to %4",
    DIAMOND + "%8 = OpPhi %int %9 %2 %9 %2, return": "names block %2 twice",
    DIAMOND + "%8 = OpPhi %int %9 %2 %one %1, return": "%1, which does not branch to %4",
    DIAMOND + "%8 = OpPhi %int %9 %2 %yes %3, return": "does not have the phi's type",
    "%9 = OpVariable %pointer Function, to 2; %8 = OpPhi %pointer %9 %1, return": "logical",
    "merge 3, to 2 3; merge 3, to 3 3; return": "%3 is the merge block of both %1 and %2",
    "to 2; loop 3 3, to 3; return": "cannot also be its continue target",
    "merge 1, to 2 2; return": "%1 cannot be its own merge block",
    "to 2; to 2": "the branch from %2 to %2 is a back edge",
    "return; to 3; to 2": "the branch from %3 to %2 is a back edge",
    "to 2; loop 4 3, to 4; return; return": "the loop at %2 has no back edge",
    "to 2; loop 5 4, to 3; to 2 4; to 2; return": "a second back edge",
    "to 2; return; loop 4 2, to 4; return": "nothing may lead to its continue target %2",
    "to 2 3; return; return": "block %1 branches to %2 or %3 with no OpSelectionMerge",
    "switch 2; return": "needs an OpSelectionMerge",
    "merge 5, to 2 4; merge 4, to 3 4; to 4; to 5; return": "%2 must dominate %4, the merge block",
    "to 2; loop 5 3, to 3; to 5 4; to 2; return": "must reach the back edge in %4",
    "merge 4, to 2 3; to 4; return; to 3": "the branch from %4 to %3 enters the selection at %1",
    "to 2; loop 5 4, to 3; return; to 2; to 4": "goes to the continue target of the loop at %2",
    "merge 5, to 2 5; merge 4, to 3 4; to 5; to 5; return": "%3 to %5 leaves the selection at %2",
    "merge 5, switch 2; merge 4, switch 3; to 5; to 5; return": "%3 to %5 leaves the switch at %2",
    "to 2; loop 6 5, to 3; merge 4, switch 4 5; to 5; to 2; return": "the switch does not dominate",
    "merge 5, switch 2 3; to 4; to 4; to 5; return": "leaves the case at %2",
    "merge 5, switch 5 2 3 4; to 3 4; to 5; to 5; return": "the case at %2 also falls into",
    "merge 5, switch 5 2 3 4; to 4; to 4; to 5; return": "%2 and %3 both fall into it",
    "merge 4, switch 4 3 2; to 3; to 4; return": "must list it directly before",
}


class Check(unittest.TestCase):
    def assert_valid(self, binary):
        support.validate(binary)
        support.spvt("check", stdin=binary)

    def refusal(self, binary):
        self.assertEqual(support.run("spirv-val", "-", stdin=binary).returncode, 1)
        done = support.run_spvt("check", stdin=binary)
        self.assertEqual(done.returncode, 1)
        return done.stderr.decode()

    def test_valid_graphs(self):
        for name, graph in VALID.items():
            with self.subTest(name):
                self.assert_valid(module(graph))

    def test_each_rule(self):
        for graph, message in INVALID.items():
            with self.subTest(graph):
                self.assertIn(message, self.refusal(module(graph)))

    def test_only_shaders_need_structure(self):
        cycle = "to 2 3; to 3; to 2"
        self.assert_valid(module(cycle, **KERNEL))
        implied = module(cycle, capabilities="OpCapability GeometryPointSize")
        self.assertIn("back edge", self.refusal(implied))

    def test_equal_labels_since_1_6(self):
        binary = module("merge 2, to 2 2; return", target_env="spv1.6")
        self.assertIn("since SPIR-V 1.6", self.refusal(binary))

    def test_values_stay_in_their_function(self):
        binary = module(DIAMOND + "return", callee="%8 = OpIAdd %int %9 %9, return")
        self.assertIn("%9 belongs to another function", self.refusal(binary))

    def test_maximal_reconvergence_holds_in_what_is_called(self):
        join = "merge 24, to 21 22; to 23; to 23; to 24; return"
        self.assert_valid(module("return", callee=join, **MAXIMAL))
        calling = module("%9 = OpFunctionCall %void %callee, return", callee=join, **MAXIMAL)
        self.assertIn("the branch from %22 to %23 joins that from %21", self.refusal(calling))
        self.assertIn("must differ", self.refusal(module("merge 2, to 2 2; return", **MAXIMAL)))

    def test_the_other_byte_order(self):
        binary = module(UNDECLARED_JOIN)
        swapped = b"".join(binary[i : i + 4][::-1] for i in range(0, len(binary), 4))
        support.spvt("check", stdin=swapped)

    def test_a_message_has_names_lines_and_the_legal_exits(self):
        graph = """to 2; loop 8 7, to 3; OpLine %file 6 0, loop 6 5, to 4;
            OpLine %file 7 0, to 8 5; to 3; to 7; to 2; return"""
        names = '%file = OpString "nested.comp"\nOpName %main "main"\nOpName %3 "inner"'
        self.assertRegex(
            self.refusal(module(graph, annotations=names)),
            r"^<stdin>: word \d+ \(OpBranchConditional\): error: in function %\d+ 'main': "
            r"the branch from %4 \(nested.comp:7\) to %8 leaves the loop "
            r"at %3 'inner' \(nested.comp:6\), but not by a structured exit\n"
            r"  it may be left for:\n    %6, its merge block\n    %5, its continue target\n"
            r"  from nested.comp:7\n$",
        )

    def test_lines_from_nonsemantic_debug_info(self):
        source = (support.ROOT / "samples" / "collatz.comp").read_text()
        lines = support.disassemble(support.compile_shader(source, "-gV")).splitlines()
        broken = support.assemble("\n".join(line for line in lines if "OpLoopMerge" not in line))
        self.assertRegex(self.refusal(broken), r"\(shader.comp:\d+\) is a back edge")
