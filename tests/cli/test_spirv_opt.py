"""The flags of spirv-opt on the command line of spvt opt, and in the file of -Oconfig."""

import re
import unittest

import support

SHADER = support.compile_shader(
    """#version 450
    layout(constant_id = 0) const bool TWICE = false;
    layout(constant_id = 1) const uint SCALE = 2u;
    layout(constant_id = 2) const float UNUSED = 0.5;
    layout(binding = 0) buffer B { uint w[]; };
    layout(binding = 1) uniform Idle { uint idle; };
    uint find(uint x) {
      [[unroll]] for (uint i = 0; i < 8; i++) if (w[i] * x > 20) return i;
      return 99;
    }
    void main() { w[0] = find(w[9]) + w[9] * (TWICE ? SCALE * 2 : SCALE); }
    """.replace("\n", "\n#extension GL_EXT_control_flow_attributes : require\n", 1)
)
HELP = support.spvt("opt", "--spirv-opt-help").decode()
TAKEN = set(re.findall(r"^  (-\S+)", HELP, re.M)) - {"--spirv-opt-help"}
SHARED = {"-O", "--target-env", "--scalar-block-layout", "--time-report", "--help"}
DEFAULTS = "--set-spec-const-default-value"


def opt(*flags, module=SHADER, **options):
    return support.spvt("opt", *flags, stdin=module, **options)


def text_after(*flags, module=SHADER):
    return support.disassemble(opt(*flags, module=module))


class FlagTest(unittest.TestCase):
    def assert_misuse(self, flags, message, **options):
        done = support.run_spvt("opt", *flags, stdin=SHADER, **options)
        self.assertEqual((done.returncode, done.stdout), (2, b""), flags)
        self.assertIn(message, done.stderr.decode())


class Table(FlagTest):
    def test_each_flag_of_spirv_opt_is_taken_or_refused_by_name(self):
        theirs = set(re.findall(r"^  (-[-\w]+)", support.output("spirv-opt", "-h").decode(), re.M))
        self.assertGreater(len(theirs), 80)
        for flag in sorted(theirs - TAKEN - SHARED - {"-h"}):
            with self.subTest(flag):
                self.assert_misuse([flag], flag)
        self.assert_misuse(["--loop-fusion=3"], "flag --loop-fusion is not supported")
        self.assert_misuse(["--print-all"], "use --print-after all")

    def test_each_flag_keeps_the_meaning_alone_and_with_all_others(self):
        flags = sorted(TAKEN - {"-Oconfig", DEFAULTS})
        results = {opt(flag) for flag in flags} | {opt(*flags), opt(*reversed(flags))}
        folder = support.temporary_folder(self)
        paths = [folder / f"{index}.spv" for index in range(len(results) + 1)]
        for path, module in zip(paths, [SHADER, *results], strict=True):
            support.validate(module, "vulkan1.1")
            path.write_bytes(module)
        wanted, *words = support.execute_files(paths)
        self.assertEqual(words, [wanted] * len(results))

    def test_the_flags_are_in_the_guide_and_not_in_the_main_help(self):
        guide = (support.ROOT / "docs" / "spirv-opt.md").read_text()
        main_help = support.spvt("opt", "--help").decode()
        for flag in TAKEN:
            self.assertIn(f"`{flag}", guide)
            self.assertNotIn(flag, main_help)

    def test_values(self):
        self.assertEqual(opt("--scalar-replacement=100"), opt("-p", "split-aggregates"))
        self.assert_misuse(["--scalar-replacement=many"], "takes a number, not 'many'")
        self.assert_misuse(["--strip-debug=1"], "--strip-debug takes no value")
        self.assert_misuse(["-Oconfig"], "-Oconfig needs a file")
        self.assert_misuse([DEFAULTS], "needs a value")
        self.assert_misuse([DEFAULTS, "1=5"], "takes pairs ID:VALUE, not '1=5'")
        self.assert_misuse([DEFAULTS, "1:-5"], "takes an integer from 0")

    def test_short_and_shortened_options_mix_with_the_flags(self):
        wanted = opt("-O", "-p", "strip-debug")
        for flags in ("-Opstrip-debug", "--opt --strip-debug -o-", "- -O --pass=strip-debug --"):
            self.assertEqual(opt(*flags.split()), wanted)


