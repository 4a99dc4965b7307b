"""What -O gains on the code that glslang emits, and that seeded programs of those kinds stay right.

PROGRAMS=2000 in the environment runs more of them.
"""

import os
import random
import struct
import unittest

import support

HEAD = """#version 450
struct Pair { uint a[4]; uint b; };
layout(binding = 0) buffer Data { uint w[32]; Pair pairs[4]; uint table[8]; };
"""
WORDS = 32 + 4 * 5 + 8
PROGRAMS = int(os.environ.get("PROGRAMS", "25"))


def optimized(source, *flags, **options):
    result = support.spvt(
        "opt", "--verify-each", *(flags or ["-O"]), stdin=support.compile_shader(source, **options)
    )
    support.validate(result)
    return result


def code_after(source, *flags, **options):
    return support.disassemble(optimized(HEAD + source, *flags, **options)).partition(
        "OpFunction "
    )[2]


class Program:
    """Random GLSL with no undefined behaviour, full of ranges, copies and parameters."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.counters = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self):
        return f"{self.pick(0, 1, 2, 3, 4, 7, 8, 9, 255, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)}u"

    def value(self, names, depth=2):
        if not depth:
            return self.pick(*names, *names, self.number(), f"w[{self.random.randrange(32)}]")
        a, b, k = self.value(names, depth - 1), self.value(names, 0), self.number()
        return self.pick(
            a,
            f"({a} {self.pick('+', '-', '*', '&', '|', '^')} {b})",
            f"({a} {self.pick('%', '/', '>>', '<<')} {self.pick(1, 3, 8, 31)}u)",
            f"{self.pick('min', 'max')}({a}, {k})",
            f"uint({self.pick('min', 'max')}(int({a}), int({k})))",
            f"uint(clamp(int({a}), {self.pick(-2, 0, 1)}, {self.pick(1, 3, 9)}))",
            f"({self.condition(names)} ? {a} : {b})",
            f"copy[{a} & 7u]",
            f"pair.a[{a} & 3u]",
        )

    def condition(self, names):
        a, b = self.pick(*names), self.pick(self.number(), self.number(), *names)
        relation = self.pick("<", "<=", ">", ">=", "==", "!=")
        return self.pick(f"{a} {relation} {b}", f"int({a}) {relation} int({b})")

    def loop(self, names, depth):
        self.counters += 1
        i, kind = f"i{self.counters}", self.pick("int", "uint")
        up = f"{kind} {i} = {kind}({self.pick(-2, 0, 0, 1)}); {i} {self.pick('<', '<=')} {kind}"
        head = self.pick(
            f"{up}({self.pick('3', '8', '20', 'w[1] & 7u')}); {i} += {kind}({self.pick(1, 1, 3)})",
            f"int {i} = {self.pick(3, 9)}; {i} >= {self.pick(-1, 0)}; {i}--",
        )
        return f"for ({head}) {{ {self.block([*names, f'uint({i})'], depth, True)} }}"

    def call(self, names):
        name, qualifiers = self.pick(*self.functions)
        arguments = (
            self.pick("x", "y") if q else self.pick("2u", self.value(names, 0)) for q in qualifiers
        )
        return f"{self.pick('x = ', 'y += ', '')}{name}({', '.join(arguments)});"

    def statement(self, names, depth, in_loop):
        choices = [
            lambda: f"{self.pick('x', 'y')} = {self.value(names)};",
            lambda: f"w[{self.value(names, 1)} & 31u] += {self.value(names)};",
            lambda: f"{self.pick('table', 'table', 'copy')}[{self.value(names, 0)} & 7u] = x;",
            lambda: self.pick("copy = table;", "pair = pairs[y & 3u];", "pairs[1].a[x & 3u] = y;"),
        ]
        choices += choices[:2]
        if self.functions:
            choices += [lambda: self.call(names)] * 2
        if in_loop:
            choices.append(
                lambda: f"if ({self.condition(names)}) {self.pick('break', 'continue')};"
            )
        if depth:
            choices.append(lambda: self.loop(names, depth - 1))
            choices.append(
                lambda: (
                    f"if ({self.condition(names)}) {{ {self.block(names, depth - 1, in_loop)} }}"
                )
            )
        return self.pick(*choices)()

    def block(self, names, depth, in_loop=False):
        return " ".join(self.statement(names, depth, in_loop) for _ in range(self.pick(1, 2, 4)))

    def body(self, names, depth):
        start = "uint x = w[2] & 15u, y = 1u; uint copy[8] = table; Pair pair = pairs[w[3] & 3u];"
        return f"{start} {self.block([*names, 'x', 'y'], depth)} {self.block(['x', 'y'], depth)}"

    def source(self):
        text = HEAD
        for name in ("f", "g")[: self.pick(0, 1, 2)]:
            qualifiers = [self.pick("", "", "inout ") for _ in range(self.pick(1, 2, 3))]
            names = [f"p{i}" for i in range(len(qualifiers))]
            parameters = ", ".join(f"{q}uint {p}" for q, p in zip(qualifiers, names, strict=True))
            body = f"{self.body(names, 1)} {self.pick(*names)} += y;"
            text += f"uint {name}({parameters}) {{ {body} return {self.value(['x', *names])}; }}\n"
            self.functions.append((name, qualifiers))
        return (
            text + f"void main() {{ {self.body([], 2)} {self.block(['x'], 2)} w[0] += x + y; }}\n"
        )


class Optimize(unittest.TestCase):
    def words_from(self, binary, words):
        buffer = support.temporary_folder(self) / "buffer"
        buffer.write_bytes(struct.pack(f"<{WORDS}I", *words))
        support.spvt("run", "--bind", f"0.0={buffer}", "--save", f"0.0={buffer}", stdin=binary)
        return buffer.read_bytes()

    def test_seeded_programs_compute_the_same(self):
        for seed in range(PROGRAMS):
            program = Program(seed)
            source = program.source()
            with self.subTest(source):
                binary = support.compile_shader(
                    source, target_env=program.pick("vulkan1.1", "vulkan1.2")
                )
                result = support.spvt("opt", "--verify-each", "-O", stdin=binary)
                support.validate(result)
                for limit in (10, 1 << 32):
                    words = [program.random.randrange(limit) for _ in range(WORDS)]
                    self.assertEqual(self.words_from(result, words), self.words_from(binary, words))

    def test_an_element_is_read_where_it_is(self):
        source = (
            "void main() { Pair p = pairs[w[0]]; uint t[8] = table; w[1] = p.a[w[2]] + t[w[3]]; }"
        )
        for target_env in ("vulkan1.1", "vulkan1.2"):
            self.assertNotIn("OpVariable", code_after(source, target_env=target_env))

    def test_a_copy_stays_if_the_original_changes(self):
        source = "void main() { uint t[8] = table; table[w[0]] = 1; w[1] = t[w[2]]; }"
        self.assertIn("OpVariable", code_after(source))

    def test_a_check_that_the_loop_implies_goes(self):
        source = """void main() {
            for (int i = 0; i < int(w[0] & 7u); i++) if (uint(i) < 8u) table[min(uint(i), 7u)] += 1;
            else w[1] = 99; }"""
        self.assertNotRegex(code_after(source), "UMin|ULessThan|uint_99")

    def test_a_value_that_a_loop_keeps_is_constant(self):
        source = """void main() { uint x = 5;
            for (uint i = 0; i < w[0]; i++) { if (x != 5) x = w[2]; w[i & 31] = x; } w[1] = x; }"""
        self.assertRegex(code_after(source), r"(?s)(OpStore \S+ %uint_5\b.*){2}")

    def test_parameters_go_by_value_and_unused_ones_not_at_all(self):
        steps = "x = x * w[1] + (x >> 3); " * 30
        source = f"""void stir(inout uint x, uint unused, uint same) {{ {steps} x += same; }}
            void main() {{
                uint a = w[2], b = w[3]; stir(a, w[4], 7); stir(b, w[5], 7); w[0] = a + b; }}"""
        code = code_after(source)
        self.assertNotIn("OpVariable", code)
        self.assertEqual(code.count("OpFunctionParameter %uint"), 1)
        self.assertEqual(code.count("OpFunctionCall %uint"), 2)

    def test_an_unused_call_goes_unless_it_has_an_effect(self):
        steps = "x = x * w[1] + (x >> 3); " * 30
        calls = "void main() { f(w[2]); f(w[3]); w[4] = f(w[5]); w[6] = f(w[7]); }"
        for effect, left in (("", 2), ("w[0] = x;", 4)):
            code = code_after(f"uint f(uint x) {{ {steps} {effect} return x; }} {calls}")
            self.assertEqual(code.count("OpFunctionCall"), left)

    def test_a_callee_that_shrinks_under_its_arguments_is_inlined(self):
        steps = "x = x * w[1] + (x >> 3); " * 30
        source = f"""uint f(uint x, uint mode) {{ if (mode == 0) {{ {steps} }} return x + mode; }}
            void main() {{ w[0] = f(w[2], 1) + f(w[3], 2) + f(w[4], 3); }}"""
        self.assertNotRegex(code_after(source), "OpFunctionCall|OpIMul")

    def test_size_comes_before_a_request_to_unroll(self):
        source = """#version 450
            #extension GL_EXT_control_flow_attributes : require
            layout(binding = 0) buffer Data { uint w[]; };
            void main() { [[unroll]] for (uint i = 0; i < 40; i++) w[i] += w[i + 1] * 3; }"""
        self.assertNotIn("OpLoopMerge", support.disassemble(optimized(source)))
        self.assertIn("OpLoopMerge", support.disassemble(optimized(source, "-p", "optimize-size")))
