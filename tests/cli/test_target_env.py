"""--target-env: each kind of rule with its message, on text and on the binary that it lifts to.

spirv-val must agree with every verdict.
"""

import re
import unittest

import support

STAGES = {
    "comp": 'EntryPoint GLCompute, @main, "main"{}\nExecutionMode @main, LocalSize(1, 1, 1)',
    "frag": 'EntryPoint Fragment, @main, "main"{}\nExecutionMode @main, OriginUpperLeft',
    "vert": 'EntryPoint Vertex, @main, "main"{}',
    "bare": "",
}
TEXTURE = "sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>"
SAMPLED = f"""
@t = Variable UniformConstant : ptr<UniformConstant, {TEXTURE}> [DescriptorSet(0), Binding(0)]"""
LOADED = f"%t = Load @t : {TEXTURE}\n"
UV = "vec2<f32>(0.0, 0.0)"
LOCAL = "%p = Variable Function : ptr<Function, u32>\n"
SHARED = "@w = Variable Workgroup : ptr<Workgroup, u32>"

MATRICES = """
Capability VulkanMemoryModel
Capability CooperativeMatrixKHR
Capability CooperativeMatrixReductionsNV
Capability CooperativeMatrixPerElementOperationsNV
Capability TensorAddressingNV
Extension "SPV_KHR_cooperative_matrix"
Extension "SPV_NV_cooperative_matrix2"
Extension "SPV_NV_tensor_addressing"
@Square = TypeCooperativeMatrixKHR f32, 3u32, 8u32, 8u32, 2u32
@Wide = TypeCooperativeMatrixKHR f32, 3u32, 8u32, 16u32, 2u32
@Layout = TypeTensorLayoutNV 2u32, 0u32
@square = Undef : @Square
"""


def module(code="", declarations="", stage="comp", listed="", version="1.3"):
    return (
        f"spvt 1\nspirv {version}\nCapability Shader\n"
        'ExtInstImport "GLSL.std.450"\nMemoryModel Logical, GLSL450\n'
        f"{STAGES[stage].format(listed and ', ' + listed)}\n{declarations}\n"
        f"func @main() {{\n{code}\n}}\n"
    )


def block(members, storage="StorageBuffer", before=""):
    return (
        f"{before}\n@S = struct [Block] {{\n{members}\n}}\n"
        f"@b = Variable {storage} : ptr<{storage}, @S> [DescriptorSet(0), Binding(0)]"
    )


def variable(name, storage, held, attributes=""):
    return f"@{name} = Variable {storage} : ptr<{storage}, {held}> {attributes}\n"


def check(source, *flags, env="vulkan1.1"):
    done = support.run_spvt("check", "--target-env", env, *flags, stdin=source)
    return done.returncode, done.stderr.decode()


