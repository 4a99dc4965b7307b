"""spvt run: launches, buffers, calls, traces, and where it stops."""

import struct
import unittest

import support

HEAD = 'spvt 1\nCapability Shader\nExtInstImport "GLSL.std.450"\nMemoryModel Logical, GLSL450\n'
KERNEL = """spvt 1
Capability Kernel
Capability Addresses
Capability Int64
Capability Int8
Capability GenericPointer
ExtInstImport "OpenCL.std"
MemoryModel Physical64, OpenCL
"""
SUM = """func @sum(%n: u32) -> u32 {
  %total: u32 = loop (%i: u32 = 0, %acc: u32 = 0) {
    %more = ULessThan %i, %n : bool
    break (%acc) unless %more
    %next = IAdd %acc, %i : u32
  } continuing {
    %step = IAdd %i, 1u32 : u32
    repeat (%step, %next)
  }
  return %total
}
"""


def shader(body, declarations="", size="local_size_x = 1", flags=()):
    source = f"""#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout({size}) in;
layout(binding = 0) buffer Data {{ uint w[]; }};
{declarations}
void main() {{
  uint i = gl_GlobalInvocationID.x;
  {body}
}}
"""
    return support.compile_shader(source, *flags, target_env="vulkan1.2")


class RunCase(unittest.TestCase):
    def setUp(self):
        self.folder = support.temporary_folder(self)

    def file(self, name, words):
        (self.folder / name).write_bytes(struct.pack(f"<{len(words)}I", *words))
        return name

    def words(self, name):
        data = (self.folder / name).read_bytes()
        return list(struct.unpack(f"<{len(data) // 4}I", data))

    def printed(self, module, *flags):
        return support.spvt("run", *flags, stdin=module, cwd=self.folder).decode()

    def computed(self, module, words, *flags):
        self.printed(module, "--bind", "0.0=" + self.file("in", words), "--save", "0.0=out", *flags)
        return self.words("out")

    def assert_stops(self, status, message, module, *flags):
        done = support.run_spvt("run", *flags, stdin=module, cwd=self.folder)
        self.assertRegex(done.stderr.decode(), message)
        self.assertEqual(done.returncode, status)


