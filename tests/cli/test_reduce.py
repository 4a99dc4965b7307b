"""spvt reduce: what is left of a module, and how the user's command is run."""

import os
import re
import shlex
import signal
import subprocess
import unittest

import support

SHADER = support.compile_shader(
    """#version 450
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer Data { uint before; float x; uint after; uint words[]; };
    shared uint total;
    float length_of(vec2 v, int unused) { return sqrt(v.x * v.x + v.y * v.y); }
    void main() {
      for (uint i = 0; i < before; i++) {
        if (words[i] == 7) continue;
        switch (words[i]) {
          case 1: total += 3;
          case 2: if (i > 4) x = length_of(vec2(x, i), 2); break;
          case 3: return;
          default: atomicAdd(after, total);
        }
      }
      barrier();
    }""",
    "-g",
)
SMALLEST = """\
Capability Shader
ExtInstImport "GLSL.std.450"
MemoryModel Logical, GLSL450
EntryPoint GLCompute, @1, "main"
ExecutionMode @1, LocalSize(4, 1, 1)

func @1() {
  return
}

func @2() {
  %1 = glsl.Sqrt 0.0f32 : f32
  return
}
"""
VALUES = """spvt 1
Capability Shader
MemoryModel Logical, GLSL450
EntryPoint GLCompute, @main, "main"
EntryPoint GLCompute, @other, "other"
ExecutionMode @main, LocalSize(1, 1, 1)
ExecutionMode @other, LocalSize(2, 1, 1)
@words = array<u32> [ArrayStride(4)]
@Data = struct [Block] { u32 [Offset(0)]\n@words [Offset(4)] }
@Three = struct { f32\nvec2<u32>\nmat2x2<f32> }
@data = Variable StorageBuffer : ptr<StorageBuffer, @Data> [DescriptorSet(0), Binding(0)]
@own = Variable Private : ptr<Private, u32>
func @other() { }
func @main() {
  %length = ArrayLength @data, 1 : u32
  %pair = CompositeConstruct %length, %length : vec2<u32>
  %three = CompositeConstruct 1f32, %pair, null<mat2x2<f32>> : @Three
  %changed = CompositeInsert %pair, %three, 1 : @Three
  %member = CompositeExtract %changed, 1 : vec2<u32>
  %quotient = UDiv %pair, %member : vec2<u32>
  %count = BitCount %length : u32
  %more = IEqual %count, 1u32 : bool
  %last: u32 = loop (%i: u32 = %count, %j: u32 = 0) control(DontUnroll) {
    %reversed = BitReverse %i : u32
    Store @own, %j
    repeat (%i, %i) if %more else (%j)
  }
  Store @own, %last
}
"""


