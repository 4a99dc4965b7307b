"""Modules of every kind come through `lower | lift` valid, whole and settled."""

import re
import struct
import unittest
from collections import Counter

import support

# What a round trip may add, drop or move.
CONTROL_FLOW = re.compile(
    r"Op(Label|Phi|Branch.*|Switch|.*Merge|Return.*|Unreachable|Undef|.*Line)"
)
DEBUG_MARKER = re.compile(r"Debug(No)?(Scope|Line)\b")

STAGES = {
    "rgen": """#version 460
        #extension GL_EXT_ray_tracing : require
        layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(location = 0) rayPayloadEXT vec3 colour;
        void main() {
          for (uint i = 0; i < 3 && colour.x < 1; i++)
            traceRayEXT(scene, 0, 0xff, 0, 0, 0, vec3(0), 0.0, vec3(i), 9.0, 0);
        }""",
    "rahit": """#version 460
        #extension GL_EXT_ray_tracing : require
        void main() {
          if (gl_HitTEXT < 1) ignoreIntersectionEXT;
          if (gl_HitTEXT > 9) terminateRayEXT;
        }""",
    "task": """#version 460
        #extension GL_EXT_mesh_shader : require
        taskPayloadSharedEXT uint payload;
        void main() {
          if (gl_WorkGroupID.x == 0) EmitMeshTasksEXT(1, 1, 1);
          EmitMeshTasksEXT(2, 3, 4);
        }""",
    "frag": """#version 460
        layout(constant_id = 0) const int count = 4;
        layout(binding = 0) uniform sampler2D pictures[count * 2 + 1];
        layout(location = 0) out vec4 colour;
        float shade(inout int i) { do { i++; } while (i < count); return i; }
        void main() {
          int i = 0;
          switch (int(shade(i))) {
          case 1: colour = texture(pictures[0], vec2(0));
          default: if (colour.a == 0) discard; break;
          }
        }""",
}

KERNEL = """
OpCapability Addresses
OpCapability Kernel
OpCapability Linkage
OpCapability Int64
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpDecorate %find LinkageAttributes "find" Export
OpDecorate %other LinkageAttributes "other" Import
%void = OpTypeVoid
%bool = OpTypeBool
%u64 = OpTypeInt 64 0
%pointer = OpTypePointer CrossWorkgroup %u64
%one = OpConstant %u64 1
%find_type = OpTypeFunction %pointer %pointer %u64
%other_type = OpTypeFunction %void
%other = OpFunction %void None %other_type
OpFunctionEnd
%find = OpFunction %pointer Pure %find_type
%start = OpFunctionParameter %pointer
%key = OpFunctionParameter %u64
%entry = OpLabel
OpBranch %head
%head = OpLabel
%at = OpPhi %pointer %start %entry %next %latch
%item = OpLoad %u64 %at Aligned 8
%size = OpExtInst %u64 %std u_abs %item
OpSwitch %size %latch 0 %missing 4294967296 %found
%latch = OpLabel
%next = OpInBoundsPtrAccessChain %pointer %at %one
%hit = OpIEqual %bool %item %key
OpBranchConditional %hit %found %head
%found = OpLabel
OpReturnValue %at
%missing = OpLabel
OpReturnValue %start
OpFunctionEnd
"""

UNTYPED_POINTERS = """
OpCapability Shader
OpCapability UntypedPointersKHR
OpExtension "SPV_KHR_untyped_pointers"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %buffer
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%u32 = OpTypeInt 32 0
%zero = OpConstant %u32 0
%Block = OpTypeStruct %u32
%pointer = OpTypeUntypedPointerKHR StorageBuffer
%buffer = OpUntypedVariableKHR %pointer StorageBuffer %Block
%main_type = OpTypeFunction %void
%main = OpFunction %void None %main_type
%entry = OpLabel
%word = OpUntypedAccessChainKHR %pointer %Block %buffer %zero
OpStore %word %zero
OpReturn
OpFunctionEnd
"""

