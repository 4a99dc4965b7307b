"""What must survive: each test runs once on the round trip and once on `-O`."""

import re
import struct
import unittest
from dataclasses import dataclass

import support

# One fragment shader around each test's parts: %x is read from an input, and %out is an output.
SHADER = """
OpCapability Shader
{features}
OpMemoryModel {addressing} GLSL450
OpEntryPoint Fragment %main "main" %in %out {interface}
OpExecutionMode %main OriginUpperLeft
{annotations}
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%zero = OpConstant %float 0
%two = OpConstant %float 2
%action = OpTypeFunction %void
%unary = OpTypeFunction %float %float
%in_float = OpTypePointer Input %float
%out_float = OpTypePointer Output %float
%in = OpVariable %in_float Input
%out = OpVariable %out_float Output
{declarations}
%main = OpFunction %void None %action
%entry = OpLabel
%x = OpLoad %float %in
%big = OpFOrdGreaterThan %bool %x %two
{body}
OpReturn
OpFunctionEnd
{functions}
"""
PARTS = ("features", "interface", "annotations", "declarations", "body", "functions")


@dataclass
class Inst:
    result: str
    op: str
    args: list
    block: str


class Listing:
    """A module's instructions, as spirv-dis reads them."""

    def __init__(self, binary):
        self.binary = binary
        self.insts = []
        block = ""
        text = support.output("spirv-dis", "--raw-id", "--no-header", "-", stdin=binary).decode()
        for line in text.splitlines():
            words = re.findall(r'"(?:\\.|[^"\\])*"|\S+', line)
            result = words[0] if words[1:2] == ["="] else ""
            op, *args = words[2:] if result else words
            block = result if op == "OpLabel" else block
            self.insts.append(Inst(result, op[2:], args, block))
        self.defs = {inst.result: inst for inst in self.insts}

    def all(self, *ops):
        return [inst for inst in self.insts if inst.op in ops]

    def one(self, op):
        [inst] = self.all(op)
        return inst

    def block(self, label):
        return [inst for inst in self.insts if inst.block == label]

    def named(self, name):
        [target] = [inst.args[0] for inst in self.all("Name") if inst.args[1] == f'"{name}"']
        return target

    def decorations(self, target):
        ops = ("Decorate", "MemberDecorate", "DecorateId")
        return sorted(" ".join(inst.args[1:]) for inst in self.all(*ops) if inst.args[0] == target)

    def decorated(self, decoration):
        """The opcodes of all that has this decoration."""
        targets = [inst.args[0] for inst in self.all("Decorate") if inst.args[1] == decoration]
        return sorted(self.defs[target].op for target in targets)

    def strings(self):
        """The bytes of each OpName, read from the binary."""
        found, offset = set(), 20
        while offset < len(self.binary):
            opcode, count = struct.unpack_from("<HH", self.binary, offset)
            if opcode == 5:
                found.add(self.binary[offset + 8 : offset + 4 * count].split(b"\0")[0])
            offset += 4 * count
        return found


