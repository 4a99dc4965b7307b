"""Declarations are written once and in a legal order, whatever made them equal or moved them."""

import unittest

import support

ENV = "vulkan1.3"

HEAD = """OpCapability Shader
OpCapability VulkanMemoryModel
OpCapability CooperativeMatrixKHR
OpCapability CooperativeVectorNV
OpCapability TensorAddressingNV
OpCapability TensorsARM
OpExtension "SPV_KHR_cooperative_matrix"
OpExtension "SPV_NV_cooperative_vector"
OpExtension "SPV_NV_tensor_addressing"
OpExtension "SPV_ARM_tensors"
OpMemoryModel Logical Vulkan
OpEntryPoint GLCompute %{main} "{main}"
"""

# Types that take a constant, which each is given as `{n}`.
SIZED_TYPES = [
    "OpTypeCooperativeMatrixKHR %uint %three {n} {n} %two",
    "OpTypeVectorIdEXT %uint {n}",
    "OpTypeTensorLayoutNV {n} %two",
    "OpTypeTensorARM %uint {n}",
]

GRAPH = """OpCapability Shader
OpCapability GraphARM
OpCapability TensorsARM
OpCapability VulkanMemoryModel
OpExtension "SPV_ARM_graph"
OpExtension "SPV_ARM_tensors"
OpMemoryModel Logical Vulkan
OpDecorate %in DescriptorSet 0
OpDecorate %in Binding 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 1
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%list = OpTypeArray %uint %one
%shape = OpConstantComposite %list %one
%tensor = OpTypeTensorARM %uint %one %shape
%pointer = OpTypePointer UniformConstant %tensor
%in = OpVariable %pointer UniformConstant
%out = OpVariable %pointer UniformConstant
%signature = OpTypeGraphARM 1 %tensor %tensor
{before}
%graph = OpGraphARM %signature
%x = OpGraphInputARM %tensor %zero
OpGraphSetOutputARM %x %zero
OpGraphEndARM
{after}
"""
GRAPH_ENTRY = 'OpGraphEntryPointARM %graph "copy" %in %out'


def shader(declarations, annotations="", mode="Mode %{main} LocalSize 1 1 1", main="main"):
    text = f"""{HEAD}OpExecution{mode}
        {annotations}
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %two = OpConstant %uint 2
        %three = OpConstant %uint 3
        {declarations}
        %{main} = OpFunction %void None %action
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"""
    return support.assemble(text.replace("{main}", main), ENV)


def pair_of(sized, second):
    """Two such types, and a function type on each. The first has the size 4."""
    return f"""%a = OpConstant %uint 4
        %b = {second}
        %A = {sized.format(n="%a")}
        %B = {sized.format(n="%b")}
        %takes_a = OpTypeFunction %void %A
        %takes_b = OpTypeFunction %void %B"""