class Pipelines(FlagTest):
    PRODUCT = support.assemble("""OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %in Location 0
        OpDecorate %out Location 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %f = OpTypeFloat 32
        %v = OpTypeVector %f 4
        %pi = OpTypePointer Input %v
        %po = OpTypePointer Output %v
        %in = OpVariable %pi Input
        %out = OpVariable %po Output
        %three = OpConstant %f 3
        %main = OpFunction %void None %fn
        %l = OpLabel
        %x = OpLoad %v %in
        %a = OpCompositeExtract %f %x 0
        %b = OpFDiv %f %a %three
        %y = OpCompositeConstruct %v %b %b %b %b
        OpStore %out %y
        OpReturn
        OpFunctionEnd""")

    def test_fast_math_joins_each_pipeline_in_either_order(self):
        for flags, name in [
            ("-O --fast-math", "optimize-fast-math"),
            ("--fast-math -O", "optimize-fast-math"),
            ("--fast-math -Os", "optimize-size-fast-math"),
            ("--fast-math", "fast-math"),
        ]:
            done = support.run_spvt("opt", "--time-report", *flags.split(), stdin=self.PRODUCT)
            self.assertRegex(done.stderr.decode(), rf"\n{name} ")
        self.assertNotIn("OpFDiv", text_after("-O", "--fast-math", module=self.PRODUCT))
        self.assertIn("OpFDiv", text_after("-O", "-Os", module=self.PRODUCT))

    def test_size_leaves_a_loop_that_asks_to_be_unrolled(self):
        self.assertNotIn("OpLoopMerge", text_after("-O"))
        self.assertIn("OpLoopMerge", text_after("-Os"))
        self.assertLess(len(opt("-Os")), len(SHADER))

    def test_size_takes_back_what_would_grow_a_small_module(self):
        text = support.disassemble(self.PRODUCT).replace("OpFDiv", "OpFAdd")
        text = re.sub(r".*OpFAdd.*\n", "", text)
        [lane] = re.findall(r"(%\w+) = OpCompositeExtract", text)
        text = re.sub(r"(Construct \S+) .*", rf"\1 {lane} {lane} {lane} %float_3", text)
        small = support.assemble(text)
        self.assertEqual(
            opt("-Os", module=small), min(opt(module=small), opt("-O", module=small), key=len)
        )
        self.assertLessEqual(len(opt("-Os", module=small)), len(small))


class SpecConstants(FlagTest):
    def test_a_new_default_can_still_be_specialized(self):
        for flags in ([DEFAULTS, " 0:true\t1:5 "], [f"{DEFAULTS}=1:7", f"{DEFAULTS}=0:true 1:0x5"]):
            module = opt(*flags)
            self.assertRegex(support.disassemble(module), r"%SCALE = OpSpecConstant %uint 5")
            self.assertIn("%TWICE = OpSpecConstantTrue", support.disassemble(module))
        self.assertIn("%SCALE = OpConstant %uint 6", text_after("--spec", "1=6", module=module))

    def test_freezing_fixes_all_at_their_defaults(self):
        frozen = opt(DEFAULTS, "0:true 1:5", "--freeze-spec-const")
        self.assertNotIn("Spec", support.disassemble(frozen))
        self.assertEqual(support.execute(frozen), support.execute(opt("--spec=0=1", "--spec=1=5")))

    def test_a_default_that_does_nothing_is_told(self):
        for flags, message in [
            ([DEFAULTS, "7:1"], "has the id 7"),
            (["--freeze-spec-const", DEFAULTS, "1:5"], "does nothing after"),
        ]:
            done = support.run_spvt("opt", *flags, "--freeze-spec-const", stdin=SHADER)
            self.assertEqual((done.returncode, done.stdout), (0, opt("--freeze-spec-const")))
            self.assertRegex(done.stderr.decode(), f"warning: .*{message}")

    def test_in_a_batch_an_id_need_only_be_in_some_module(self):
        folder = support.temporary_folder(self)
        (folder / "with.spv").write_bytes(SHADER)
        (folder / "without.spv").write_bytes(Pipelines.PRODUCT)
        batch = ["--out-dir", "out", "with.spv", "without.spv"]
        self.assert_misuse(
            ["--spec=1=5", "--spec=7=1", *batch], "any module has the id 7", cwd=folder
        )
        self.assertEqual(list(folder.glob("out/*")), [])
        for flags in (["--spec", "1=5"], [DEFAULTS, "1:5"]):
            done = support.run_spvt("opt", *flags, *batch, cwd=folder)
            self.assertEqual(done.returncode, 0)
            self.assertNotIn(b"warning", done.stderr)
            self.assertEqual((folder / "out/with.spv").read_bytes(), opt(*flags))
            self.assertEqual(
                (folder / "out/without.spv").read_bytes(), opt(module=Pipelines.PRODUCT)
            )

    def test_a_repeated_id_is_found_among_many(self):
        many = [f"--spec={i << 16}=1" for i in range(3000)]
        self.assert_misuse([*many, f"--spec={1234 << 16}=2"], f"sets {1234 << 16} twice")