class Launches(RunCase):
    def test_built_ins_in_three_dimensions(self):
        body = """uvec3 id = gl_GlobalInvocationID, size = gl_NumWorkGroups * gl_WorkGroupSize;
        w[(id.z * size.y + id.y) * size.x + id.x] =
            gl_LocalInvocationIndex + 10 * gl_WorkGroupID.x + 100 * gl_WorkGroupID.y +
            1000 * gl_WorkGroupID.z;"""
        module = shader(body, size="local_size_x = 2, local_size_y = 3")
        expected = [
            x % 2 + y % 3 * 2 + x // 2 * 10 + y // 3 * 100 + z * 1000
            for z in range(4)
            for y in range(6)
            for x in range(6)
        ]
        self.assertEqual(self.computed(module, [0] * 144, "--groups", "3,2,4"), expected)

    def test_barriers_order_workgroup_memory_in_every_form(self):
        body = """uint l = gl_LocalInvocationID.x;
        part[l] = w[i];
        for (uint half_ = 32; half_ > 0; half_ /= 2) {
          barrier();
          if (l >= half_) continue;
          part[l] += part[l + half_];
        }
        if (l == 0) atomicAdd(w[128], part[0]);"""
        module = shader(body, "shared uint part[64];", "local_size_x = 64")
        for passes in ([], ["-O"], ["-O", "-p", "close"], ["-O", "-p", "single-exit"]):
            with self.subTest(passes):
                text = support.spvt("opt", *passes, "--emit", "text", stdin=module)
                words = self.computed(text, [*range(128), 0], "--groups", "2")
                self.assertEqual(words[128], sum(range(128)))

    def test_subgroups_have_the_chosen_size(self):
        module = shader("w[i] = subgroupAdd(1) + 1000 * gl_SubgroupID;", size="local_size_x = 40")
        self.assertEqual(self.computed(module, [0] * 40), [32] * 32 + [1008] * 8)
        words = self.computed(module, [0] * 40, "--subgroup-size", "16")
        self.assertEqual(words, [16] * 16 + [1016] * 16 + [2008] * 8)

    def test_invocations_that_leave_a_loop_together_see_only_each_other(self):
        body = """for (uint k = 0;; k++) if (k == i % 3) { w[i] = subgroupAdd(1); break; }
        w[i] += 100 * subgroupAdd(1);"""
        words = self.computed(shader(body, size="local_size_x = 8"), [0] * 8)
        self.assertEqual(words, [803, 803, 802] * 2 + [803, 803])

    def test_an_invocation_can_wait_for_a_later_one(self):
        body = "if (i == 0) { while (atomicOr(w[1], 0) == 0); w[0] = 7; } else atomicAdd(w[1], 1);"
        self.assertEqual(self.computed(shader(body, size="local_size_x = 2"), [0, 0]), [7, 1])

    def test_push_and_specialization_constants(self):
        declarations = """layout(push_constant) uniform P { uint a; uint b; };
        layout(constant_id = 1) const uint n = 2;
        shared uint table[n * 2];"""
        module = shader("w[i] = a * table.length() + b;", declarations, "local_size_x_id = 0")
        push = ["--push", self.file("push", [10, 1])]
        self.assertEqual(self.computed(module, [0] * 3, *push), [41, 0, 0])
        words = self.computed(module, [0] * 3, *push, "--spec", "0=2", "--spec", "1=3")
        self.assertEqual(words, [61, 61, 0])

    def test_buffer_addresses(self):
        declarations = """layout(buffer_reference) buffer Link;
        layout(buffer_reference) buffer Link { Link next; uint value; };
        layout(push_constant) uniform P { Link first; };"""
        module = shader("first.next.value += first.value; w[0] = first.next.value;", declarations)
        flags = ["--push", self.file("push", [0x1000, 0]), "--save", "@0x100000000=saved"]
        flags += ["--bind", "@4096=" + self.file("a", [16, 1, 5])]
        flags += ["--bind", "@0x100000000=" + self.file("b", [0, 0, 0, 0, 0, 0, 30])]
        self.assertEqual(self.computed(module, [0], *flags), [35])
        self.assertEqual(self.words("saved")[6], 35)

    def test_arrays_of_buffers_and_their_lengths(self):
        declarations = "layout(set = 1, binding = 2) buffer More { uint n; uvec2 v[]; } more[2];"
        module = shader("w[0] = more[w[0]].v.length(); w[1] = w.length();", declarations)
        flags = ["--bind", "1.2[1]=" + self.file("more", [0] * 9)]
        self.assertEqual(self.computed(module, [1, 0, 9], *flags), [3, 3, 9])

    def test_a_file_that_is_bound_twice_is_copied_and_an_alias_is_not(self):
        module = shader(
            "w[0] = 5; w[1] = o[0]; o[2] = 6;", "layout(binding = 1) buffer O { uint o[]; };"
        )
        self.assertEqual(self.computed(module, [1, 2, 3], "--bind", "0.1=in"), [5, 1, 3])
        self.assertEqual(self.computed(module, [1, 2, 3], "--alias", "0.1=0.0"), [5, 5, 6])

    def test_a_kernel_takes_buffers_values_and_workgroup_memory(self):
        module = f"""{KERNEL}EntryPoint Kernel, @scale, "scale", @id
        EntryPoint Kernel, @idle, "idle"
        @id = Variable Input : ptr<Input, vec3<u64>> [BuiltIn(GlobalInvocationId)]
        func @idle() {{ }}
        func @scale(%x: ptr<CrossWorkgroup, u32>, %by: u32, %room: ptr<Workgroup, u32>) {{
          %ids = Load @id : vec3<u64>
          %i = CompositeExtract %ids, 0 : u64
          %p = PtrAccessChain %x, %i : ptr<CrossWorkgroup, u32>
          %old = Load %p : u32
          Store %room, %old
          %kept = Load %room : u32
          %new = IMul %kept, %by : u32
          Store %p, %new
        }}"""
        flags = ["--groups", "2", "--local-size", "2", "--arg", "3", "--arg", "4"]
        words = self.computed(module, [1, 2, 3, 4, 5], "--entry", "scale", *flags)
        self.assertEqual(words, [3, 6, 9, 12, 5])
        self.assert_stops(2, "name one of the entry points", module)
        self.assert_stops(2, "no entry point is called 'other'", module, "--entry", "other")
        self.assert_stops(2, "nothing is bound to 0.0", module, "--entry", "scale")

    def test_printf_stays_text(self):
        module = shader(r'debugPrintfEXT("%u \x1b[2J %.1f %v2u", i, 1.5, uvec2(3, 4));')
        self.assertEqual(self.printed(module), "0 \\x1b[2J 1.5 3, 4\n")