class RoundTrip(unittest.TestCase):
    flags = ()

    def convert(self, env="vulkan1.1", addressing="Logical", **parts):
        text = SHADER.format(addressing=addressing, **{**dict.fromkeys(PARTS, ""), **parts})
        source = support.assemble(text, env)
        support.validate(source, env)
        result = support.spvt("opt", *self.flags, stdin=source)
        support.validate(result, env)
        return Listing(result)

    def test_two_empty_arms_never_share_a_label_in_spirv_1_6(self):
        module = self.convert(
            "vulkan1.3",
            body="""OpSelectionMerge %first None
                OpBranchConditional %big %a %b
                %a = OpLabel  OpBranch %first
                %b = OpLabel  OpBranch %first
                %first = OpLabel
                OpSelectionMerge %second None
                OpBranchConditional %big %c %d
                %c = OpLabel  OpBranch %second
                %d = OpLabel  OpBranch %second
                %second = OpLabel
                %same = OpPhi %float %x %c %x %d
                OpStore %out %same""",
        )
        labels = [inst.args[1:3] for inst in module.all("BranchConditional")]
        self.assertEqual([pair for pair in labels if pair[0] == pair[1]], [])
        self.assertEqual(len(module.all("Store")), 1)

    def test_decoration_groups_reach_each_target_that_is_left(self):
        module = self.convert(
            annotations="""OpName %left "left"  OpName %right "right"  OpName %Pair "Pair"
                OpDecorate %set DescriptorSet 3  %set = OpDecorationGroup
                OpDecorate %first Offset 16  %first = OpDecorationGroup
                OpDecorate %rough RelaxedPrecision  %rough = OpDecorationGroup
                %nothing = OpDecorationGroup
                OpGroupDecorate %set %left %right
                OpGroupMemberDecorate %first %Pair 0
                OpGroupDecorate %rough %square %unused
                OpGroupDecorate %nothing %unused
                OpDecorate %Pair Block  OpDecorate %left Binding 0  OpDecorate %right Binding 1""",
            declarations="""%Pair = OpTypeStruct %float
                %pair = OpTypePointer Uniform %Pair
                %left = OpVariable %pair Uniform
                %right = OpVariable %pair Uniform""",
            body="""%square = OpFMul %float %x %x
                %unused = OpFSub %float %x %two
                OpStore %out %square""",
        )
        self.assertEqual(module.decorations(module.named("left")), ["Binding 0", "DescriptorSet 3"])
        self.assertEqual(
            module.decorations(module.named("right")), ["Binding 1", "DescriptorSet 3"]
        )
        self.assertEqual(module.decorations(module.named("Pair")), ["0 Offset 16", "Block"])
        left = sorted(inst.op for inst in module.all("FMul", "FSub"))
        self.assertEqual(module.decorated("RelaxedPrecision"), left)
        self.assertEqual(left, ["FMul"] if self.flags else ["FMul", "FSub"])

    def test_decorations_follow_their_values_and_do_not_spread(self):
        module = self.convert(
            features='OpCapability ShaderNonUniform  OpExtension "SPV_EXT_descriptor_indexing"',
            annotations="""OpDecorate %rough RelaxedPrecision  OpDecorate %joined RelaxedPrecision
                OpDecorate %marked NonUniform  OpDecorate %exact NoContraction""",
            body="""%rough = OpFMul %float %x %x
                %twin = OpFMul %float %x %x
                OpSelectionMerge %join None
                OpBranchConditional %big %arm %join
                %arm = OpLabel  OpStore %out %twin  OpBranch %join
                %join = OpLabel
                %joined = OpPhi %float %rough %arm %x %entry
                %marked = OpCopyObject %float %joined
                %once = OpFunctionCall %float %callee %marked
                %twice = OpFunctionCall %float %callee %once
                %plain = OpFAdd %float %once %two
                %rest = OpFSub %float %twice %plain
                OpStore %out %rest""",
            functions="""%callee = OpFunction %float None %unary
                %p = OpFunctionParameter %float
                %start = OpLabel
                %exact = OpFAdd %float %p %two
                OpReturnValue %exact
                OpFunctionEnd""",
        )
        copies = 2 if self.flags else 1
        self.assertEqual(module.decorated("NoContraction"), ["FAdd"] * copies)
        self.assertEqual(len(module.all("FAdd")), copies + 1)
        self.assertIn(module.decorated("RelaxedPrecision"), (["FMul", "Phi"], ["FMul", "Select"]))
        self.assertEqual(len(module.all("FMul")), 2)
        self.assertEqual(module.decorated("NonUniform"), ["CopyObject"])

    def test_adding_and_multiplying_by_zero_stay(self):
        module = self.convert(
            features='OpCapability SignedZeroInfNanPreserve  OpExtension "SPV_KHR_float_controls"',
            annotations="OpExecutionMode %main SignedZeroInfNanPreserve 32",
            body="""%sum = OpFAdd %float %x %zero
                %product = OpFMul %float %sum %zero
                OpStore %out %product""",
        )
        self.assertEqual(module.one("FMul").args[1], module.one("FAdd").result)
        self.assertEqual(module.one("Store").args[1], module.one("FMul").result)
        modes = [inst.args[1:] for inst in module.all("ExecutionMode")]
        self.assertIn(["SignedZeroInfNanPreserve", "32"], modes)

    def test_a_buffer_reference_may_point_to_itself(self):
        module = self.convert(
            "vulkan1.2",
            "PhysicalStorageBuffer64",
            features="OpCapability PhysicalStorageBufferAddresses",
            interface="%root",
            annotations="""OpDecorate %Tree Block  OpDecorate %links ArrayStride 8
                OpMemberDecorate %Tree 0 Offset 0  OpMemberDecorate %Tree 1 Offset 8
                OpMemberDecorate %Tree 2 Offset 24
                OpDecorate %Root Block  OpMemberDecorate %Root 0 Offset 0
                OpDecorate %node Aliased""",
            declarations="""OpTypeForwardPointer %link PhysicalStorageBuffer
                %links = OpTypeArray %link %u2
                %Tree = OpTypeStruct %link %links %float
                %link = OpTypePointer PhysicalStorageBuffer %Tree
                %Root = OpTypeStruct %link
                %root_type = OpTypePointer PushConstant %Root
                %root = OpVariable %root_type PushConstant
                %pushed_link = OpTypePointer PushConstant %link
                %far_link = OpTypePointer PhysicalStorageBuffer %link
                %far_float = OpTypePointer PhysicalStorageBuffer %float
                %walker = OpTypeFunction %float %link""",
            body="""%top_at = OpAccessChain %pushed_link %root %u0
                %top = OpLoad %link %top_at
                %found = OpFunctionCall %float %walk %top
                OpStore %out %found""",
            functions="""%walk = OpFunction %float DontInline %walker
                %node = OpFunctionParameter %link
                %start = OpLabel
                %child_at = OpAccessChain %far_link %node %u1 %u1
                %child = OpLoad %link %child_at Aligned 8
                %value_at = OpAccessChain %far_float %child %u2
                %value = OpLoad %float %value_at Aligned 4
                OpReturnValue %value
                OpFunctionEnd""",
        )
        forward = module.one("TypeForwardPointer")
        tree = module.defs[module.defs[forward.args[0]].args[1]]
        self.assertLess(module.insts.index(forward), module.insts.index(tree))
        self.assertEqual(tree.args[0], forward.args[0])
        self.assertEqual(module.defs[tree.args[1]].args[0], forward.args[0])
        aligned = [inst.args[2:] for inst in module.all("Load") if inst.args[2:]]
        self.assertEqual(aligned, [["Aligned", "8"], ["Aligned", "4"]])
        self.assertEqual(module.decorated("Aliased"), ["FunctionParameter"])

    def test_ids_in_modes_and_decorations_stay_alive(self):
        source = support.assemble(
            """OpCapability Shader  OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %data
            OpExecutionModeId %main LocalSizeId %seven %five %one
            OpName %count "count"
            OpDecorateId %data CounterBuffer %count
            OpDecorateId %word UniformId %subgroup
            OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0
            OpDecorate %data DescriptorSet 0  OpDecorate %data Binding 0
            OpDecorate %count DescriptorSet 0  OpDecorate %count Binding 1
            %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0
            %unused = OpConstant %uint 99  %zero = OpConstant %uint 0  %one = OpConstant %uint 1
            %subgroup = OpConstant %uint 3  %five = OpConstant %uint 5  %seven = OpConstant %uint 7
            %Data = OpTypeStruct %uint
            %block = OpTypePointer StorageBuffer %Data  %cell = OpTypePointer StorageBuffer %uint
            %count = OpVariable %block StorageBuffer  %data = OpVariable %block StorageBuffer
            %main = OpFunction %void None %action  %entry = OpLabel
            %at = OpAccessChain %cell %data %zero
            %word = OpLoad %uint %at
            %square = OpIMul %uint %word %word
            OpStore %at %square
            OpReturn  OpFunctionEnd""",
            "vulkan1.3",
        )
        module = Listing(support.spvt("opt", *self.flags, stdin=source))
        support.validate(module.binary, "vulkan1.3")
        size = [module.defs[arg].args[1] for arg in module.one("ExecutionModeId").args[2:]]
        self.assertEqual(size, ["7", "5", "1"])
        ids = {inst.args[1]: inst.args[2] for inst in module.all("DecorateId")}
        self.assertEqual(ids["CounterBuffer"], module.named("count"))
        self.assertEqual(module.defs[ids["UniformId"]].args[1], "3")

    def test_a_kill_never_lands_in_a_continue_construct(self):
        module = self.convert(
            body="""OpBranch %head
                %head = OpLabel
                %v = OpPhi %float %x %entry %w %step
                %more = OpFOrdGreaterThan %bool %v %two
                OpLoopMerge %done %step None
                OpBranchConditional %more %step %done
                %step = OpLabel
                %w = OpFunctionCall %float %outer %v
                OpBranch %head
                %done = OpLabel  OpBranch %spin
                %spin = OpLabel
                %s = OpPhi %float %v %done %t %spin
                %t = OpFunctionCall %float %inner %s
                %again = OpFOrdGreaterThan %bool %t %zero
                OpLoopMerge %end %spin None
                OpBranchConditional %again %spin %end
                %end = OpLabel  OpStore %out %t""",
            functions="""%outer = OpFunction %float None %unary
                %p = OpFunctionParameter %float
                %outer_start = OpLabel
                %r = OpFunctionCall %float %inner %p
                OpReturnValue %r
                OpFunctionEnd
                %inner = OpFunction %float None %unary
                %q = OpFunctionParameter %float
                %inner_start = OpLabel
                %bad = OpIsNan %bool %q
                OpSelectionMerge %fine None
                OpBranchConditional %bad %die %fine
                %die = OpLabel  OpKill
                %fine = OpLabel
                %less = OpFSub %float %q %two
                OpReturnValue %less
                OpFunctionEnd""",
        )
        self.assertTrue(module.all("Kill"))
        self.assertEqual(len(module.all("LoopMerge")), 2)
        for loop in module.all("LoopMerge"):
            seen, pending = {loop.block, loop.args[0]}, [loop.args[1]]
            while pending:
                label = pending.pop()
                end = [inst for inst in module.block(label) if inst.op.startswith(("Branch", "Sw"))]
                self.assertTrue(end, "a block of a continue construct ends in no branch")
                seen.add(label)
                targets = [arg for arg in end[0].args if arg in module.defs]
                pending += [t for t in targets if module.defs[t].op == "Label" and t not in seen]

    def test_kill_terminate_and_demote_stay_what_and_where_they_are(self):
        module = self.convert(
            "vulkan1.3",
            features="OpCapability DemoteToHelperInvocation",
            body="""%nan = OpIsNan %bool %x
                %endless = OpIsInf %bool %x
                OpSelectionMerge %a None  OpBranchConditional %nan %kill %a
                %kill = OpLabel  OpKill
                %a = OpLabel
                OpSelectionMerge %b None  OpBranchConditional %endless %terminate %b
                %terminate = OpLabel  OpTerminateInvocation
                %b = OpLabel
                %before = OpIsHelperInvocationEXT %bool
                OpSelectionMerge %c None  OpBranchConditional %big %demote %c
                %demote = OpLabel  OpDemoteToHelperInvocation  OpBranch %c
                %c = OpLabel
                %after = OpIsHelperInvocationEXT %bool
                %changed = OpLogicalNotEqual %bool %before %after
                %shade = OpSelect %float %changed %x %two
                OpStore %out %shade""",
        )
        query, demote = "IsHelperInvocationEXT", "DemoteToHelperInvocation"
        found = module.all(query, demote)
        self.assertEqual([inst.op for inst in found], [query, demote, query])
        self.assertEqual(len({inst.block for inst in found}), 3)
        self.assertEqual(len(module.all("Kill")), 1)
        self.assertEqual(len(module.all("TerminateInvocation")), 1)

    def test_controls_and_weights_stay_on_their_constructs(self):
        module = self.convert(
            "vulkan1.2",
            body="""OpBranch %head
                %head = OpLabel
                %v = OpPhi %float %x %entry %w %step
                %stop = OpFOrdLessThan %bool %v %two
                OpLoopMerge %done %step DependencyLength|MaxIterations|PeelCount 6 40 2
                OpBranchConditional %stop %done %work 1 30
                %work = OpLabel
                OpSelectionMerge %join DontFlatten
                OpBranchConditional %big %join %arm 11 89
                %arm = OpLabel  OpStore %out %v  OpBranch %join
                %join = OpLabel  OpBranch %step
                %step = OpLabel
                %w = OpFunctionCall %float %apart %v
                OpBranch %head
                %done = OpLabel""",
            functions="""%apart = OpFunction %float DontInline %unary
                %p = OpFunctionParameter %float
                %start = OpLabel
                %less = OpFSub %float %p %two
                OpReturnValue %less
                OpFunctionEnd""",
        )
        loop, selection = module.one("LoopMerge"), module.one("SelectionMerge")
        self.assertEqual(
            loop.args[2:], ["DependencyLength|MaxIterations|PeelCount", "6", "40", "2"]
        )
        self.assertEqual(selection.args[1], "DontFlatten")
        weights = [
            dict(zip(i.args[1:3], i.args[3:], strict=False))
            for i in module.all("BranchConditional")
        ]
        self.assertEqual([sorted(pair.values()) for pair in weights], [["1", "30"], ["11", "89"]])
        self.assertEqual(weights[0][loop.args[0]], "1")
        self.assertEqual(weights[1][module.one("Store").block], "89")
        self.assertEqual(module.defs[module.one("FunctionCall").args[1]].args[1], "DontInline")

    def test_names_come_back_byte_for_byte(self):
        names = {"in": "größe €𝄞", "out": 'a "b" \\c', "main": "", "x": "1234567"}
        quoted = {k: v.replace("\\", "\\\\").replace('"', '\\"') for k, v in names.items()}
        module = self.convert(
            annotations="\n".join(f'OpName %{key} "{name}"' for key, name in quoted.items()),
            body="OpStore %out %x",
        )
        self.assertEqual(module.strings(), {name.encode() for name in names.values()})

    def test_a_sampled_image_stays_in_the_block_of_its_user(self):
        module = self.convert(
            annotations="""OpDecorate %texture DescriptorSet 0  OpDecorate %texture Binding 0
                OpDecorate %filter DescriptorSet 0  OpDecorate %filter Binding 1""",
            declarations="""%vec2 = OpTypeVector %float 2  %vec4 = OpTypeVector %float 4
                %Image = OpTypeImage %float 2D 0 0 0 1 Unknown
                %Sampler = OpTypeSampler  %Pair = OpTypeSampledImage %Image
                %image_at = OpTypePointer UniformConstant %Image
                %sampler_at = OpTypePointer UniformConstant %Sampler
                %texture = OpVariable %image_at UniformConstant
                %filter = OpVariable %sampler_at UniformConstant""",
            body="""%image = OpLoad %Image %texture
                %sampler = OpLoad %Sampler %filter
                %pair = OpSampledImage %Pair %image %sampler
                %u = OpFunctionCall %float %branchy %x
                %uv = OpCompositeConstruct %vec2 %u %x
                %texel = OpImageSampleImplicitLod %vec4 %pair %uv
                %red = OpCompositeExtract %float %texel 0
                OpStore %out %red
                OpSelectionMerge %end None  OpBranchConditional %big %arm %end
                %arm = OpLabel
                %again = OpSampledImage %Pair %image %sampler
                %sharp = OpImageSampleExplicitLod %vec4 %again %uv Lod %zero
                %green = OpCompositeExtract %float %sharp 1
                OpStore %out %green
                OpBranch %end
                %end = OpLabel""",
            functions="""%branchy = OpFunction %float None %unary
                %p = OpFunctionParameter %float
                %start = OpLabel
                %bad = OpIsNan %bool %p
                OpSelectionMerge %fine None  OpBranchConditional %bad %die %fine
                %die = OpLabel  OpKill
                %fine = OpLabel  OpReturnValue %p
                OpFunctionEnd""",
        )
        users = module.all("ImageSampleImplicitLod", "ImageSampleExplicitLod")
        self.assertEqual(len({user.block for user in users}), 2)
        for user in users:
            self.assertEqual(module.defs[user.args[1]].block, user.block)

    def test_twin_types_stay_distinct(self):
        blocks = {"A": (0, "tight"), "B": (0, "tight"), "C": (32, "tight"), "D": (0, "loose")}
        module = self.convert(
            annotations="".join(f'OpName %{name} "{name}"\n' for name in blocks)
            + "OpDecorate %tight ArrayStride 4  OpDecorate %loose ArrayStride 16\n"
            + "".join(
                f"""OpDecorate %{name} Block  OpMemberDecorate %{name} 0 Offset {offset}
                OpDecorate %v{name} DescriptorSet 0  OpDecorate %v{name} Binding {ord(name)}\n"""
                for name, (offset, _) in blocks.items()
            ),
            declarations="%tight = OpTypeArray %float %u2  %loose = OpTypeArray %float %u2\n"
            + "".join(
                f"""%{name} = OpTypeStruct %{array}  %p{name} = OpTypePointer StorageBuffer %{name}
                %v{name} = OpVariable %p{name} StorageBuffer\n"""
                for name, (_, array) in blocks.items()
            ),
        )
        self.assertEqual(len({module.named(name) for name in blocks}), 4)
        for name, (offset, array) in blocks.items():
            block = module.defs[module.named(name)]
            self.assertEqual(module.decorations(block.result), [f"0 Offset {offset}", "Block"])
            stride = 4 if array == "tight" else 16
            self.assertEqual(module.decorations(block.args[0]), [f"ArrayStride {stride}"])

    def test_an_unused_interface_stays(self):
        names = ["idle_in", "idle_out", "facing", "preset"]
        module = self.convert(
            interface=" ".join(f"%{name}" for name in names),
            annotations="".join(f'OpName %{n} "{n}"\n' for n in [*names, "bound", "knob"])
            + """OpDecorate %idle_in Location 1  OpDecorate %idle_out Location 1
                OpDecorate %preset Location 2  OpDecorate %facing BuiltIn FrontFacing
                OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0
                OpDecorate %bound DescriptorSet 2  OpDecorate %bound Binding 5
                OpDecorate %knob SpecId 9""",
            declarations="""%in_bool = OpTypePointer Input %bool
                %Data = OpTypeStruct %float  %data = OpTypePointer Uniform %Data
                %idle_in = OpVariable %in_float Input  %facing = OpVariable %in_bool Input
                %idle_out = OpVariable %out_float Output
                %preset = OpVariable %out_float Output %two
                %bound = OpVariable %data Uniform
                %knob = OpSpecConstant %uint 4""",
        )
        self.assertEqual(module.one("EntryPoint").args[5:], [module.named(n) for n in names])
        self.assertEqual(
            module.decorations(module.named("bound")), ["Binding 5", "DescriptorSet 2"]
        )
        self.assertEqual(module.decorations(module.named("knob")), ["SpecId 9"])
        self.assertEqual(module.defs[module.defs[module.named("preset")].args[2]].args[1], "2")


class Optimized(RoundTrip):
    flags = ("-O",)
