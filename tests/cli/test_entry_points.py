"""--entry and --rename-entry, in opt and in link."""

import re
import unittest

import support

TWO_STAGES = """spvt 1
Capability Shader
Capability SampleRateShading
MemoryModel Logical, GLSL450
EntryPoint Vertex, @vertex, "main", @position, @idle
EntryPoint Fragment, @fragment, "main", @colour, @sample
EntryPoint Fragment, @flat, "ns::flat", @colour
ExecutionMode @fragment, OriginUpperLeft
ExecutionMode @flat, OriginUpperLeft
@position = Variable Output : ptr<Output, vec4<f32>> [BuiltIn(Position)]
@idle = Variable Input : ptr<Input, f32> [Location(0)]
@colour = Variable Output : ptr<Output, f32> [Location(0)]
@sample = Variable Input : ptr<Input, i32> [BuiltIn(SampleId), Flat]
@shared = Variable UniformConstant : ptr<UniformConstant, sampler> [DescriptorSet(0), Binding(0)]
@own = Variable UniformConstant : ptr<UniformConstant, sampler> [DescriptorSet(0), Binding(1)]
@unused = Variable UniformConstant : ptr<UniformConstant, sampler> [DescriptorSet(0), Binding(2)]
func @helper() {
  %1 = Load @shared : sampler
  return
}
func @vertex() {
  FunctionCall @helper
  return
}
func @fragment() {
  FunctionCall @helper
  %1 = Load @own : sampler
  return
}
func @flat() {
  return
}
"""

KERNELS = """OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%set = OpExtInstImport "NonSemantic.ClspvReflection.1"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %a "a"
OpEntryPoint GLCompute %b "b"
OpExecutionMode %a LocalSize 1 1 1
OpExecutionMode %b LocalSize 2 1 1
%a_name = OpString "a"
%b_name = OpString "b"
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%a = OpFunction %void None %fn
%1 = OpLabel
OpReturn
OpFunctionEnd
%b = OpFunction %void None %fn
%2 = OpLabel
OpReturn
OpFunctionEnd
%a_kernel = OpExtInst %void %set Kernel %a %a_name
%b_kernel = OpExtInst %void %set Kernel %b %b_name
%argument = OpExtInst %void %set ArgumentStorageBuffer %a_kernel %zero %zero %zero
"""


def compute(size: int, name: str = "main") -> str:
    return f"""spvt 1
        Capability Shader
        MemoryModel Logical, GLSL450
        EntryPoint GLCompute, @{name}, "{name}"
        ExecutionMode @{name}, LocalSize({size}, 1, 1)
        func @{name}() {{
          return
        }}"""


def valid_text(module: bytes) -> str:
    support.validate(module, "vulkan1.1")
    return support.disassemble(module)


def entry_points(text: str) -> list[str]:
    return [f"{name}@{model}" for model, name in re.findall(r'EntryPoint (\w+) \S+ "(.*)"', text)]


class Opt(unittest.TestCase):
    def opt(self, *flags, module=TWO_STAGES):
        return valid_text(support.spvt("opt", "--emit=spv", "--verify-each", *flags, stdin=module))

    def test_what_only_the_others_need_goes(self):
        for flags, entry_point, names in [
            ("--entry @Vertex", "main@Vertex", "vertex helper position idle shared"),
            ("--entry main@Fragment", "main@Fragment", "fragment helper colour sample shared own"),
            ("--entry ns::flat", "ns::flat@Fragment", "flat colour"),
            ("--entry ns::flat --preserve-bindings", "ns::flat@Fragment", "flat colour shared own"),
        ]:
            text = self.opt(*flags.split())
            self.assertEqual(entry_points(text), [entry_point])
            self.assertEqual(set(re.findall(r"OpName %(\w+)", text)), {"unused", *names.split()})

    def test_renaming(self):
        text = self.opt("--rename-entry", "@Vertex=vs", "--rename-entry", "main=fs")
        self.assertEqual(entry_points(text), ["vs@Vertex", "fs@Fragment", "ns::flat@Fragment"])
        text = self.opt("--rename-entry", "main", "--entry", "ns::flat")
        self.assertEqual(entry_points(text), ["main@Fragment"])

    def test_a_function_of_the_same_name_is_renamed_too(self):
        self.assertIn('OpName %blur "blur"', self.opt("--rename-entry=blur", module=compute(1)))

    def test_reflection_follows(self):
        text = self.opt("--entry=b", "--rename-entry=c", module=support.assemble(KERNELS))
        self.assertEqual((entry_points(text), text.count("OpExtInst ")), (["c@GLCompute"], 1))

    def test_misuse(self):
        for flags, message in [
            ("--entry main", "say which entry point is meant: main@Vertex, main@Fragment"),
            (
                "--entry mian",
                "no entry point 'mian'; the module has main@Vertex, main@Fragment, ns",
            ),
            ("--entry mai@Vertex", "no entry point 'mai@Vertex'"),
            ("--entry a --entry b", "only once"),
            ("--rename-entry new", "say which entry point is meant"),
            ("--rename-entry ns::flat=main", "another entry point of that stage is called 'main'"),
            ("--rename-entry main=", "takes NEW or OLD=NEW"),
            ("--next-entry main", "needs --next-stage"),
        ]:
            done = support.run_spvt("opt", *flags.split(), stdin=TWO_STAGES)
            self.assertEqual((done.returncode, done.stdout), (2, b""), flags)
            self.assertIn(message, done.stderr.decode())


class Link(unittest.TestCase):
    def link(self, flags):
        folder = support.temporary_folder(self)
        for name, text in [("a", compute(1)), ("b", compute(2)), ("c", compute(3, "other"))]:
            (folder / name).write_text(text)
        return support.run_spvt("link", "--emit=spv", "a", "b", "c", *flags.split(), cwd=folder)

    def test_a_clash_is_resolved_before_linking(self):
        for flags, names, sizes in [
            ("--rename-entry b:main=blur", ["main", "blur", "other"], "123"),
            ("--rename-entry a:=one --rename-entry main=two", ["one", "two", "other"], "123"),
            ("--entry b:main", ["main"], "2"),
            ("--entry other --rename-entry main", ["main"], "3"),
        ]:
            text = valid_text(self.link(flags).stdout)
            self.assertEqual(entry_points(text), [f"{name}@GLCompute" for name in names])
            self.assertEqual(re.findall(r"LocalSize (\d)", text), list(sizes))

    def test_misuse(self):
        for flags, message in [
            (
                "--entry main",
                "both 'a' and 'b' have such an entry point; say which, as in 'b:main'",
            ),
            ("--entry none", "no input has the entry point 'none'"),
            ("--entry c:main", "no entry point 'main'; the module has other@GLCompute"),
        ]:
            done = self.link(flags)
            self.assertEqual((done.returncode, done.stdout), (2, b""), flags)
            self.assertIn(message, done.stderr.decode())