class Declarations(unittest.TestCase):
    def convert(self, *command, stdin=b""):
        result = support.spvt(*command, "--emit", "spv", stdin=stdin)
        support.validate(result, ENV)
        return support.disassemble(result)

    def link(self, *modules):
        paths = [support.temporary_folder(self) / "input.spv" for _ in modules]
        for path, module in zip(paths, modules, strict=True):
            path.write_bytes(module)
        return self.convert("link", *paths)

    def assert_once(self, sized, text):
        self.assertEqual(text.count(sized.split()[0]), 1, text)

    def test_types_merge_with_the_constants_that_are_read(self):
        for sized in SIZED_TYPES:
            module = shader(pair_of(sized, "OpConstant %uint 4"))
            support.validate(module, ENV)
            self.assert_once(sized, self.convert("opt", stdin=module))

    def test_types_merge_with_the_constants_that_are_specialized(self):
        for sized in SIZED_TYPES:
            module = shader(pair_of(sized, "OpSpecConstant %uint 1"), "OpDecorate %b SpecId 0")
            self.assert_once(sized, self.convert("opt", "--spec=0=4", stdin=module))

    def test_types_merge_in_linking_whatever_their_names(self):
        for sized in SIZED_TYPES:
            declarations = f"%a = OpConstant %uint 4\n%A = {sized.format(n='%a')}"
            modules = [shader(declarations, f'OpName %A "{n}"', main=n) for n in ("f", "g")]
            self.assert_once(sized, self.link(*modules))

    def test_text_may_declare_such_a_type_twice(self):
        text = support.spvt("lower", stdin=shader("")).decode()
        text += "@8 = TypeCooperativeVectorNV u32, 4u32\n@9 = TypeCooperativeVectorNV u32, 4u32\n"
        text += "@S = struct { @8\n @9 }\n"
        self.assert_once("OpTypeVectorIdEXT", self.convert("opt", stdin=text))

    def test_the_workgroup_size_stands_before_a_matrix_of_that_scope(self):
        declarations = """%x = OpConstant %uint 64
            %one = OpConstant %uint 1
            %matrix = OpTypeCooperativeMatrixKHR %uint %two %three %three %two"""
        module = shader(declarations, mode="ModeId %main LocalSizeId %x %one %one")
        text = self.convert("opt", stdin=module)
        self.assertLess(text.index("OpConstant %uint 64"), text.index("OpTypeCooperativeMatrix"))

    def test_an_id_in_a_decoration_stands_before_the_target(self):
        text = """spvt 1
            spirv 1.4
            Capability Shader
            Capability Linkage
            MemoryModel Logical, GLSL450
            @S = struct [Block] { u32 [Offset(0)] }
            @data = Variable StorageBuffer : ptr<StorageBuffer, @S> [CounterBuffer(@count)]
            @count = Variable StorageBuffer : ptr<StorageBuffer, @S>"""
        result = support.spvt("lift", stdin=text)
        support.validate(result)
        listing = support.disassemble(result)
        self.assertLess(listing.index("%count = "), listing.index("%data = "))

    def test_a_decoration_from_two_groups_is_written_once(self):
        annotations = """OpDecorate %g SpecId 7
            OpDecorate %h SpecId 7
            %g = OpDecorationGroup
            %h = OpDecorationGroup
            OpGroupDecorate %g %c %c
            OpGroupDecorate %h %c"""
        text = self.convert("opt", stdin=shader("%c = OpSpecConstant %uint 1", annotations))
        self.assertEqual(text.count("SpecId 7"), 1)

    def test_the_rest_of_a_long_declaration_follows_it_directly(self):
        declarations = """%bool = OpTypeBool
            %long = OpTypeStruct %uint
            OpTypeStructContinuedINTEL %bool
            %yes = OpConstantTrue %bool
            %value = OpConstantComposite %long %two
            OpConstantCompositeContinuedINTEL %yes"""
        result = support.spvt("opt", stdin=shader(declarations))
        self.assertEqual(result, support.spvt("lift", stdin=support.spvt("lower", stdin=result)))
        text = support.disassemble(result)
        self.assertEqual(text.count("ContinuedINTEL"), 2)
        self.assertRegex(text, r"OpTypeStruct .*\n *OpTypeStructContinuedINTEL")
        self.assertRegex(text, r"OpConstantComposite .*\n *OpConstantCompositeContinuedINTEL")

    def test_graphs_follow_all_declarations(self):
        for before, after in ((GRAPH_ENTRY, ""), ("", GRAPH_ENTRY)):
            module = support.assemble(GRAPH.format(before=before, after=after), ENV)
            for source in (module, support.spvt("lower", stdin=module)):
                for flags in ((), ("-O",)):
                    self.assertIn("OpGraphInputARM", self.convert("opt", *flags, stdin=source))

    def test_graphs_follow_the_functions_of_later_inputs(self):
        graph = support.assemble(GRAPH.format(before=GRAPH_ENTRY, after=""), ENV)
        self.assertIn("OpGraphEntryPointARM", self.link(graph))
        text = self.link(graph, shader(""))
        self.assertLess(text.index("OpFunctionEnd"), text.index("OpGraphEntryPointARM"))