def blocks(storage, offset):
    """A module whose block has a vec3 at this offset, behind a float."""
    binding = "OpDecorate %var DescriptorSet 0\nOpDecorate %var Binding 0"
    is_shared = storage == "Workgroup"
    return support.assemble(
        f"""OpCapability Shader
        {"OpCapability WorkgroupMemoryExplicitLayoutKHR" * is_shared}
        {'OpExtension "SPV_KHR_workgroup_memory_explicit_layout"' * is_shared}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" {"%var" * is_shared}
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %S Block
        OpMemberDecorate %S 0 Offset 0
        OpMemberDecorate %S 1 Offset {offset}
        {binding * (not is_shared)}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %f = OpTypeFloat 32
        %v = OpTypeVector %f 3
        %S = OpTypeStruct %f %v
        %p = OpTypePointer {storage} %S
        %var = OpVariable %p {storage}
        %main = OpFunction %void None %fn
        %l = OpLabel
        OpReturn
        OpFunctionEnd""",
        "vulkan1.2" if is_shared else "vulkan1.0",
    )


class Checks(FlagTest):
    def test_each_layout_flag_allows_what_it_does_in_spirv_opt(self):
        flags = ["--compact-ids", "--skip-validation", "--skip-block-layout"]
        flags += [
            "--relax-block-layout",
            "--scalar-block-layout",
            "--workgroup-scalar-block-layout",
        ]
        for storage, env in [("Uniform", "vulkan1.0"), ("Workgroup", "vulkan1.2")]:
            for offset in (2, 4, 8):
                module = blocks(storage, offset)
                for flag in flags:
                    line = [f"--target-env={env}", flag, "-", "-o", "-"]
                    with self.subTest(storage=storage, offset=offset, flag=flag):
                        self.assertEqual(
                            support.run_spvt("opt", *line, stdin=module).returncode,
                            support.run("spirv-opt", *line, stdin=module).returncode,
                        )

    def test_layout_flags_need_no_environment(self):
        self.assertEqual(opt("--scalar-block-layout", "--relax-block-layout"), opt())

    def test_opengl_and_opencl_stand_for_their_versions(self):
        old = blocks("Uniform", 16)
        self.assertEqual(opt("--target-env=opengl4.5", module=old), opt(module=old))
        self.assertEqual(
            support.run_spvt("opt", "--target-env=opencl2.2", stdin=SHADER).returncode, 1
        )


