"""spvt diff: silent on equal modules, short on small changes, and never blind to one."""

import random
import unittest

import rewrite
import support
from generator.program import SHAPES, generate

SHADER = (support.ROOT / "samples" / "collatz.comp").read_text()
# Without their names, the two structs, the three functions and the variables are twins.
TWINS = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { vec4 v[]; };
struct A { float x; };
struct B { float x; };
float g, h;
float first(float x) { return x * 2 + 1; }
float second(float x) { return x * 2 + 1; }
float third(float x) { return x * 2 + 1; }
void main() {
  A a = A(first(v[0].x)); B b = B(second(v[0].y));
  float p = third(a.x), q = third(b.x);
  g = p * q; h = p * q;
  v[1] = vec4(g + 1, h + 1, p + 1, q + 1) * vec4(g - 2, h - 2, p - 2, q - 2);
}
"""


def modules():
    named = [support.compile_shader(TWINS), support.compile_shader(SHADER, "-gVS")]
    programs = [generate(seed, list(SHAPES), True, 25).encode() for seed in range(16)]
    return named + [support.spvt("opt", "-p", "strip-debug", stdin=named[0])] * 6 + programs


def changed_lines(diff):
    return [line for line in diff.splitlines()[2:] if line.startswith(("+", "-"))]


class Diff(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.modules = [(module, rewrite.Assembly(module)) for module in modules()]

    def setUp(self):
        self.folder = support.temporary_folder(self)

    def diff(self, old, new, *flags):
        """The output, which must be empty exactly when the status is 0."""
        (self.folder / "old").write_bytes(old)
        done = support.run_spvt("diff", *flags, "old", "-", stdin=new, cwd=self.folder)
        self.assertEqual(done.returncode, int(bool(done.stdout)), done.stderr)
        return done.stdout.decode()

    def cases(self, change, rounds=1):
        """Each module with a changed copy, and how that was made."""
        for seed, (module, assembly) in enumerate(self.modules * rounds):
            if changed := change(assembly, random.Random(seed)):
                yield f"{change.__name__}, seed {seed}", module, changed

    def test_ids_and_order_make_no_difference(self):
        for case, module, copy in self.cases(rewrite.equal_copy, 2):
            self.assertNotEqual(module, copy)
            self.assertEqual(self.diff(module, copy), "", case)

    def test_a_round_trip_makes_no_difference(self):
        """It merges empty cases, and has no room for the lines of those or of a loop's header."""
        source = """#version 450
            layout(binding = 0) buffer Data { uint w[]; };
            void main() {
              switch (w[0]) { case 1: w[1] = 2; break;
                case 2: break;
                default: break; }
              do
                w[2]++;
              while (w[2] < 9);
            }"""
        shader = support.compile_shader(source, "-gVS")
        for module in [shader, *(module for module, _ in self.modules)]:
            self.assertEqual(self.diff(module, support.spvt("opt", stdin=module)), "")
        text = support.spvt("lower", stdin=shader)
        self.assertEqual(self.diff(shader, text), "")
        lifted = support.spvt("lower", stdin=support.spvt("lift", stdin=text))
        self.assertIn("case 2, default", self.diff(text, lifted))

    def test_no_change_goes_unseen(self):
        for change in rewrite.CHANGES:
            seen = 0
            for case, module, changed in self.cases(change):
                # A change may fall in a block that is never reached. The generator word is free.
                if len({support.spvt("lift", stdin=side)[12:] for side in (module, changed)}) == 2:
                    self.assertTrue(self.diff(module, changed), case)
                    seen += 1
            self.assertGreater(seen, 10, change.__name__)

    def test_a_changed_opcode_is_one_line(self):
        for case, module, changed in self.cases(rewrite.change_opcode, 2):
            self.assertIn(len(changed_lines(self.diff(module, changed))), (0, 2), case)

    def test_an_inserted_instruction_is_one_line(self):
        for case, module, changed in self.cases(rewrite.insert_instruction, 2):
            signs = [line[0] for line in changed_lines(self.diff(module, changed))]
            self.assertIn(signs, ([], ["+"]), case)

    def test_ignoring_debug_info(self):
        plain = support.compile_shader(SHADER)
        stripped = support.output("spirv-opt", "--strip-debug", "-", "-o", "-", stdin=plain)
        for other in (stripped, *(support.compile_shader(SHADER, flag) for flag in ("-g", "-gVS"))):
            self.assertTrue(self.diff(plain, other))
            self.assertEqual(self.diff(plain, other, "--ignore-debug"), "")
        changed = support.compile_shader(SHADER.replace("3 * n", "5 * n"), "-gVS")
        self.assertEqual(len(changed_lines(self.diff(stripped, changed, "--ignore-debug"))), 2)

    def test_context_and_colour(self):
        pair = [support.compile_shader(SHADER.replace("3 * n", f"{k} * n")) for k in (3, 5)]
        for context in (0, 2):
            self.assertEqual(len(self.diff(*pair, f"-U{context}").splitlines()), 5 + 2 * context)
        self.assertIn("IMul \x1b[7m5u32\x1b[27m, %", self.diff(*pair, "--color", "always"))

    def test_any_trouble_is_status_2(self):
        (self.folder / "good").write_bytes(self.modules[0][0])
        (self.folder / "bad").write_text("nonsense")
        for arguments in (
            "good bad",
            "bad good",
            "good absent",
            "good",
            "- -",
            "--stat --html good good",
        ):
            done = support.run_spvt("diff", *arguments.split(), cwd=self.folder)
            self.assertEqual((done.returncode, done.stdout), (2, b""), arguments)
            self.assertTrue(done.stderr)