DECLARED_AMONG_PARAMETERS = """
OpCapability Shader
OpCapability Linkage
%debug = OpExtInstImport "OpenCL.DebugInfo.100"
OpMemoryModel Logical GLSL450
%file = OpString "a.hlsl"
%void = OpTypeVoid
%u32 = OpTypeInt 32 0
%bits = OpConstant %u32 32
%pointer = OpTypePointer Function %u32
%f_type = OpTypeFunction %void %pointer
%source = OpExtInst %void %debug DebugSource %file
%unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source HLSL
%uint = OpExtInst %void %debug DebugTypeBasic %file %bits Unsigned
%local = OpExtInst %void %debug DebugLocalVariable %file %uint %source 1 1 %unit FlagIsLocal
%as_is = OpExtInst %void %debug DebugExpression
%f = OpFunction %void None %f_type
%parameter = OpFunctionParameter %pointer
%declare = OpExtInst %void %debug DebugDeclare %local %parameter %as_is
%entry = OpLabel
%variable = OpVariable %pointer Function
OpReturn
OpFunctionEnd
"""


def content(binary):
    """Each instruction with its literals, but without ids."""
    text = support.output("spirv-dis", "--raw-id", "--no-header", "-", stdin=binary).decode()
    lines = (" ".join(re.sub(r"%\d+( =)?", "", line).split()) for line in text.splitlines())
    kept = (line for line in lines if line and not DEBUG_MARKER.search(line))
    return Counter(line for line in kept if not CONTROL_FLOW.fullmatch(line.split()[0]))


def words(binary):
    return list(struct.unpack(f"<{len(binary) // 4}I", binary))


def pack(numbers, order="<"):
    return struct.pack(f"{order}{len(numbers)}I", *numbers)


class RoundTrip(unittest.TestCase):
    def check(self, binary):
        support.validate(binary)
        result = support.spvt("lift", stdin=support.spvt("lower", stdin=binary))
        support.validate(result)
        self.assertEqual(content(binary) - content(result), Counter())
        self.assertEqual(words(result)[:3], words(binary)[:3])
        self.assertEqual(support.spvt("opt", stdin=binary), result)
        self.assertEqual(support.spvt("opt", stdin=result), result)
        for passes in ("-O", "--passes=single-exit"):
            support.validate(support.spvt("opt", passes, stdin=binary))

    def test_stages_with_and_without_debug_info(self):
        for stage, source in STAGES.items():
            for flags in ((), ("-g",), ("-gVS",)):
                with self.subTest(stage=stage, flags=flags):
                    options = {"stage": stage, "target_env": "vulkan1.3"}
                    self.check(support.compile_shader(source, *flags, **options))

    def test_every_version(self):
        for minor in range(7):
            with self.subTest(minor=minor):
                self.check(support.assemble(KERNEL, f"spv1.{minor}"))

    def test_untyped_pointers(self):
        self.check(support.assemble(UNTYPED_POINTERS, "vulkan1.3"))

    def test_debug_instructions_among_parameters(self):
        self.check(support.assemble(DECLARED_AMONG_PARAMETERS))

    def test_maximal_reconvergence(self):
        source = """#version 460
            #extension GL_EXT_maximal_reconvergence : require
            layout(binding = 0) buffer Buffer { uint words[]; };
            uint find(uint x) {
              for (uint i = 0; i < 9; i++) for (uint j = 0; j < i; j++) if (i * j == x) return i;
              return 0;
            }
            void main() [[maximally_reconverges]] { words[0] = find(words[1]); }"""
        self.check(support.compile_shader(source))

    def test_either_byte_order(self):
        binary = support.assemble(KERNEL, "spv1.0")
        swapped = pack(words(binary), ">")
        self.assertEqual(support.spvt("opt", stdin=swapped), support.spvt("opt", stdin=binary))


class DamagedBinaries(unittest.TestCase):
    def setUp(self):
        self.words = words(support.assemble(KERNEL, "spv1.0"))

    def assert_refused(self, binary, message):
        done = support.run_spvt("lower", stdin=binary)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertRegex(done.stderr.decode(), message)

    def test_an_unknown_opcode_is_named_with_the_grammar(self):
        self.words[5:5] = [1 << 16 | 65000]
        self.assert_refused(pack(self.words), r"word 5: .*opcode 65000 .*SPIR-V 1\.\d revision")

    def test_a_newer_version(self):
        self.words[1] = 0x00010900
        self.assert_refused(pack(self.words), r"version 1\.9")

    def test_a_cut_file(self):
        self.assert_refused(pack(self.words[:-2]), r"word \d+ \(OpReturnValue\): .*cut short")
        self.assert_refused(pack(self.words[:-1]), r"\(OpFunction\): .*no OpFunctionEnd")
        self.assert_refused(pack(self.words)[:-1], "not a header and whole words")

    def test_an_id_past_the_bound(self):
        self.words[3] = 2
        self.assert_refused(pack(self.words), "outside the header's bound of 2")