class Calls(RunCase):
    def test_arguments_and_results(self):
        module = f"""{HEAD}@S = struct {{
          vec2<f32>
          i32
          bool
        }}
        func @pass(%s: @S, %p: ptr<Function, i32>) -> @S {{
          %n = CompositeExtract %s, 1 : i32
          Store %p, %n
          return %s
        }}"""
        printed = self.printed(
            module, "--call", "pass", "--arg", "(0.5, inf), -3, true", "--arg", 1
        )
        self.assertEqual(printed, "((0.5, inf), -3, true)\nargument 1: -3\n")

    def test_the_names_of_a_function(self):
        overloads = (
            "uint f(uint x) { return x + 1; } uint f(int x) { return 2; } uint g() { return 7; }"
        )
        module = shader("w[0] = f(i) + f(1) + g();", overloads)
        self.assertEqual(self.printed(module, "--call", "g"), "7\n")
        printed = self.printed(module, "--call", "f(u1;", "--arg", "4")
        self.assertEqual(printed, "5\nargument 0: 4\n")
        self.assert_stops(2, "several functions are called 'f'", module, "--call", "f")
        self.assert_stops(2, "no function 'h'; the module has @main", module, "--call", "h")
        unnamed = HEAD + 'func @1() -> u32 [LinkageAttributes("one", Export)] { return 1 }'
        for name in ("@1", "one"):
            self.assertEqual(self.printed(unnamed, "--call", name), "1\n")

    def test_wrong_arguments(self):
        call = [HEAD + SUM, "--call", "sum"]
        self.assert_stops(2, "parameter 0 has no argument", *call)
        self.assert_stops(2, "takes a value like 0, not '1.5'", *call, "--arg", "1.5")
        self.assert_stops(2, "no parameter is left", *call, "--arg", "1", "--arg", "2")

    def test_a_trace(self):
        expected = """%n -> 1
%i -> 0
%acc -> 0
%more = ULessThan %i, %n : bool -> true
%next = IAdd %acc, %i : u32 -> 0
%step = IAdd %i, 1u32 : u32 -> 1
%i -> 1
%acc -> 0
%more = ULessThan %i, %n : bool -> false
%total -> 0
0
"""
        self.assertEqual(self.printed(HEAD + SUM, "--call", "sum", "--arg", 1, "--trace"), expected)

    def test_a_trace_names_the_invocation_and_what_pointers_point_into(self):
        module = shader("w[i] = 2 * i;", size="local_size_x = 2")
        bound = "0.0=" + self.file("in", [0] * 4)
        trace = self.printed(module, "--groups", "2", "--bind", bound, "--trace")
        self.assertIn("u32> -> @gl_GlobalInvocationID + 0\n", trace)
        self.assertIn("u32> -> binding 0.0 + 12\n", trace)
        self.assertRegex(trace, r"(?m)^1,0,0/1: %\d+ = IMul .* -> 6$")

    def test_naive_pointer_code(self):
        module = f"""{KERNEL}@1 = array<u32, 2>(0x04030201, 0x08070605)
        func @f() -> vec2<u32> {{
          %words = Variable Function, @1 : ptr<Function, array<u32, 2>>
          %any = PtrCastToGeneric %words : ptr<Generic, array<u32, 2>>
          %bytes = Bitcast %any : ptr<Generic, u8>
          %third = PtrAccessChain %bytes, 2u64 : ptr<Generic, u8>
          Store %third, 0xffu8
          %across = Bitcast %third : ptr<Generic, u32>
          %a = Load %across : u32
          %address = ConvertPtrToU %words : u64
          %moved = IAdd %address, 4u64 : u64
          %second = ConvertUToPtr %moved : ptr<Function, u32>
          %b = Load %second : u32
          %both = CompositeConstruct %a, %b : vec2<u32>
          return %both
        }}"""
        self.assertEqual(self.printed(module, "--call", "f"), f"({0x060504FF}, {0x08070605})\n")


