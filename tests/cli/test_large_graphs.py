"""Goto graphs with more joins and exits than SPIR-V could nest are structurized all the same."""

import itertools
import random
import unittest

import support
from generator.interpreter import interpret

PREAMBLE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %gid
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %gid BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%u32x3 = OpTypeVector %u32 3
%words = OpTypeRuntimeArray %u32
%Buffer = OpTypeStruct %words
%Buffer_ptr = OpTypePointer StorageBuffer %Buffer
%word_ptr = OpTypePointer StorageBuffer %u32
%gid_ptr = OpTypePointer Input %u32x3
%main_type = OpTypeFunction %void
%zero = OpConstant %u32 0
%odd = OpConstant %u32 2654435761
%half = OpConstant %u32 2147483648
%gid = OpVariable %gid_ptr Input
%buffer = OpVariable %Buffer_ptr StorageBuffer
%main = OpFunction %void None %main_type
%entry = OpLabel
%id3 = OpLoad %u32x3 %gid
%id = OpCompositeExtract %u32 %id3 0
%slot = OpAccessChain %word_ptr %buffer %zero %id
OpBranch %b0
"""


def forward_graph(count, reach, seed):
    """Each block stirs a checksum, then goes to the next or to one of those within `reach`."""
    generator = random.Random(seed)
    incoming = [["%id %entry"], *([] for _ in range(count))]
    lines = [PREAMBLE]
    for i in range(count):
        far = min(i + generator.randint(2, reach), count)
        for target in {i + 1, far}:
            incoming[target].append(f"%y{i} %b{i}")
        lines.append(f"""%b{i} = OpLabel
            %x{i} = OpPhi %u32 {" ".join(incoming[i])}
            %m{i} = OpIMul %u32 %x{i} %odd
            %y{i} = OpIAdd %u32 %m{i} %odd
            %p{i} = OpULessThan %bool %y{i} %half
            OpBranchConditional %p{i} %b{i + 1} %b{far}""")
    lines.append(f"%b{count} = OpLabel\n%result = OpPhi %u32 {' '.join(incoming[count])}")
    return support.assemble("\n".join([*lines, "OpStore %slot %result\nOpReturn\nOpFunctionEnd"]))


def nesting(binary):
    """By braces, since the printer indents deep levels less."""
    lines = support.spvt("lower", stdin=binary).decode().splitlines()
    steps = (line.endswith("{") - line.lstrip().startswith("}") for line in lines)
    return max(itertools.accumulate(steps))


class CrossingJoins(unittest.TestCase):
    def test_nesting_stays_shallow_and_the_meaning_stays(self):
        for count, reach in ((3000, 2), (3000, 9), (1500, 500)):
            with self.subTest(count=count, reach=reach):
                source = forward_graph(count, reach, seed=1)
                result = support.spvt("opt", stdin=source)
                support.spvt("check", stdin=result)
                self.assertLess(nesting(result), 40)
                self.assertEqual(interpret(result), interpret(source))

    def test_the_result_is_valid(self):
        support.validate(support.spvt("opt", stdin=forward_graph(200, 20, seed=2)))