class ReduceTest(unittest.TestCase):
    def setUp(self):
        self.folder = support.temporary_folder(self)
        self.output = self.folder / "small"
        self.scratch = self.folder / "it's $(here)"  # a shell must never read this name
        self.scratch.mkdir()
        self.options = {"cwd": self.folder, "env": {**os.environ, "TMPDIR": str(self.scratch)}}

    def script(self, body):
        (self.folder / "test.sh").write_text(body + "\n")
        return "sh test.sh"

    def reduce(self, test, *flags, module=SHADER):
        done = support.run_spvt("reduce", "--test", test, *flags, stdin=module, **self.options)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return done

    def keeping(self, *words, module=SHADER):
        """What is left of the text for a test that needs these words."""
        test = self.script(" && ".join(f'grep -q {shlex.quote(word)} "$1"' for word in words))
        done = self.reduce(test, "--emit", "text", module=module)
        self.assertEqual(done.returncode, 0, done.stderr)
        support.validate(support.spvt("lift", stdin=done.stdout), "vulkan1.1")
        return done.stdout.decode()

    def test_only_what_the_test_needs_is_left(self):
        self.assertTrue((text := self.keeping("Sqrt")).endswith("\n\n" + SMALLEST), text)

    def test_control_flow_shrinks_around_what_stays(self):
        text = self.keeping("loop", "switch", "AtomicIAdd")
        self.assertNotRegex(text, "if |case |call |Barrier|Load|Store|Workgroup|ExtInst")
        self.assertEqual(text.count("Offset"), 1, text)  # of the four members

    def test_a_call_loses_its_parameters_and_its_result(self):
        self.assertRegex(self.keeping("call ", "Sqrt"), r"\n  call @\d\(\)\n")

    def test_the_members_that_stay_get_new_indices(self):
        words = "ArrayLength", "Construct.*@", "CompositeInsert", "CompositeExtract"
        text = self.keeping(*words, module=VALUES)
        self.assertNotRegex(text, "f32|Offset.0")
        self.assertEqual(len(re.findall(r"(?:Length|Insert|Extract) .*, 0 :", text)), 3, text)

    def test_a_divisor_becomes_one_and_the_entry_points_shrink(self):
        text = self.keeping("UDiv", module=VALUES)
        self.assertRegex(text, r"UDiv null<vec2<u32>>, vec2<u32>\(1, 1\)")
        self.assertEqual((text.count("EntryPoint"), text.count("ExecutionMode")), (1, 1), text)
        self.assertNotIn("Variable", text)

    def test_a_loop_loses_its_inputs_and_its_control(self):
        text = self.keeping("loop", "BitCount", "BitReverse %", module=VALUES)
        self.assertRegex(text, r"(?s)(%\d) = BitCount 0u32.* loop \{.*BitReverse \1 ")

    def test_a_name_stays_if_the_test_needs_it(self):
        text = self.keeping("@total")
        self.assertIn("@total = Variable Workgroup", text)
        self.assertNotRegex(text, "@main|Data|Source")

    def test_a_needless_extension_and_the_name_of_an_import_go(self):
        header = 'Extension "SPV_KHR_non_semantic_info"\n@set = ExtInstImport "GLSL.std.450"\n'
        module = VALUES.replace("MemoryModel", header + "MemoryModel")
        module = module.replace("BitReverse", "glsl.FindILsb")
        self.assertNotRegex(self.keeping("@own", "FindILsb", module=module), "Extension|@set")

    def test_a_composite_is_replaced_by_zero_and_not_by_undef(self):
        for whole in ("@Three", "array<@Three, 2>"):
            lines = f"%from = call @make() : {whole}\n%copy = CopyObject %from : {whole}\n%count ="
            module = (
                VALUES.replace("%count =", lines) + f"func @make() -> {whole} {{ unreachable }}"
            )
            self.assertIn("CopyObject null<", self.keeping("CopyObject.*@", module=module))

    def test_a_logical_pointer_has_no_stand_in(self):
        module = VALUES.replace(
            "  Store @own, %last",
            "%at = AccessChain @data, 0u32 : ptr<StorageBuffer, u32>\nStore %at, 77u32",
        )
        test = self.script('grep -E "(null|undef)<ptr" "$1" >>seen; grep -q "Store.*77u32" "$1"')
        self.assertIn(b"AccessChain", self.reduce(test, "--emit", "text", module=module).stdout)
        self.assertEqual((self.folder / "seen").read_text(), "")

    def test_a_run_of_nodes_goes_in_few_tests(self):
        stores = "".join(f"Store @own, {n}u32\n" for n in range(1000))
        module = VALUES.replace("  Store @own, %last", stores)
        done = self.reduce("grep -q 'Store.*500u32'", "--emit", "text", module=module)
        self.assertEqual(done.stdout.count(b"Store"), 1)
        self.assertLess(int(re.search(rb"in (\d+) tests\n$", done.stderr)[1]), 200)

    def test_every_candidate_is_valid_and_the_last_good_one_is_written(self):
        test = self.script(
            'spirv-val --target-env vulkan1.1 "$1" >>faults 2>&1\n'
            'spirv-dis "$1" | grep -E "OpSwitch|Sqrt|OpAtomic" | wc -l | grep -q 3 && cp "$1" last'
        )
        done = self.reduce(test, "-o", self.output)
        self.assertEqual((self.folder / "faults").read_text(), "")
        self.assertEqual(self.output.read_bytes(), (self.folder / "last").read_bytes())
        size = self.output.stat().st_size
        self.assertLess(size, len(SHADER) / 4)
        self.assertRegex(done.stderr.decode(), r"\d+ bytes after \d+ tests \(regions\)")
        self.assertRegex(done.stderr.decode(), rf"reduced from \d+ to {size} bytes in \d+ tests\n$")

    def test_an_invalid_module_is_reduced_unless_an_environment_is_given(self):
        text = support.spvt("lower", stdin=SHADER).replace(b"FMul", b"IMul")
        done = self.reduce("grep -q IMul", "--quiet", module=text)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertNotIn(b"loop", done.stdout)
        done = self.reduce("grep -q IMul", "--target-env", "vulkan1.1", module=text)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertIn(b"the result of IMul must be", done.stderr)

    def test_the_test_must_hold_for_the_input(self):
        done = self.reduce(self.script("echo not this one; exit 3"), "-o", self.output)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, rb"(?s)exited with 3.*not this one.*does not hold for the in")
        self.assertFalse(self.output.exists())
        self.assertEqual(support.run_spvt("reduce", stdin=SHADER).returncode, 2)

    def test_an_empty_module_is_tested_too(self):
        done = self.reduce("true", "--quiet", module="spvt 1\n")
        self.assertEqual((done.returncode, done.stdout), (0, b"spvt 1\nspirv 1.3\n"))

    def test_a_test_that_hangs_is_ended_and_counts_as_failed(self):
        test = self.script(
            'grep -q Sqrt "$1" && exit 0\n[ -e hung ] && exit 1\ntouch hung; exec sleep 100'
        )
        done = self.reduce(test, "--timeout", "2", "--emit", "text")
        self.assertIn(b"Sqrt", done.stdout)
        self.assertIn(b"of them passed the time limit of 2 s", done.stderr)

    def test_an_interrupt_keeps_the_best_so_far(self):
        os.mkfifo(self.folder / "waiting")
        test = self.script('grep -q loop "$1" && exec cp "$1" last\necho >waiting; exec sleep 100')
        (self.folder / "in.spv").write_bytes(SHADER)
        command = [support.SPVT, "reduce", "in.spv", "--emit", "text", "--test", test]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, **self.options) as process:
            (self.folder / "waiting").read_text()
            process.terminate()
            written, messages = process.communicate(timeout=60)
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(written, (self.folder / "last").read_bytes())
        self.assertIn(b"interrupted: from", messages)
        self.assertEqual(list(self.scratch.iterdir()), [])
