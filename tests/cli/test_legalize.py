"""opt --legalize: on HLSL from glslang, on random programs with pointers, and what it refuses."""

import random
import re
import unittest
from pathlib import Path

import support
from generator.interpreter import interpret

SHADERS = sorted(Path(__file__).with_name("hlsl").iterdir())


def compile_hlsl(source, *flags, stage="comp", target_env="vulkan1.1"):
    hlsl = ["-D", "-Od", "-e", "main", "--auto-map-bindings", "--auto-map-locations", *flags]
    return support.compile_shader(source, *hlsl, stage=stage, target_env=target_env)


def legalize(module, *flags):
    result = support.spvt("opt", "--legalize", "--verify-each", "--emit=spv", *flags, stdin=module)
    support.validate(result, "vulkan1.3")
    return result


class Hlsl(unittest.TestCase):
    def check_all(self, *flags, target_env):
        self.assertGreaterEqual(len(SHADERS), 10)
        for path in SHADERS:
            with self.subTest(path.name):
                source, stage = path.read_text(), path.suffix[1:]
                module = compile_hlsl(source, *flags, stage=stage, target_env=target_env)
                self.assertRaises(support.ToolError, support.validate, module, "vulkan1.3")
                legalize(module)
                legalize(module, "-O")

    def test_spirv_1_0(self):
        self.check_all(target_env="vulkan1.0")

    def test_spirv_1_6_with_lines(self):
        self.check_all("-g", target_env="vulkan1.3")

    def test_debug_info(self):
        self.check_all("-gV", target_env="vulkan1.2")

    def test_a_buffer_parameter_reaches_its_buffer(self):
        source = """[[vk::binding(0)]] RWStructuredBuffer<uint> words;
        void scale(RWStructuredBuffer<uint> data, uint i) { data[i] = data[i] * 3 + 1; }
        [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { scale(words, id.x); }"""
        result = legalize(compile_hlsl(source))
        self.assertEqual(support.execute(result), [i * 3 + 1 for i in range(64)])

    def test_a_sample_with_derivatives_stays_out_of_branches(self):
        source = Path(__file__).with_name("hlsl").joinpath("returned-struct.frag").read_text()
        text = support.spvt("lower", stdin=legalize(compile_hlsl(source, stage="frag"))).decode()
        samples = [line for line in text.splitlines() if "ImageSampleImplicitLod" in line]
        self.assertEqual([line[:3] for line in samples], ["  %", "  %"])

    def test_an_index_into_a_copy_of_a_bound_array_is_one_sample(self):
        source = Path(__file__).with_name("hlsl").joinpath("array-parameter.frag").read_text()
        text = support.disassemble(legalize(compile_hlsl(source, stage="frag")))
        self.assertEqual(text.count("OpImageSample"), 1)

    def test_debug_info_changes_no_code(self):
        for path in SHADERS:
            with self.subTest(path.name):
                module = compile_hlsl(path.read_text(), "-gV", stage=path.suffix[1:])
                bare = support.spvt("opt", "-p", "strip-debug", stdin=module)
                early, late = (legalize(m, "-p", "strip-debug") for m in (bare, module))
                self.assertEqual(code_size(early), code_size(late))


def code_size(module):
    return support.disassemble(module).partition("OpFunction ")[2].count("\n")


PRELUDE = """spvt 1
spirv 1.4
Capability Shader
MemoryModel Logical, GLSL450
EntryPoint GLCompute, @main, "main"
ExecutionMode @main, LocalSize(1, 1, 1)
@list = distinct array<u32> [ArrayStride(4)]
@Block = struct [Block] { @list [Offset(0)] }
@buffer = Variable StorageBuffer : ptr<StorageBuffer, @Block> [DescriptorSet(0), Binding(0)]
@ids = Variable Input : ptr<Input, vec3<u32>> [BuiltIn(GlobalInvocationId)]
@shared = Variable Private : ptr<Private, P>
func @pick(%c: bool, %p: P, %q: P) -> P {
  if %c { return %p }
  return %q
}
func @mix(%p: P, %x: u32) {
  %old = Load %p : u32
  %scaled = IMul %old, 31u32 : u32
  %new = IAdd %scaled, %x : u32
  Store %p, %new
}
func @redirect(%slot: ptr<Function, P>, %p: P) {
  Store %slot, %p
}
func @main() {
  %a = Variable Function, 1u32 : P
  %b = Variable Function, 2u32 : P
  %array = Variable Function, array<u32, 4>(3, 4, 5, 6) : ptr<Function, array<u32, 4>>
  %r0 = Variable Function : ptr<Function, P>
  %r1 = Variable Function : ptr<Function, P>
  %table = Variable Function : ptr<Function, array<P, 2>>
  %both = CompositeConstruct %a, %b : array<P, 2>
  Store %table, %both
  Store %r0, %a
  Store %r1, %b
  Store @shared, %a
  %ids = Load @ids : vec3<u32>
  %id = CompositeExtract %ids, 0 : u32
"""