class RulesTest(unittest.TestCase):
    def verdicts(self, text, *flags, env="vulkan1.1"):
        """The messages for the text and for its binary, which must be judged alike."""
        binary = support.spvt("lift", stdin=text)
        theirs = support.run("spirv-val", "--target-env", env, *flags, "-", stdin=binary)
        results = [check(source, *flags, env=env) for source in (text, binary)]
        for status, messages in results:
            self.assertEqual(status, theirs.returncode, messages + theirs.stderr.decode())
        return results

    def refuses(self, message, text, *flags, env="vulkan1.1"):
        with self.subTest(message):
            for status, messages in self.verdicts(text, *flags, env=env):
                self.assertEqual(status, 1)
                self.assertIn(message, messages)

    def takes(self, text, *flags, env="vulkan1.1"):
        self.assertEqual(self.verdicts(text, *flags, env=env), [(0, "")] * 2)

    def test_signatures(self):
        for code, message in [
            (LOCAL + "Store 1u32, %p", "operand 1 of Store must be ptr<_, _>, not u32"),
            (LOCAL + "Store %p, 1.0f32", "operand 2 of Store must be u32, not f32"),
            (LOCAL + "Load %p : f32", "must be ptr<_, f32>, not ptr<Function, u32>"),
            ("FAdd 1u32, 1u32 : u32", "result of FAdd must be float or vecN<float>, not u32"),
            ("IAdd 1u32, 1.0f32 : i32", "operand 2 of IAdd must be i32 or u32, not f32"),
            (f"FMul {UV}, 1.0f32 : vec2<f32>", "must be vec2<f32>, not f32"),
            ("UDiv 1i32, 1i32 : i32", "must be unsigned or vecN<unsigned>, not i32"),
            (f"FOrdEqual {UV}, {UV} : bool", "operand 1 of FOrdEqual must be float, not vec2<f32>"),
            (f"MatrixTimesVector null<mat3x2<f32>>, {UV} : vec2<f32>", "must be vec3<f32>"),
            ("glsl.Cross 1.0f32, 1.0f32 : f32", "result of Cross must be vec3<float>"),
            ("glsl.Sqrt f32 : f32", "must be f32, not the type f32"),
            ("CopyObject @main : u32", "must be u32, not an OpFunction"),
        ]:
            self.refuses(message, module(code))
        self.takes(module("IAdd 1u32, 1i32 : i32\nShiftLeftLogical 1u32, 1i32 : u32"))

    def test_composites_and_conversions(self):
        for code, message in [
            (f"CompositeExtract {UV}, 2 : f32", "vec2<f32> has no member 2"),
            (f"CompositeInsert 1u32, {UV}, 0 : vec2<f32>", "must be f32, not u32"),
            (f"CompositeConstruct {UV}, {UV} : vec3<f32>", "has 3 components, but the operands"),
            ("CompositeConstruct 1u32 : array<u32, 2>", "is made of 2 operands, not 1"),
            (f"VectorShuffle {UV}, {UV}, 0, 4 : vec2<f32>", "there is no component 4"),
            (f"Select true, {UV}, {UV} : vec2<f32>", "needs SPIR-V 1.4, but the module is 1.3"),
            (f"Bitcast {UV} : u32", "Bitcast must keep the number of bits"),
            ("UConvert 1i32 : u32", "UConvert must change the width"),
        ]:
            self.refuses(message, module(code))

    def test_pointers(self):
        array = "%a = Variable Function : ptr<Function, array<u32, 2>>\n"
        callee = "func @f(%x: ptr<Function, u32>) {\n}"
        for code, declarations, message in [
            (array + "AccessChain %a, 0u32 : ptr<Function, f32>", "", "be ptr<Function, u32>"),
            (array + "AccessChain %a, 0u32, 0u32 : ptr<Function, u32>", "", "one index too many"),
            (array + "AccessChain %a, 0u32 : ptr<Private, u32>", "", "must be ptr<Private, _>"),
            (LOCAL + "Select true, %p, %p : ptr<Function, u32>", "", "a Select of pointers"),
            (LOCAL + "Load %p, Aligned(3) : u32", "", "a power of two, not 3"),
            ("call @f(1u32)", callee, "argument 1 must be ptr<Function, u32>, not u32"),
            (
                array + "%e = AccessChain %a, 0u32 : ptr<Function, u32>\ncall @f(%e)",
                callee,
                "must be a whole variable or a parameter",
            ),
            (
                "%m = AccessChain @b, 0u32 : ptr<Uniform, u32>\nStore %m, 1u32",
                block("u32 [Offset(0)]", "Uniform"),
                "a uniform block is read-only",
            ),
            ("AccessChain @b, 1u32 : ptr<StorageBuffer, u32>", block("u32 [Offset(0)]"), "member"),
        ]:
            self.refuses(message, module(code, declarations))

    def test_images(self):
        for code, message in [
            ("ImageSampleImplicitLod %t, 0.0f32 : vec4<f32>", "needs 2 components, but is f32"),
            (f"ImageSampleImplicitLod %t, {UV} : vec4<u32>", "is made of f32"),
            (f"ImageSampleImplicitLod %t, {UV}, Lod(0.0f32) : vec4<f32>", "cannot have Lod"),
            (f"ImageSampleExplicitLod %t, {UV}, Lod(0u32) : vec4<f32>", "Lod must be f32"),
            (f"ImageFetch %t, {UV} : vec4<f32>", "must be an OpTypeImage"),
        ]:
            self.refuses(message, module(LOADED + code, SAMPLED, "frag"))
        sample = f"ImageSampleImplicitLod %t, {UV}, Bias(1.0f32) : vec4<f32>"
        self.takes(module(LOADED + sample, SAMPLED, "frag"))

    def test_scopes_and_atomics(self):
        for code, message in [
            ("AtomicIAdd @w, 2u32, 0u32, 1i32 : u32", "operand 4 of AtomicIAdd must be u32"),
            ("AtomicIAdd @w, 9u32, 0u32, 1u32 : u32", "9 is no scope"),
            ("AtomicLoad @w, 2u32, 260u32 : u32", "AtomicLoad cannot release"),
            (LOCAL + "AtomicLoad %p, 2u32, 0u32 : u32", "there are no atomics on Function"),
            ("ControlBarrier 1u32, 2u32, 0u32", "an execution scope is Workgroup"),
            ("MemoryBarrier 2u32, 256u32", "also need Acquire, Release or AcquireRelease"),
        ]:
            self.refuses(message, module(code, SHARED))
        self.takes(module("ControlBarrier 2u32, 2u32, 264u32", SHARED))

    def test_capabilities_extensions_and_versions(self):
        self.refuses("f64 needs the capability Float64", module("FNegate 1.0f64 : f64"))
        elect = module("GroupNonUniformElect 3u32 : bool")
        self.refuses("GroupNonUniformElect needs the capability GroupNonUniform", elect)
        buffer = module("", block("u32 [Offset(0)]"), version="1.0")
        self.refuses("needs SPIR-V 1.3 or the extension SPV_KHR_", buffer)
        self.refuses("vulkan1.1 takes SPIR-V up to 1.3", module(version="1.4"))
        self.refuses("vulkan1.1 has no capability Linkage", module("", "Capability Linkage"))
        self.takes(module("", "Capability Linkage"), env="spv1.3")
        unoptimized = module("", 'Extension "SPV_EXT_optnone"\nfunc @f() control(OptNoneEXT) {\n}')
        self.refuses("needs the capability OptNoneEXT", unoptimized)
        halves = block("f16 [Offset(0)]", before="Capability StorageBuffer16BitAccess")
        load = "%p = AccessChain @b, 0u32 : ptr<StorageBuffer, f16>\n%1 = Load %p : f16\n"
        self.takes(module(load + "FConvert %1 : f32", halves))
        self.refuses("needs the capability Float16", module(load + "FNegate %1 : f16", halves))

    def test_stages_and_modes(self):
        self.refuses('Kill is not for compute shaders, such as "main"', module("Kill"))
        self.refuses("storage class Workgroup of @w", module("Load @w : u32", SHARED, "vert"))
        sample = f"ImageSampleImplicitLod %t, {UV} : vec4<f32>"
        self.refuses("DerivativeGroupQuadsKHR", module(LOADED + sample, SAMPLED))
        for header, message in [
            ('EntryPoint Fragment, @main, "main"', "need the execution mode OriginUpperLeft"),
            ('EntryPoint GLCompute, @main, "main"', "need the execution mode LocalSize"),
            (STAGES["comp"].format("") + "\nExecutionMode @main, DepthLess", "only for fragment"),
            ("", "a module without an entry point"),
        ]:
            self.refuses(message, module("", header, "bare"))
        self.refuses("no recursion", module("call @f()", "func @f() {\ncall @f()\n}"))

    def test_a_fault_of_a_stage_shows_the_calls(self):
        functions = "func @leaf() {\nKill\n}\nfunc @middle() {\ncall @leaf()\n}"
        _, messages = check(module("call @middle()", functions))
        self.assertEqual(
            messages.splitlines()[1:],
            [
                "    Kill",
                "  in 'leaf', called from line 12",
                "  in 'middle', called from line 15",
                "  in 'main'",
            ],
        )

    def test_interfaces_and_built_ins(self):
        wide = variable("a", "Input", "mat2x2<f32>", "[Location(0)]")
        for stage, declarations, listed, message in [
            ("vert", variable("a", "Input", "f32", "[Location(0)]"), "", "does not list it"),
            ("vert", variable("a", "Input", "f32"), "@a", "so it needs a Location"),
            ("frag", variable("a", "Input", "u32", "[Location(0)]"), "@a", "must be Flat"),
            ("vert", wide + variable("b", "Input", "f32", "[Location(1)]"), "@a, @b", "overlaps"),
            ("frag", variable("a", "Input", "f32", "[BuiltIn(FragCoord)]"), "@a", "be vec4<f32>"),
            ("vert", variable("a", "Input", "vec4<f32>", "[BuiltIn(FragCoord)]"), "@a", "vertex"),
            ("frag", variable("a", "Output", "f32", "[BuiltIn(FragDepth)]"), "@a", "DepthReplac"),
            ("frag", variable("a", "Input", "f32", "[BuiltIn(FragDepth)]"), "@a", "be in Output"),
        ]:
            held = re.search(r"ptr<\w+, (.*?)>(?= )", declarations)[1]
            self.refuses(message, module(f"Load @a : {held}", declarations, stage, listed))
        halves = [
            variable(f"v{i}", "Input", "vec2<f32>", f"[Location(0), Component({i})]")
            for i in (0, 2)
        ]
        self.takes(module("", "".join(halves), "vert", "@v0, @v2"))

    def test_decorations_and_variables(self):
        for declarations, message in [
            (variable("a", "Private", "u32", "[Block]"), "Block can only decorate a struct type"),
            (variable("a", "Private", "u32", "[Binding(0)]"), "nothing in Private can have"),
            (variable("a", "Private", "u32", "[Restrict, Aliased]"), "exclude each other"),
            (block("u32 [Offset(0), Offset(4)]"), "Offset is given twice"),
            (block("bool [Offset(0)]"), "a bool has no size"),
            (block("u32 [Offset(0)]").replace(", Binding(0)", ""), "a DescriptorSet and a Binding"),
            (block("u32 [Offset(0)]").replace(" [Block]", ""), "needs the decoration Block"),
            ("@a = Variable Private, 1.0f32 : ptr<Private, u32>", "must be u32, not f32"),
            ("unused vec5<f32>", "a vector has 2, 3 or 4 components, not 5"),
        ]:
            self.refuses(message, module("", declarations))

    def test_block_layouts(self):
        floats = "@A = array<f32, 2> [ArrayStride(4)]"
        for declarations, message in [
            (block("u32"), "member 0 is in StorageBuffer, so it needs an Offset"),
            (block("u32 [Offset(2)]"), "aligns u32 to 4"),
            (block("vec2<f32> [Offset(0)]\nu32 [Offset(4)]"), "within member 0"),
            (block("vec3<f32> [Offset(8)]"), "straddles a multiple of 16"),
            (block("array<f32, 2> [Offset(0)]"), "so it needs an ArrayStride"),
            (block("mat2x2<f32> [Offset(0)]"), "needs a MatrixStride"),
            (
                block("@A [Offset(0)]", "Uniform", floats),
                "std140 layout of Uniform needs a multiple",
            ),
            (floats + "\n" + variable("a", "Workgroup", "@A"), "does not allow in Workgroup"),
        ]:
            self.refuses(message, module("", declarations))
        self.takes(module("", block("@A [Offset(0)]", "Uniform", floats)), "--scalar-block-layout")
        relaxed = module("", block("vec3<f32> [Offset(4)]", "Uniform"), version="1.0")
        self.takes(relaxed)
        self.refuses("aligns vec3<f32> to 16", relaxed, env="vulkan1.0")

    def test_memory_behind_an_address_has_a_layout_in_any_environment(self):
        declarations = """
            Capability PhysicalStorageBufferAddresses
            @S = struct [Block] { u32 [Offset(2)] }
            func @f(%p: ptr<PhysicalStorageBuffer, @S> [Aliased]) {
              AccessChain %p, 0u32 : ptr<PhysicalStorageBuffer, u32>
            }"""
        text = module("", declarations, version="1.5").replace("Logical", "PhysicalStorageBuffer64")
        for env in ("vulkan1.2", "spv1.5"):
            self.refuses("aligns u32 to 4", text, env=env)
            self.takes(text.replace("Offset(2)", "Offset(4)"), env=env)

    def test_cooperative_matrices(self):
        def program(code, more=""):
            return module(code, MATRICES + more, version="1.6").replace("GLSL450", "Vulkan")

        sum_of = "func @add(%a: f32, %b: {0}) -> f32 {{ return %a }}".format
        reduction = "CooperativeMatrixReduceNV @square, Row, @add : @Wide"
        layout = "%l = CreateTensorLayoutNV : @Layout\n"
        for code, more, message in [
            ("FRem @square, @square : @Square", "", "there is no FRem of cooperative matrices"),
            ("FNegate @square : @Wide", "", "do not agree in columns"),
            (reduction, sum_of("u32"), "a parameter that takes an element must be f32, not u32"),
            (reduction.replace("Row", "2x2"), sum_of("f32"), "half the rows and columns"),
            (
                "CooperativeMatrixPerElementOpNV @square, @add : @Square",
                sum_of("f32"),
                "@add must take 3 parameters",
            ),
            (layout + "TensorLayoutSliceNV %l, 0u32, 8u32 : @Layout", "", "takes 4 numbers"),
            (layout + "TensorLayoutSetStrideNV %l, 1u32 : @Layout", "", "takes 2 numbers"),
            ("", "@Huge = TypeTensorLayoutNV 6u32, 0u32", "from 1 to 5 dimensions"),
        ]:
            self.refuses(message, program(code, more), env="vulkan1.3")
        valid = f"{reduction}\n{layout}TensorLayoutSetStrideNV %l, 1u32, 8u32 : @Layout"
        self.takes(program(valid, sum_of("f32")), env="vulkan1.3")

    def test_bfloat16_has_no_arithmetic(self):
        declarations = """
            Capability BFloat16TypeKHR
            Extension "SPV_KHR_bfloat16"
            @B = TypeFloat 16, BFloat16KHR"""
        narrowed = "%b = FConvert 1.0f32 : @B\n"
        self.takes(module(narrowed, declarations))
        self.refuses("FAdd takes only IEEE's", module(narrowed + "FAdd %b, %b : @B", declarations))

    def test_debug_info_stays_within_its_source(self):
        def program(lines):
            declarations = """
                Extension "SPV_KHR_non_semantic_info"
                ExtInstImport "NonSemantic.Shader.DebugInfo.100"
                String "a.comp"
                String "o\\n"
                @text = String "one\\r\\ntw"
                @source = debug.DebugSource "a.comp", @text
                debug.DebugSourceContinued "o\\n"
                """
            return module(f"#debug_line {lines} @source\nFNegate 1.0f32 : f32", declarations)

        self.takes(program("1-2:4"))
        self.refuses("names line 3, but its source has 2", program("1-3"))
        self.refuses("names column 5 of line 2, which ends at 4", program("2:0-5"))
        self.refuses("cannot end before it starts", program("2-1"))

    def test_a_type_that_spirv_val_does_not_look_at_gets_a_warning(self):
        header = 'Capability SubgroupVoteKHR\nExtension "SPV_KHR_subgroup_vote"'
        for status, messages in self.verdicts(module("SubgroupAllKHR 1u32 : bool", header)):
            self.assertEqual(status, 0)
            self.assertIn("warning: operand 1 of SubgroupAllKHR must be bool, not u32", messages)

    def test_an_explicit_sample_with_other_operands_but_no_level_gets_a_warning(self):
        code = f"{LOADED}ImageSampleExplicitLod %t, {UV}, ConstOffset(vec2<i32>(1, 1)) : vec4<f32>"
        for status, messages in self.verdicts(module(code, SAMPLED)):
            self.assertEqual(status, 0)
            self.assertIn("warning: ImageSampleExplicitLod needs Lod or Grad", messages)

    def test_what_only_the_specification_forbids_is_a_warning(self):
        tight = module("", block("mat4x4<f32> [Offset(0), ColMajor, MatrixStride(4)]"))
        for status, messages in self.verdicts(tight, "--scalar-block-layout"):
            self.assertEqual(status, 0)
            self.assertIn("warning: the MatrixStride of mat4x4<f32> is 4, less than", messages)


