"""The text form: what survives it, how it may be typed, its errors, and stable names."""

import difflib
import os
import random
import re
import struct
import tempfile
import textwrap
import unittest
from pathlib import Path

import rewrite
import support
from generator.program import SHAPES, generate

SHADER = (support.ROOT / "samples" / "collatz.comp").read_text()
FILES = support.ROOT / "tests" / "files" / "text"
HEADER = "spvt 1\nCapability Shader\nMemoryModel Logical, GLSL450\n"
PROGRAMS = [generate(seed, list(SHAPES), True, 30).encode() for seed in range(30)]


def instruction(opcode, *words):
    return struct.pack(f"<{len(words) + 1}I", (len(words) + 1) << 16 | opcode, *words)


def string(text):
    padded = text + b"\0" * (4 - len(text) % 4)
    return struct.unpack(f"<{len(padded) // 4}I", padded)


def module(*instructions):
    header = struct.pack("<5I", 0x07230203, 0x10300, 0, 100_000, 0)
    return header + instruction(17, 1) + instruction(14, 0, 1) + b"".join(instructions)


class RoundTrip(unittest.TestCase):
    def assert_survives(self, source):
        """Returns the text."""
        text = support.spvt("lower", stdin=source)
        self.assertEqual(support.spvt("lower", stdin=text), text)
        stable = support.spvt("lower", "--stable-names", stdin=source)
        for printed in (text, stable):
            self.assertEqual(
                support.spvt("lift", stdin=printed), support.spvt("lift", stdin=source)
            )
        return text.decode()

    def test_programs(self):
        for program in PROGRAMS:
            self.assert_survives(program)

    def test_the_example_in_the_manual(self):
        page = (support.ROOT / "docs" / "text.md").read_text()
        example = textwrap.dedent(page[page.index("    spvt 1") : page.index("\n## ")])
        self.assertEqual(self.assert_survives(example), example)
        support.validate(support.spvt("lift", stdin=example))

    def test_debug_info(self):
        for flag, directive in (("-g", "#line"), ("-gVS", "#debug_line")):
            self.assertIn(directive, self.assert_survives(support.compile_shader(SHADER, flag)))

    def test_every_kind_of_name(self):
        names = [
            b"",
            b"",
            b"x",
            b"x",
            b"x#2",
            b"12",
            b"loop",
            b"a b",
            b'"\\',
            b"\xff\xc3",
            b"\x1b[2J",
        ]
        names += ["größe".encode(), "\u202e".encode(), b"\xc2\x9b", b"n" * 1000]
        text = self.assert_survives(
            module(
                *(instruction(5, 1 + i, *string(name)) for i, name in enumerate(names)),
                *(instruction(30, 1 + i) for i in range(len(names) + 1)),
            )
        )
        self.assertIn('@"größe"', text)
        self.assertTrue(text.replace("\n", "").isprintable())

    def test_every_half_and_random_floats(self):
        rng = random.Random(1)
        edges = [0, 1, 0x7F7FFFFF, 0x7F800000, 0x7FC00000, 0x7FC00001, 0xFFC00000, 0x80000000]
        constants = [(1, bits) for bits in range(1 << 16)]
        constants += [(2, bits) for bits in {*edges, *(rng.getrandbits(32) for _ in range(5000))}]
        constants += [(3, rng.getrandbits(32), rng.getrandbits(32)) for _ in range(5000)]
        self.assert_survives(
            module(
                *(instruction(22, 1 + i, 16 << i) for i in range(3)),
                *(instruction(43, kind, 4 + i, *bits) for i, (kind, *bits) in enumerate(constants)),
            )
        )

    def test_odd_words(self):
        text = self.assert_survives(
            module(
                instruction(21, 1, 16, 1),
                instruction(43, 1, 2, 0xFFFFFFFF),
                instruction(43, 1, 3, 0x0000FFFF),
            )
        )
        for spelling in ("-1i16", "Constant words(0xffff) : i16"):
            self.assertIn(spelling, text)

    def test_shared_types_are_not_spelled_out_again_and_again(self):
        types = [instruction(33, i, i - 1, i - 1) for i in range(2, 200)]
        self.assertLess(len(self.assert_survives(module(instruction(20, 1), *types))), 40_000)

    def test_typing_makes_no_difference(self):
        for path in (FILES / "control.spvt", FILES / "declarations.spvt"):
            text = support.spvt("lower", path)
            typed = {
                "mark": b"\xef\xbb\xbf" + text,
                "crlf": text.replace(b"\n", b"\r\n"),
                "tabs": re.sub(rb"(?m)^ +", b"\t", text).replace(b" = ", b"\t=\t"),
                "comments": b"// first\n" + text.replace(b"\n", b" // \xe9 {\n\n  // more\n"),
                "no last newline": text.rstrip(),
            }
            for name, variant in typed.items():
                with self.subTest(name, file=path.name):
                    self.assertEqual(support.spvt("lower", stdin=variant), text)

    def test_a_long_text_from_a_pipe_is_read_as_from_a_file(self):
        text = support.spvt("lower", FILES / "control.spvt")
        filler = b"// " + b"x" * 997 + b"\n"
        padded = text.replace(b"\n", b"\n" + filler * (20_000 // text.count(b"\n")))
        self.assertEqual(support.spvt("lower", stdin=padded.rstrip()), text)
        done = support.run_spvt("lift", stdin=padded + b"func @f(\n" + filler * 5000 + b" ?")
        self.assertEqual(done.returncode, 1)
        line = padded.count(b"\n") + 5002
        self.assertIn(f"<stdin>:{line}:2: error".encode(), done.stderr)


class Errors(unittest.TestCase):
    def refusal(self, text):
        done = support.run_spvt("check", stdin=text)
        self.assertEqual(done.returncode, 1)
        return done.stderr.decode()

    def test_the_place_and_the_line_are_shown(self):
        self.assertEqual(
            self.refusal(HEADER + "func @f() {\n\t%a = IAdd 1u32, %b : u32\n}\n"),
            "<stdin>:5:18: error: %b is not defined before this use\n"
            "\t%a = IAdd 1u32, %b : u32\n"
            "\t                ^\n",
        )

    def test_other_inputs_are_recognised(self):
        inputs = {
            "spirv-as": support.disassemble(PROGRAMS[0]),
            "glslang": SHADER,
            "dxc": "float4 main() : SV_Target { return 0; }",
            "is empty": "\n// nothing\n",
            "UTF-16": HEADER.encode("utf-16"),
            "--color never": support.spvt("lower", "--color", "always", stdin=HEADER.encode()),
            "found a terminal's colour code": HEADER + "\x1b[32mCapability Int8\x1b[0m\n",
            "must start with": HEADER.removeprefix("spvt 1\n"),
            "use a newer one": "spvt 2\nwho knows",
        }
        for advice, text in inputs.items():
            self.assertIn(advice, self.refusal(text))

    def test_debug_info_that_names_what_a_pass_may_remove(self):
        head = HEADER + 'ExtInstImport "NonSemantic.Shader.DebugInfo.100"\n'
        head += "@v = Variable Private : ptr<Private, u32>\n"
        for body, cause in {
            "#scope @f": "'f', which is a function",
            "#scope @v": "'v', which is a variable",
            "#debug_line 1 @f": "'f', which is a function",
            "debug.DebugValue @f, 1u32, @f": "'f', which is a function",
        }.items():
            self.assert_only_converts(f"{head}func @f() {{\n{body}\nreturn\n}}\n", cause)

    def test_lines_and_decorations_that_name_a_function(self):
        for body, cause in {
            "#line 3 @f\nreturn": "the file of a line must be a string, not 'f'",
            "#line 3 1u32\nreturn": "must be a string",
            "%a = Undef : u32 [UniformId(@f)]": "a decoration cannot refer to 'f'",
            "loop (%i: u32 [UniformId(@f)] = 0) { break }": "a decoration cannot refer to 'f'",
        }.items():
            self.assert_only_converts(f"{HEADER}func @f() {{\n{body}\n}}\n", cause)

    def assert_only_converts(self, text, cause):
        commands = {"lift": 0, "lower": 0, "opt -O": 1, "link": 1, "check --target-env spv1.6": 1}
        for command, status in commands.items():
            done = support.run_spvt(*command.split(), "-", stdin=text)
            self.assertEqual(done.returncode, status, command)
            self.assertIn(cause, done.stderr.decode())

    def test_causes_in_a_function(self):
        causes = {
            "%a = IAdd 1, 2u32 : u32": "needs a type",
            "%a = IAdd 1u32 : u32": "another operand of IAdd",
            "%a = Not 1u32, 2u32 : u32": "takes no more operands",
            "%a = Not 1u32": "the result's type",
            "%a = Not 256u8 : u8": "fits u8",
            "%a = FNegate 1e39f32 : f32": "fits f32",
            "%a = OpNot 1u32 : u32": "without 'Op'",
            "%a = Sine 1u32 : u32": "no instruction in this build's grammar",
            "%a = glsl.Sin 1.0f32 : f32": 'ExtInstImport "GLSL.std.450"',
            "%a = Phi : u32": "no instruction here",
            "%a = Undef : u32\n%a = Undef : u32": "defined twice",
            "%a = Store 1u32, 1u32": "has no result",
            "%a = Undef : u32 [Bindung(0)]": "no Decoration",
            "call @g()": "@g is not declared",
            "break": "needs a loop, switch or scope",
            "loop { break 'a }": "has the label 'a",
            "switch 0u32 { default { fallthrough } }": "no case follows",
            "return\nreturn": "follows the terminator",
            "if true {": "never closed",
            "if 1u32 {}": "not a bool",
            "if true { %a = Undef : u32 }\n%b = Not %a : u32": "not defined on every path",
            "#line 3": "expected a file",
            "\u00a0return": "no-break space",
            "%gr\u00f6\u00dfe = Undef : u32": "goes in quotes",
        }
        for body, cause in causes.items():
            with self.subTest(body):
                self.assertIn(cause, self.refusal(f"{HEADER}func @f() {{\n{body}\n}}\n"))


class Reading(unittest.TestCase):
    def test_colour_adds_nothing_but_escape_sequences(self):
        shader = support.compile_shader(SHADER, "-g")
        coloured = support.spvt("lower", "--color", "always", stdin=shader)
        self.assertIn(b"\x1b[1mLoad\x1b[0m", coloured)
        self.assertEqual(
            re.sub(rb"\x1b\[[\d;]*m", b"", coloured), support.spvt("lower", stdin=shader)
        )

    def test_one_function(self):
        text = HEADER + 'EntryPoint GLCompute, @7, "entry"\nfunc @7() {}\nfunc @"f(u1;"() {}\n'
        for name, printed in (("entry", "@1"), ("@1", "@1"), ("f", '@"f(u1;"')):
            shown = support.spvt("lower", "--function", name, stdin=text).decode()
            self.assertEqual(shown, f"func {printed}() {{\n  return\n}}\n")
        done = support.run_spvt("lower", "--function", "g", stdin=text)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b'the module has @1, @"f(u1;"', done.stderr)

    def test_graphviz_takes_the_graph_and_names_stay_text(self):
        text = (FILES / "control.spvt").read_text().replace("@arms", r'@"\"]; x [\\N&lt;<b>"')
        svg = support.output(
            "dot", "-Tsvg", stdin=support.spvt("lower", "--dot", stdin=text)
        ).decode()
        self.assertIn(r"@&quot;\&quot;]; x [\\N&amp;lt;&lt;b&gt;&quot;", svg)
        for label in ("fallthrough", "continue if", "case 7, default", "unreachable"):
            self.assertIn(f">{label}</text>", svg)


class StableNames(unittest.TestCase):
    @staticmethod
    def lines(binary, *flags):
        return support.spvt("lower", *flags, stdin=binary).decode().splitlines()

    def test_an_insertion_changes_few_lines(self):
        changed = {(): 0, ("--stable-names",): 0}
        for seed, program in enumerate(PROGRAMS):
            assembly = rewrite.Assembly(program)
            pair = (
                assembly.assemble(assembly.lines),
                rewrite.insert_instruction(assembly, random.Random(seed)),
            )
            for flags in changed:
                diff = difflib.unified_diff(*(self.lines(side, *flags) for side in pair), n=0)
                changed[flags] += sum(line.startswith("+ ") for line in diff)
        self.assertLess(changed["--stable-names",], 4 * len(PROGRAMS))
        self.assertGreater(changed[()], 10 * len(PROGRAMS))

    def test_the_recipe_for_git(self):
        page = (support.ROOT / "docs" / "diff.md").read_text()
        recipe = "\n".join(re.findall(r"(?m)^    ((?:echo|git config) .*)$", page))
        environment = {
            **os.environ,
            "PATH": f"{support.SPVT.parent}{os.pathsep}{os.environ['PATH']}",
        }
        with tempfile.TemporaryDirectory() as folder:
            shader = Path(folder, "shader.spv")
            shader.write_bytes(support.compile_shader(SHADER))
            support.output("sh", "-ec", f"git init -q\n{recipe}\ngit add .", cwd=folder)
            shader.write_bytes(support.compile_shader(SHADER.replace("n /= 2;", "n /= 2; n = n;")))
            diff = support.output("git", "diff", "--no-color", cwd=folder, env=environment).decode()
        changes = re.findall(r"(?m)^([-+]) +(?:%\w+ = )?(\w+)", diff)
        self.assertEqual(changes, [("+", "Load"), ("+", "Store")])