class PointerProgram:
    """Moves pointers through variables, arrays, selects, calls, branches and loops."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []

    def op(self, text, result_type):
        self.lines.append(f"%v{len(self.lines)} = {text} : {result_type}")
        return f"%v{len(self.lines) - 1}"

    def below(self, bound):
        value = self.op(f"Load {self.random.choice(['%a', '%b'])}", "u32")
        mixed = self.op(f"IAdd {value}, %id", "u32")
        shifted = self.op(f"ShiftRightLogical {mixed}, {self.random.randrange(4)}u32", "u32")
        return self.op(f"UMod {shifted}, {bound}u32", "u32")

    def condition(self):
        return self.op(f"IEqual {self.below(2)}, 0u32", "bool")

    def slot(self):
        def element():
            return self.op(f"AccessChain %table, {self.below(2)}", "ptr<Function, P>")

        def either():
            return self.op(f"Select {self.condition()}, %r0, %r1", "ptr<Function, P>")

        return self.random.choice([lambda: "%r0", lambda: "%r1"] * 2 + [element, either])()

    def pointer(self, depth=0):
        def two():
            return f"{self.condition()}, {self.pointer(depth + 1)}, {self.pointer(depth + 1)}"

        choices = [
            lambda: self.random.choice(["%a", "%b"]),
            lambda: self.op(f"AccessChain %array, {self.below(4)}", "P"),
            lambda: self.op(f"Load {self.slot()}", "P"),
            lambda: self.op(f"Load {self.slot()}", "P"),
            lambda: self.op("Load @shared", "P"),
            lambda: self.op(f"Select {two()}", "P"),
            lambda: self.op(f"call @pick({two()})", "P"),
        ]
        return self.random.choice(choices[:5] if depth else choices)()

    def loop(self, depth):
        counter = f"%i{len(self.lines)}"
        self.lines.append(f"loop ({counter}: u32 = 0) {{")
        done = self.op(f"UGreaterThan {counter}, {self.below(3)}", "bool")
        self.lines.append(f"break if {done}")
        self.block(depth + 1, "} continuing {")
        self.lines.append(f"repeat ({self.op(f'IAdd {counter}, 1u32', 'u32')})\n}}")

    def statement(self, depth):
        kind = self.random.randrange(5 if depth == 2 else 8)
        if kind == 0:
            target = self.random.choice([self.slot, self.slot, lambda: "@shared"])()
            self.lines.append(f"Store {target}, {self.pointer()}")
        elif kind == 1:
            self.lines.append(f"call @redirect({self.slot()}, {self.pointer()})")
        elif kind < 5:
            value = self.op(f"Load {self.pointer()}", "u32")
            self.lines.append(f"call @mix({self.pointer()}, {value})")
        elif kind == 5:
            self.lines.append(f"if {self.condition()} {{")
            self.block(depth + 1, "} else {")
            self.block(depth + 1, "}")
        elif kind == 6:
            self.lines.append(f"switch {self.below(3)} {{\ncase 0 {{")
            self.block(depth + 1, "fallthrough\n}\ncase 1 {")
            self.block(depth + 1, "}\ncase default { yield }\n}")
        else:
            self.loop(depth)

    def block(self, depth, end):
        for _ in range(self.random.randint(1, 2) if depth else 5):
            self.statement(depth)
        self.lines.append(end)

    def text(self):
        self.block(0, "")
        elements = [self.op(f"AccessChain %array, {i}u32", "P") for i in range(4)]
        for pointer in ["%b", *elements]:
            self.lines.append(f"call @mix(%a, {self.op(f'Load {pointer}', 'u32')})")
        word = self.op("AccessChain @buffer, 0u32, %id", "ptr<StorageBuffer, u32>")
        self.lines.append(f"Store {word}, {self.op('Load %a', 'u32')}\n}}\n")
        return re.sub(r"\bP\b", "ptr<Function, u32>", PRELUDE + "\n".join(self.lines))


class RandomPointers(unittest.TestCase):
    def test_a_long_chain_of_selects_stays_small(self):
        program = PointerProgram(0)
        older, newer = "%a", "%b"
        for _ in range(60):  # As many paths as the 60th Fibonacci number, but two sources.
            older, newer = newer, program.op(f"Select {program.condition()}, {older}, {newer}", "P")
        program.lines.append(f"call @mix({newer}, 7u32)")
        text = program.text()
        self.assertEqual(
            interpret(legalize(text), 16), interpret(support.spvt("lift", stdin=text), 16)
        )

    def test_programs_compute_what_they_did(self):
        for seed in range(40):
            with self.subTest(seed=seed):
                text = PointerProgram(seed).text()
                wanted = interpret(support.spvt("lift", stdin=text), 16)
                self.assertIsInstance(wanted, list)
                self.assertEqual(interpret(legalize(text), 16), wanted)