ASSEMBLY = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%int = OpTypeInt 32 0
%one = OpConstant %int 1
%signature = OpTypeFunction %void
{declarations}
%main = OpFunction %void None %signature
%entry = OpLabel
{code}
OpFunctionEnd
"""


class BinaryTest(unittest.TestCase):
    """What lowering does not keep."""

    def judge(self, declarations="", code="OpReturn"):
        binary = support.assemble(ASSEMBLY.format(declarations=declarations, code=code))
        status, messages = check(binary)
        self.assertEqual(status == 0, support.is_valid(binary), messages)
        return messages

    def test_sections_and_declarations(self):
        self.assertIn("must come before the types", self.judge("OpDecorate %one RelaxedPrecision"))
        self.assertIn("repeats the declaration", self.judge("%again = OpTypeInt 32 0"))
        self.assertIn("must stand in a function", self.judge("%sum = OpIAdd %int %one %one"))
        self.assertEqual(self.judge("%a = OpTypeStruct %int\n%b = OpTypeStruct %int"), "")

    def test_code_that_no_branch_reaches(self):
        dead = "OpReturn\n%dead = OpLabel\n%x = OpFAdd %int %one %one\nOpKill"
        messages = self.judge(code=dead)
        self.assertIn("the result of FAdd must be float", messages)
        self.assertIn("Kill is not for compute shaders", messages)

    def test_a_missing_parameter_is_a_warning_and_is_added(self):
        callee = """
            %takes = OpTypeFunction %void %int
            %f = OpFunction %void None %takes
            %body = OpLabel
            OpReturn
            OpFunctionEnd"""
        call = "%r = OpFunctionCall %void %f {}\nOpReturn".format
        self.assertIn(
            "warning: this function declares 0 of the 1", self.judge(callee, call("%one"))
        )
        self.assertIn("error:", self.judge(callee, call("")))

    def test_a_label_twice_is_a_warning_and_hides_nothing(self):
        switch = "OpSelectionMerge %end None\nOpSwitch %one %end 0 %a 0 %b\n"
        cases = "%a = OpLabel\nOpBranch %end\n%b = OpLabel\n{}\n%end = OpLabel\nOpReturn"
        self.assertIn("label 0 appears twice", self.judge(code=switch + cases.format("OpReturn")))
        self.assertIn("error: Kill", self.judge(code=switch + cases.format("OpKill")))


SWAPPED = module(LOCAL + '#line 7 "a.comp"\nStore 1u32, %p', 'String "a.comp"')


class CommandsTest(unittest.TestCase):
    def test_a_message_has_the_cause_the_line_and_the_source(self):
        self.assertEqual(
            check(SWAPPED)[1].split(": ", 1)[1],
            "error: operand 1 of Store must be ptr<_, _>, not u32\n"
            "    Store 1u32, %p\n"
            "  from a.comp:7\n",
        )

    def test_a_fault_far_into_a_function_is_quoted_as_lower_prints_it(self):
        code = ("FNegate 1.0f32 : f32\n" * 1100 + "FNegate 1u32 : f32\n") * 9
        printed = support.spvt("lower", stdin=module(code)).decode()
        _, messages = check(module(code))
        quoted = re.findall(r"%\d+ = FNegate 1u32.*", messages)
        self.assertEqual((len(quoted), quoted), (9, re.findall(r"%\d+ = FNegate 1u32.*", printed)))

    def test_all_faults_are_reported_up_to_a_cap(self):
        self.assertEqual(check(module("FNegate 1u32 : f32\n" * 3))[1].count("error:"), 3)
        _, messages = check(module("FNegate 1u32 : f32\n" * 60))
        self.assertEqual(messages.count("of FNegate"), 50)
        self.assertIn("10 more faults are not shown", messages)

    def test_an_op_without_a_signature_is_passed_over_and_listed(self):
        header = 'Capability SubgroupShuffleINTEL\nExtension "SPV_INTEL_subgroups"'
        text = module("SubgroupShuffleINTEL 1u32, 0u32 : u32\n" * 2, header)
        self.assertEqual(check(text), (0, ""))
        status, messages = check(text, "--list-unchecked")
        self.assertEqual(status, 0)
        self.assertIn("not checked: SubgroupShuffleINTEL, used 2 times", messages)

    def test_nothing_invalid_is_written(self):
        target = support.temporary_folder(self) / "out.spv"
        for command in ["opt", "lift", "link"]:
            arguments = [command, "--target-env", "vulkan1.1", "-", "-o", target]
            done = support.run_spvt(*arguments, stdin=SWAPPED)
            self.assertEqual((done.returncode, target.exists()), (1, False), command)
            self.assertIn(b"error: operand 1 of Store", done.stderr)
        support.spvt("lift", "--target-env", "vulkan1.1", "-o", target, stdin=module())
        support.validate(target.read_bytes(), "vulkan1.1")

    def test_the_output_counts_and_not_the_input(self):
        dead = module("FNegate 1u32 : f32")
        done = support.run_spvt("opt", "-O", "--target-env", "vulkan1.1", stdin=dead)
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_without_a_target_text_and_legalize_only_warn(self):
        binary = support.spvt("lift", stdin=SWAPPED)
        for command in ["check", "opt", "lift", "link"]:
            done = support.run_spvt(command, "-", stdin=SWAPPED)
            self.assertEqual(done.returncode, 0)
            self.assertEqual(done.stderr.count(b"warning: operand 1 of Store"), 1, command)
            self.assertEqual(support.run_spvt(command, "-", stdin=binary).stderr, b"")
        wrong = module("%x = FNegate 1u32 : u32\nStore @w, %x", SHARED)
        done = support.run_spvt("opt", "--legalize", stdin=support.spvt("lift", stdin=wrong))
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"warning: the result of FNegate", done.stderr)

    def test_verify_each_does_not_blame_a_pass_for_its_input(self):
        done = support.run_spvt("opt", "-O", "--verify-each", stdin=SWAPPED)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_misuse(self):
        for arguments, message in [
            (["check", "--target-env", "vulkan2"], b"takes vulkan1.0|"),
            (["check", "--scalar-block-layout"], b"needs --target-env"),
            (["check", "--list-unchecked"], b"needs --target-env"),
        ]:
            done = support.run_spvt(*arguments, stdin=module())
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