class Stops(RunCase):
    def test_each_kind_of_undefined_behaviour(self):
        variable = "%v = Variable Function : ptr<Function, u32>\n%x = Load %v : u32\n"
        branch = "%c = IEqual %x, 1u32 : bool\nif %c { return }"
        cases = {
            "division by zero": "%q = UDiv 1u32, %zero : u32",
            "a signed division overflows": "%q = SDiv -2147483648i32, -1i32 : i32",
            "division by an uninitialised value": variable + "%q = UMod 1u32, %x : u32",
            "a branch on an uninitialised value": variable + branch,
            "a branch on poison": "%x = ShiftLeftLogical 1u32, 32u32 : u32\n" + branch,
            "integer type that cannot hold it": "%n = ConvertFToU -1.0f32 : u32",
            "marked unreachable": "unreachable",
            "lane 2 of a vector of 2": "%x = VectorExtractDynamic null<vec2<u32>>, 2u32 : u32",
            "an index into .* is out of range": """
                %v = Variable Function : ptr<Function, array<vec2<u32>, 2>>
                %two = IAdd %zero, 2u32 : u32
                %p = AccessChain %v, 0u32, %two : ptr<Function, u32>
                Store %p, 1u32""",
            "after its function has returned": """
                %p = call @escape() : ptr<Function, u32>
                Store %p, 1u32""",
        }
        escape = """func @escape() -> ptr<Function, u32> {
          %v = Variable Function : ptr<Function, u32>
          return %v
        }"""
        for message, body in cases.items():
            with self.subTest(message):
                module = f"{HEAD}func @f(%zero: u32) {{\n{body}\n}}\n{escape}"
                message = "undefined behaviour: .*" + message
                self.assert_stops(1, message, module, "--call", "f", "--arg", "0")

    def test_undefined_bits_that_are_masked_off_do_no_harm(self):
        module = f"""{HEAD}func @f() -> vec2<u32> {{
          %high = ShiftLeftLogical undef<u32>, 8u32 : u32
          %mixed = BitwiseOr %high, 5u32 : u32
          %low = BitwiseAnd %mixed, 255u32 : u32
          %both = CompositeConstruct %low, %mixed : vec2<u32>
          return %both
        }}"""
        self.assertEqual(self.printed(module, "--call", "f"), "(5, undef)\n")

    def test_the_place_the_calls_and_the_invocation(self):
        module = shader("w[i] = get(i + 1);", "uint get(uint k) { return w[k]; }", flags=["-g"])
        message = (
            r"(?s)4 bytes at offset 12 of binding 0\.0, which has 12 \(invocation 0 of workgroup "
            r"2,0,0\).*shader\.comp:7.*in 'get\(u1;', called from shader\.comp:10.*in 'main'"
        )
        flags = ["--bind", "0.0=" + self.file("in", [1, 2, 3]), "--save", "0.0=out"]
        self.assert_stops(1, message, module, "--groups", "3", *flags)
        self.assertFalse((self.folder / "out").exists())

    def test_a_barrier_that_not_all_reach(self):
        for body in ("if (i < 3) barrier();", "if (i < 3) barrier(); else barrier();"):
            module = shader(body, size="local_size_x = 4")
            self.assert_stops(1, "a barrier that not all invocations reach: invocation 3", module)

    def test_workgroup_memory_starts_undefined_in_each_workgroup(self):
        module = shader("if (i == 0) s = 1; if (s == 1) return;", "shared uint s;")
        self.assert_stops(1, "uninitialised.*workgroup 1,0,0", module, "--groups", "2")

    def test_the_step_limit_is_for_each_workgroup(self):
        module = shader("for (uint k = 0; k != 10; k += i == 99 ? 4 : 1);")
        self.printed(module, "--groups", "99", "--max-steps", "500")
        message = "step limit of 500 is reached.*workgroup 99,0,0"
        self.assert_stops(1, message, module, "--groups", "100", "--max-steps", "500")

    def test_an_undefined_result_is_saved_as_zero_with_a_warning(self):
        flags = ["--bind", "0.0=" + self.file("in", [9, 9]), "--save", "0.0=out"]
        self.assert_stops(0, "warning: 4 bytes of binding 0.0", shader("uint u; w[1] = u;"), *flags)
        self.assertEqual(self.words("out"), [9, 0])

    def test_what_only_a_device_can_do(self):
        module = shader("vec4 t = texture(s, vec2(0));", "layout(binding = 1) uniform sampler2D s;")
        self.assert_stops(1, "cannot compute this OpImageSampleExplicitLod", module)
        vertex = support.compile_shader("#version 450\nvoid main() {}", stage="vert")
        self.assert_stops(1, "no compute or kernel entry point", vertex)

    def test_misuse(self):
        module, bound = shader("w[0] = 1;"), "0.0=" + self.file("in", [0])
        cases = {
            "nothing is bound to binding 0.0": [],
            "--groups takes one to three": ["--groups", "1,0"],
            "--bind takes PLACE=FILE": ["--bind", "0=in"],
            "names a buffer twice": ["--bind", bound, "--bind", bound],
            "needs a --bind, which": ["--save", "0.0=out"],
            "needs a --bind for its second": ["--bind", bound, "--alias", "0.1=0.2"],
            "missing": ["--bind", "0.0=missing"],
            "overlaps": ["--bind", "@8=in", "--bind", "@10=in"],
            "power of two": ["--subgroup-size", "24"],
            "fixes the size of a workgroup at 1,1,1": ["--local-size", "2"],
            "no specialization constant has the id 5": ["--spec", "5=1"],
            "only one input": ["--bind", "0.0=-"],
        }
        for message, flags in cases.items():
            with self.subTest(message):
                self.assert_stops(2, message, module, *flags)
