"""Results that could depend on the C library or on the stack are the same as on Linux."""

import random
import struct

import support
from bench import shapes
from compare_builds import float_program
from windows import wine

HEAD = ["spvt 1", "Capability Shader", "Capability Float64"]
HEAD += ['ExtInstImport "GLSL.std.450"', "MemoryModel Logical, GLSL450"]


def storing(type_name, values):
    lines = [f"%v{i} = {v} : {type_name}\nStore %p, %v{i}" for i, v in enumerate(values)]
    return [f"func @{type_name}(%p: ptr<Private, {type_name}>) {{", *lines, "}"]


class Results(wine.FolderTest):
    def assert_same(self, *arguments, stdin):
        wanted = support.spvt(*arguments, stdin=stdin)
        self.assertTrue(wine.spvt(*arguments, stdin=stdin) == wanted, arguments)
        return wanted

    def test_printing_and_parsing_of_numbers(self):
        rng = random.Random(0)
        lines = list(HEAD)
        for width, least, most in [(16, -9, -6), (32, -55, 28), (64, -333, 298)]:
            values = [f"f{width}({rng.getrandbits(width):#x})" for _ in range(2000)]
            for _ in range(2000):
                digits = f"{rng.getrandbits(30)}.{rng.getrandbits(rng.choice([1, 40, 200]))}"
                values.append(f"f{width}({digits}e{rng.randint(least, most)})")
            lines += storing(f"f{width}", [f"CopyObject {value}" for value in values])
        lines += storing("u64", [f"CopyObject {rng.getrandbits(64)}u64" for _ in range(100)])
        self.assert_same("lift", stdin=self.assert_same("lower", stdin="\n".join(lines)))

    def test_folding(self):
        self.assert_same("opt", "-p", "fold", stdin=float_program())
        program = [*HEAD, *storing("f64", ["glsl.RoundEven 0.49999999999999994f64"])]
        self.assertIn(b"%p, 0.0", self.assert_same("opt", "-p", "fold", stdin="\n".join(program)))

    def test_fused_sums_in_the_interpreter(self):
        rng = random.Random(0)
        lines = [*HEAD, "func @f() {"]
        for i in range(500):
            code, name = rng.choice([("f", "f32"), ("d", "f64")])
            a, b = struct.unpack(code * 2, struct.pack(code * 2, rng.random(), rng.random()))
            lines.append(f"%v{i} = glsl.Fma {a!r}{name}, {b!r}{name}, {-a * b!r}{name} : {name}")
        self.assert_same("run", "--call", "f", "--trace", stdin="\n".join([*lines, "}"]))

    def test_the_deepest_nesting_on_every_thread(self):
        for nest in (shapes.nest_of_ifs, shapes.nest_of_switches, shapes.nest_of_loops):
            module = shapes.assemble(shapes.nests(nest, shapes.MAX_NESTING, 1))
            self.make({f"in/{nest.__name__}.spv": module})
        arguments = ["opt", "-O", "--emit", "text", "-j", 3, "in", "--out-dir"]
        support.spvt(*arguments, "linux", cwd=self.folder)
        self.messages(*arguments, "windows")
        self.assertTrue(self.contents("windows") == self.contents("linux"))
