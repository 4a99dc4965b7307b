"""The passes of samples/loop_passes, which use the public API alone."""

import unittest

import support
from generator.interpreter import interpret
from generator.program import SHAPES, generate

LOOP_PASSES = support.BUILD / "samples" / "loop_passes" / "loop_passes"
HEAD = """spvt 1
Capability Shader
MemoryModel Logical, GLSL450
@kept = Variable Private : ptr<Private, u32>
@out = Variable Output : ptr<Output, u32>
"""
NESTED = """func @f(%n: u32, %x: f32) {
  loop (%i: u32 = 0) {
    loop (%k: u32 = 0) {
      %sure_quotient = UDiv 100u32, %n : u32
      %unwritten = Load @kept : u32
      %written = Load @out : u32
      %slope = DPdx %x : f32
      %more = ULessThan %k, %n : bool
      break unless %more
      %square = IMul %n, %n : u32
      %row = IMul %i, %square : u32
      %guarded_quotient = UDiv 200u32, %n : u32
      Store @out, %row
    } continuing {
      %next_k = IAdd %k, 1u32 : u32
      repeat (%next_k)
    }
    %done = IEqual %i, %n : bool
    break if %done
  } continuing {
    %next_i = IAdd %i, 1u32 : u32
    repeat (%next_i)
  }
}
"""
WEIGHTED = """func @f(%n: u32, %c: bool) -> u32 {
  loop (%i: u32 [RelaxedPrecision] = %n) control(DontUnroll) {
    %twice = IAdd %i, %i : u32 [NoUnsignedWrap]
    %large = UGreaterThan %twice, 99u32 : bool
    break if %large weights(1, 9)
    if %c weights(3, 4) { Store @out, %i }
  } continuing {
    repeat (%twice)
  }
  return %twice
}
"""


def run(module, *passes):
    return support.output(LOOP_PASSES, *passes, stdin=module)


class LoopPassesTest(unittest.TestCase):
    def test_each_op_leaves_the_loops_that_it_may(self):
        depths = {}
        for line in run(HEAD + NESTED, "hoist").decode().splitlines():
            if line.lstrip().startswith("%"):
                depths[line.split()[0]] = line.index("%") // 2 - 1
        expected = {"%sure_quotient": 0, "%unwritten": 0, "%square": 0, "%row": 1}
        expected |= {"%written": 2, "%slope": 2, "%guarded_quotient": 2}
        self.assertEqual({name: depths[name] for name in expected}, expected)

    def test_peeling_keeps_decorations_and_weights(self):
        text = run(HEAD + WEIGHTED, "peel").decode()
        before, loop = text.split("loop (")
        for part in ("[NoUnsignedWrap]", "weights(1, 9)", "weights(3, 4)"):
            self.assertEqual((before.count(part), loop.count(part)), (1, 1), text)
        self.assertRegex(loop, r"^%i\S*: u32 \[RelaxedPrecision\] = %twice\) control\(DontUnroll\)")

    def test_random_programs_compute_the_same(self):
        folder = support.temporary_folder(self)
        changed = {"hoist": 0, "peel": 0}
        for seed in range(40):
            source = generate(seed, list(SHAPES), True, 20).encode()
            expected, plain = interpret(source), run(source, "promote")
            for name in changed:
                output = run(source, "promote", name)
                changed[name] += output != plain
                self.assertEqual(interpret(output), expected, f"{name}, seed {seed}")
                (folder / f"{name}-{seed}.spv").write_bytes(output)
        support.output("spirv-val", "--target-env", "vulkan1.3", folder)
        self.assertGreater(min(changed.values()), 10, changed)