class Preserving(FlagTest):
    TEXT = """spvt 1
        spirv 1.4
        Capability SampleRateShading
        Capability Shader
        MemoryModel Logical, GLSL450
        EntryPoint Fragment, @main, "main", @input, @sampler, @sample
        ExecutionMode @main, OriginUpperLeft
        @constant = SpecConstant 1 : u32 [SpecId(0)]
        @input = Variable Input : ptr<Input, f32> [Location(0)]
        @sample = Variable Input : ptr<Input, f32> [Location(1), Sample]
        @sampler = Variable UniformConstant : ptr<UniformConstant, sampler> [Binding(0)]
        func @main() {
          %dead = Load @sampler : sampler
          return
        }"""

    def left(self, *flags):
        """The names that are declared, and those that the entry point lists."""
        text = opt(*flags, module=self.TEXT).decode()
        [listed] = re.findall(r'"main"(.*)', text)
        return set(re.findall(r"^@(\w+) =", text, re.M)), set(re.findall(r"@(\w+)", listed))

    def test_each_flag_keeps_its_kind_through_the_pass_that_removes_all(self):
        for flag, kept in [
            ("--compact-ids", set()),
            ("--preserve-bindings", {"sampler"}),
            ("--preserve-interface", {"input", "sampler"}),
            ("--preserve-spec-constants", {"constant"}),
        ]:
            declared, _ = self.left("-O", "-p", "strip-unused-interface", flag)
            self.assertEqual(declared, kept | {"sample"}, flag)

    def test_legalizing_keeps_preserved_bindings(self):
        self.assertNotIn("sampler", self.left("--legalize-hlsl")[0])
        self.assertIn("sampler", self.left("--legalize-hlsl", "--preserve-bindings")[0])
        self.assertIn("sampler", self.left("--legalize-hlsl", "--preserve-interface")[1])

    def test_unused_variables_leave_the_list_but_stay_declared(self):
        flags = ["-O", "--remove-unused-interface-variables"]
        everything = {"input", "sampler", "sample"}
        self.assertEqual(self.left(*flags), (everything | {"constant"}, {"sample"}))
        self.assertEqual(self.left(*flags, "--preserve-interface")[1], everything)


class ConfigFile(FlagTest):
    FLAGS = ("-Os", DEFAULTS, "0:true 1:5", "--freeze-spec-const", "-p", "strip-debug")
    CLEAN = f'# For release.\n-Os\n\n{DEFAULTS} "0:true 1:5"\n--freeze-spec-const -p\nstrip-debug\n'

    def flag_for(self, data):
        path = support.temporary_folder(self) / "flags.cfg"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return f"-Oconfig={path}"

    def test_a_file_as_people_save_it_stands_for_its_flags(self):
        for text in [
            self.CLEAN,
            self.CLEAN.rstrip(),
            "\ufeff" + self.CLEAN.replace("\n", "\r\n"),
            self.CLEAN.replace("\n", "\r"),
            self.CLEAN.replace("\n", " \t\n  ").replace('"', "'"),
            self.CLEAN.replace("-Os\n", "-Os # it's small\n").replace("const -p", "const \\\n-p"),
        ]:
            with self.subTest(text):
                self.assertEqual(opt(self.flag_for(text)), opt(*self.FLAGS))

    def test_the_flags_run_where_the_file_is_named(self):
        flag = self.flag_for("--freeze-spec-const")
        self.assertEqual(opt("-O", flag), opt("-O", "--freeze-spec-const"))
        self.assertEqual(opt(flag, "-O"), opt("--freeze-spec-const", "-O"))
        self.assertNotEqual(opt(flag, "-O"), opt("-O", flag))
        self.assertEqual(opt(self.flag_for("")), opt())

    def test_a_fault_is_told_with_its_line(self):
        for text, message in [
            ("-O\r\n\r\n--loop-fusion 3", "flags.cfg:3: spirv-opt's flag --loop-fusion is not"),
            ("# one\n-O --nonsense", "flags.cfg:2: unknown option '--nonsense'"),
            ("strip-debug", "flags.cfg:1: 'strip-debug' is no flag"),
            ("-O\n-p", "flags.cfg:2: --passes needs a value"),
            ('-p "fold\n"', "flags.cfg:1: a quote is not closed"),
            ("-Oconfig=other", "cannot stand in a file of flags"),
            ("-O".encode("utf-16"), "save it as UTF-8"),
        ]:
            self.assert_misuse([self.flag_for(text)], message)
        self.assert_misuse(["-Oconfig=missing.cfg"], "cannot read 'missing.cfg'")
