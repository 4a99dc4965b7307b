"""Every stage of the library, by tests/fuzz/replay.c: on a 512 KB stack, and short of memory."""

import tempfile
import unittest
from pathlib import Path

import support
from bench import shapes
from fuzz import seeds
from generator.program import SHAPES, generate

REPLAY = support.BUILD / "tests" / "fuzz" / "replay"


def replay(modules, *flags):
    """For each module, `taken` or `refused`, and how many allocations it needs."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(index)) for index in range(len(modules))]
        for path, module in zip(paths, modules, strict=True):
            path.write_bytes(module)
        lines = support.output(REPLAY, *flags, *paths, timeout=800).decode().splitlines()
    return [(verdict, int(count)) for verdict, count in map(str.split, lines)]


class Stack(unittest.TestCase):
    def assert_taken(self, module):
        self.assertEqual(replay([module])[0][0], "taken")

    def test_the_deepest_nesting(self):
        for nest in (shapes.nest_of_ifs, shapes.nest_of_switches, shapes.nest_of_loops):
            with self.subTest(nest.__name__):
                self.assert_taken(shapes.assemble(shapes.nests(nest, shapes.MAX_NESTING, 1)))

    def test_the_deepest_nesting_in_the_interpreter(self):
        module = shapes.assemble(shapes.nests(shapes.nest_of_loops, shapes.MAX_NESTING, 1))
        self.assertEqual(replay([module], "--run")[0][0], "taken")

    def test_long_chains_and_wide_things(self):
        for name, shape in shapes.SHAPES.items():
            with self.subTest(name):
                self.assert_taken(shapes.assemble(shape(20_000 if "chain" in name else 1000)))


class Allocations(unittest.TestCase):
    def test_each_can_fail(self):
        """The failure must be reported, and nothing may leak."""
        source = (support.ROOT / "samples" / "collatz.comp").read_text()
        binaries = [support.compile_shader(source, "-gV")]
        binaries += [generate(seed, list(SHAPES), seed == 0, 6).encode() for seed in range(4)]
        text = support.spvt("lower", stdin=binaries[0])
        broken = [binaries[0][:-4], text.replace(b"return", b"retrun")]
        results = replay([*binaries, text, *broken], "--no-memory")
        self.assertEqual([verdict for verdict, _ in results], ["taken"] * 6 + ["refused"] * 2)
        self.assertTrue(all(allocations > 10 for _, allocations in results))

    def test_each_can_fail_in_the_reducer(self):
        text = b"spvt 1\nCapability Shader\nCapability Linkage\nMemoryModel Logical, GLSL450\n"
        text += b"func @f() {\n}\n"
        self.assertEqual(replay([text], "--reduce", "--no-memory")[0][0], "taken")

    def test_each_can_fail_in_the_interpreter(self):
        program = generate(1, list(SHAPES), False, 3).encode()
        self.assertEqual(replay([program], "--run", "--no-memory")[0][0], "taken")


class Fuzzing(unittest.TestCase):
    def test_the_seeds_and_past_findings_break_no_promise(self):
        modules = list(seeds.modules())
        self.assertEqual(len(replay(modules)), len(modules))
        self.assertIn("taken", dict(replay(modules[::4], "--reduce")))
        self.assertIn("taken", dict(replay(modules, "--run")))
