"""The limits of docs/limits.md: at each a module is taken, and past it refused, quickly and in
little memory."""

import os
import resource
import struct
import tempfile
import unittest

import support
from bench import shapes

MEGABYTES = 96
CPU_SECONDS = 20
IS_SANITIZED = b"__asan_init" in support.SPVT.read_bytes()
SMALL = shapes.assemble(shapes.value_chain(1))
MAX_ID_BOUND = 0x3FFFFF


def set_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (MEGABYTES << 20, MEGABYTES << 20))


def run_capped(*arguments, stdin=b""):
    """ASan reserves terabytes of addresses, so there the cap is on each allocation instead."""
    cap = f":max_allocation_size_mb={MEGABYTES}:allocator_may_return_null=1"
    environment = {**os.environ, "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + cap}
    return support.run_spvt(*arguments, stdin=stdin, preexec_fn=set_caps, env=environment)


def with_bound(binary, bound):
    return binary[:12] + struct.pack("<I", bound) + binary[16:]


def with_id(number):
    """A small module that defines this id, in an OpUndef before the first function."""
    words = list(struct.unpack(f"<{len(SMALL) // 4}I", with_bound(SMALL, number + 1)))
    op_type_int, op_function, op_undef = 4 << 16 | 21, 5 << 16 | 54, 3 << 16 | 1
    at = words.index(op_function)
    words[at:at] = [op_undef, words[words.index(op_type_int) + 1], number]
    return struct.pack(f"<{len(words)}I", *words)


def program(body, declarations=""):
    return f"""spvt 1
        Capability Shader
        MemoryModel Logical, GLSL450
        EntryPoint GLCompute, @main, "main"
        ExecutionMode @main, LocalSize(1, 1, 1)
        {declarations}
        func @main() {{
        {body}
        return
        }}"""


def doubling_calls(levels):
    """Each function calls the next twice: inlining all would make 2 ** levels copies."""
    yield from (shapes.MAIN, shapes.LOAD, "%x = OpFunctionCall %int %f0 %x0", shapes.finish("%x"))
    for i in range(levels + 1):
        yield f"%f{i} = OpFunction %int None %unary\n%a{i} = OpFunctionParameter %int"
        yield f"%e{i} = OpLabel"
        step = f"OpFunctionCall %int %f{i + 1}" if i < levels else f"OpIMul %int %a{i}"
        yield f"%b{i} = {step} %a{i}\n%c{i} = {step} %b{i}\nOpReturnValue %c{i}\nOpFunctionEnd"


class Limits(unittest.TestCase):
    def taken(self, *arguments, stdin=b""):
        done = run_capped(*arguments, stdin=stdin)
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        return done.stdout

    def assert_refused(self, message, *arguments, stdin=b""):
        done = run_capped(*arguments, stdin=stdin)
        self.assertEqual((done.returncode, done.stdout), (1, b""), done.stderr.decode())
        self.assertRegex(done.stderr.decode(), message)

    def test_input_size(self):
        with tempfile.NamedTemporaryFile() as file:
            file.write(SMALL)
            file.truncate((1 << 30) + 4)
            self.assert_refused("over the limit of 1073741824 bytes", "opt", file.name)

    def test_an_endless_input_ends_in_a_message(self):
        done = run_capped("lower", "/dev/zero")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"Cannot allocate memory", done.stderr)

    def test_a_claimed_id_bound_costs_nothing(self):
        claiming = with_bound(SMALL, 0xFFFFFFFF)
        self.assertEqual(self.taken("opt", stdin=claiming), self.taken("opt", stdin=SMALL))
        self.taken("check", stdin=claiming)

    def test_ids(self):
        for command in ("opt", "check"):
            self.taken(command, stdin=with_id(MAX_ID_BOUND - 1))
            for number in (MAX_ID_BOUND, 0xFFFFFFFE):
                self.assert_refused("bound of 4194303", command, stdin=with_id(number))

    def test_a_large_number_in_text_costs_nothing(self):
        self.taken("lift", stdin=program("%4000000000 = IAdd 1u32, 1u32 : u32"))

    def test_nesting_in_a_binary(self):
        for nest in (shapes.nest_of_ifs, shapes.nest_of_switches, shapes.nest_of_loops):
            deepest = shapes.assemble(shapes.nests(nest, shapes.MAX_NESTING, 1))
            self.taken("check", stdin=self.taken("opt", stdin=deepest))
            for depth in (shapes.MAX_NESTING + 1, 10_000):
                too_deep = shapes.assemble(shapes.nests(nest, depth, 1))
                for command in ("opt", "check"):
                    with self.subTest(nest.__name__, depth=depth, command=command):
                        self.assert_refused("1,?023", command, stdin=too_deep)

    def test_nesting_in_text(self):
        def nest(depth):
            return program("if true {\n" * depth + "}\n" * depth)

        self.taken("lift", stdin=nest(1023))
        for depth in (1024, 100_000):
            self.assert_refused("1,?023", "lift", stdin=nest(depth))

    def test_nesting_of_types_in_text(self):
        deep = "array<" * 100_000 + "u32" + ", 1>" * 100_000
        self.assert_refused("deep", "lift", stdin=program("", f"@deep = {deep}"))

    def test_locations_are_counted_through_256_levels_of_types(self):
        def overlapping(depth):
            types = "".join(f"@t{i + 1} = struct {{ @t{i} }}\n" for i in range(depth // 2))
            types += "".join(f"@t{i + 1} = array<@t{i}, 1>\n" for i in range(depth // 2, depth))
            return f"""spvt 1
                Capability Shader
                MemoryModel Logical, GLSL450
                EntryPoint Vertex, @main, "main", @a, @b
                @t0 = array<f32, 2>
                {types}
                @a = Variable Output : ptr<Output, @t{depth}> [Location(0)]
                @b = Variable Output : ptr<Output, f32> [Location(1)]
                func @main() {{ }}"""

        check = "check", "--target-env", "vulkan1.1"
        self.assert_refused("overlaps.*Location 1", *check, stdin=overlapping(256))
        self.taken(*check, stdin=overlapping(257))

    def test_the_longest_instruction(self):
        def with_string(words):
            return program("", f'SourceExtension "{"x" * (4 * words - 1)}"')

        support.validate(self.taken("lift", stdin=with_string(65534)))
        for words in (65535, 65536, 200_000):
            self.assert_refused("65,?535", "lift", stdin=with_string(words))

    def test_a_phi_that_would_be_too_long(self):
        exits = "break (1u32) if true\n" * 33_000
        loop = f"%x: u32 = loop {{\n{exits}}} continuing {{\nrepeat\n}}"
        self.assert_refused("65,?535", "lift", stdin=program(loop))

    def test_promotion_stays_bounded(self):
        for shape in (shapes.variables_and_exits, shapes.variables_in_depth):
            self.taken("check", stdin=self.taken("opt", "-O", stdin=shapes.assemble(shape(10_000))))

    def test_promotion_makes_no_phi_that_is_too_long(self):
        exits = "Store %v, 2u32\nbreak if %c\nStore %v, 3u32\nbreak if %c\n" * 16_500
        body = f"""%v = Variable Function : ptr<Function, u32>
            %c = IEqual 1u32, 2u32 : bool
            loop {{\n{exits}}} continuing {{\nrepeat\n}}
            %x = Load %v : u32"""
        self.taken("opt", "-p", "promote", "--emit", "spv", stdin=program(body))

    def test_promotion_measures_each_phi_by_itself(self):
        exits = "Store %v, 2u32\nbreak if %c\n" * 16_500
        join = "if %c { Store %v, 3u32 }\nbreak if %c\n"
        body = f"""%v = Variable Function : ptr<Function, u32>
            %other = Variable Function : ptr<Function, u32>
            %c = IEqual 1u32, 2u32 : bool
            loop {{\n{join}{exits}{join}}}
            %x = Load %v : u32"""
        self.assertNotIn(b"Variable", self.taken("opt", "-p", "promote", stdin=program(body)))

    def test_unrolling_declines_where_many_values_pass_many_exits(self):
        loads = "".join(f"%v{i} = Load @x, Volatile : u32\n" for i in range(3000))
        exits = "".join(f"%c{i} = IEqual %v{i}, 1u32 : bool\nbreak if %c{i}\n" for i in range(3000))
        stores = "".join(f"Store @x, %v{i}, Volatile\n" for i in range(3000))
        test = "%n = IAdd %i, 1u32 : u32\n%e = IEqual %n, 2u32 : bool\nbreak if %e\nrepeat (%n)"
        body = f"loop (%i: u32 = 0) control(Unroll) {{\n{loads}{exits}{test}\n}}\n{stores}"
        text = program(body, "@x = Variable Workgroup : ptr<Workgroup, u32>")
        self.assertIn(b"loop", self.taken("opt", "-O", stdin=text))

    def test_inlining_declines_more_returns_than_fit_in_a_phi(self):
        arms = "if %c { return 1 }\n" * 33_000
        callee = f"func @f(%c: bool) -> u32 {{\n{arms}return 0\n}}"
        text = program("%r = call @f(true) : u32", callee)
        self.taken("opt", "-p", "inline", "--emit", "spv", stdin=text)

    def test_inlining_stays_bounded(self):
        support.validate(self.taken("opt", "-O", stdin=shapes.assemble(doubling_calls(40))))
