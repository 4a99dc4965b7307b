"""opt --legalize on OpenCL C from clang. The kernel itself, under `spvt run`, is the oracle."""

import json
import math
import re
import shlex
import struct
import unittest

import support
from generate_pointers import interpret, legalize

CLANG = shlex.split("clang-15 -c -target spir64 -emit-llvm -Xclang -no-opaque-pointers -x cl")
INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]

# Numbers near 0 and near the ends of each width, and others between.
EDGE = """ulong edge(uint i) {
  ulong bits = i & 1 ? 0x9e3779b97f4a7c15UL * i : 1UL << (8 << (i >> 1 & 3)) - 1;
  return i % 7 == 0 ? i / 7 - 2UL : bits + (i >> 3 & 3) - 2;
}
"""


def compile_kernel(source, *flags):
    bitcode = support.output(*CLANG, "-O0", *flags, "-", "-o", "-", stdin=source)
    return support.output("llvm-spirv-15", "-", "-o", "-", stdin=bitcode)


def kernel(body, declarations=""):
    return f"{declarations}\nkernel void k(global uint *b) {{ uint i = get_global_id(0); {body} }}"


def text_of(module):
    return support.spvt("lower", stdin=module).decode()


def execute(shader):
    """The driver's runner wants the name that no kernel may have."""
    return support.execute(support.spvt("lift", stdin=text_of(shader).replace('"k"', '"main"')))


def capabilities(module):
    return re.findall("^Capability (.*)", text_of(module), re.M)


class KernelTest(unittest.TestCase):
    def check(self, source, *flags, run=()):
        """The shader leaves the buffer that the kernel does. Returns the shader."""
        module = compile_kernel(source, *flags)
        wanted = interpret(module, *run)
        self.assertNotEqual(wanted, list(range(len(wanted))))
        self.assertEqual(interpret(legalize(module, "--verify-each")), wanted)
        shader = legalize(module, "-O")
        self.assertEqual(interpret(shader), wanted)
        return shader

    def error(self, source, *flags):
        module = compile_kernel(source, "-g", *flags)
        done = support.run_spvt("opt", "--legalize", "--target-env", "vulkan1.3", stdin=module)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        return done.stderr.decode()


class Memory(KernelTest):
    STRINGS = kernel(
        """Entry e = {i, "abcdefg", i * 3}, copy = e; char *end = e.name;
        while (*end) *end++ += i % 5;
        global uchar *bytes = (global uchar *)(b + 64 + 4 * i);
        for (char *p = e.name; p < end; p++) bytes[p - e.name] = *p;
        b[i] = weigh(copy) + copy.count + (end - e.name) + primes[i % 5];""",
        """typedef struct { uchar tag; char name[9]; ushort count; } Entry;
        constant short primes[] = {2, -3, 5, -7, 11};
        uint weigh(Entry e) { e.count += e.tag; return e.count * e.name[2]; }""",
    )

    def test_bytes_and_sizes_demand_no_capability(self):
        for flags in (["-O0"], ["-O0", "-g"], ["-O0", "-target", "spir"], ["-cl-std=CL2.0"]):
            with self.subTest(flags):
                shader = self.check(self.STRINGS, *flags)
                self.assertEqual(capabilities(shader), ["Shader"])
        self.assertEqual(execute(shader), interpret(shader)[:64])

    def test_arithmetic_on_sizes_demands_no_capability(self):
        body = """size_t id = get_global_id(0); int n = 40 - b[3 * i + 64] % 64; uint sum = 0;
            long wide = (long)n * 0x7654321 * (int)(b[i] << 26) - (id << 31);
            for (size_t j = id; j < 2 * get_global_size(0); j += 50) sum += b[j + 1024];
            for (size_t j = 0; j < b[i]; j++) sum += j % 3;
            switch (id) { case 1: sum += 7; break; case 5: sum *= 3; }
            sum = sum << 6 | (id < n) | (id - 1 >= 9) << 1 | (wide < -n) << 2 | (~wide == 0) << 3;
            sum += (id + 1) % 8 + ((id & 1 ? wide : -wide) << 9 >> 40);
            b[i] = sum + (wide >> 7) + ((ulong)wide >> 45);"""
        self.assertEqual(capabilities(self.check(kernel(body))), ["Shader"])

    def test_pixels_demand_no_capability(self):
        body = """b[i] *= 0x9e3779b9; global uchar4 *image = (global uchar4 *)b;
            uchar4 p = image[i], q = convert_uchar4_sat(convert_float4(p) * 1.5f);
            if (i & 1) q = max(q.wzyx, p) + (uchar)3;
            image[i] = q; b[i + 64] = as_uint(clamp(as_char4(p), (char)-9, (char)70));"""
        for level in ("-O0", "-O2"):
            shader = self.check(kernel(body), level)
            self.assertEqual(capabilities(shader), ["Shader"])
            self.assertNotIn("Atomic", text_of(shader))

    def test_each_version_of_vulkan(self):
        module = compile_kernel(self.STRINGS)
        for version in ("1.0", "1.1", "1.2", "1.4"):
            with self.subTest(version):
                shader = legalize(module, target_env=f"vulkan{version}")
                self.assertEqual(interpret(shader), interpret(module))

    def test_a_buffer_has_the_type_that_it_is_used_as(self):
        source = "kernel void k(global float4 *v, global float *s) { v[get_global_id(0)] *= s[1]; }"
        text = text_of(legalize(compile_kernel(source)))
        self.assertIn("array<vec4<f32>> [ArrayStride(16)]", text)
        self.assertIn("array<f32> [ArrayStride(4)]", text)

    def test_an_index_runs_from_one_row_into_the_next(self):
        body = """struct { uint grid[2][2]; float last; } s = {{{1, 2}, {3, 4}}, 5};
            uint *flat = &s.grid[0][0]; flat[b[i] % 5] += i; b[i] = flat[b[i + 1 + 64] % 5];"""
        self.check(kernel(body), "-O2")

    def test_generic_pointers_know_their_class(self):
        body = """uint own = 5; uint *p = i & 1 ? &own : (uint *)(b + 64 + i); *p += 1;
            b[i] = *p + (to_global(p) ? 1000 : 0) + (to_private(p) ? 2000 : 0);"""
        shader = legalize(compile_kernel(kernel(body), "-cl-std=CL2.0"))
        self.assertEqual(interpret(shader)[:2], [1065, 2006])

    def test_the_fourth_lane_of_a_vector_of_three_is_padding(self):
        body = """uint3 v[2] = {(uint3)(1, 2, 3), (uint3)(4, 5, 6)}, one = vload3(i, b + 64);
            global uint3 *out = (global uint3 *)(b + 1024); v[i & 1] += one; one = v[b[i] % 2];
            vstore3(one + out[i], i, b + 2048); b[i] = v[1].z + one.x;"""
        self.check(kernel(body))

    def test_constant_data_holds_addresses(self):
        data = """constant char text[] = "raw pointers"; constant short numbers[] = {3, 5, 8};
            typedef struct { constant char *name; constant short *number; } Row;
            constant Row rows[] = {{"one", numbers + 2}, {text + 4, numbers}};"""
        body = "Row row = rows[i & 1]; b[i] = row.name[i % 3] + *row.number;"
        self.check(kernel(body, data))

    def test_a_loop_with_hints_whose_merge_is_written_twice(self):
        self.check(kernel("for (uint n = b[i]; n; n /= 3) b[i + 64] += b[n + 128];"), "-O1")

    def test_a_workgroup_copies_together(self):
        source = """__attribute__((reqd_work_group_size(2, 2, 1))) kernel void k(global uint *b) {
          local uint tile[7]; uint g = get_group_id(0); event_t done[2];
          done[0] = async_work_group_strided_copy(tile, b + 2048 + g, 7, 3, 0);
          wait_group_events(1, done);
          done[g & 1] = async_work_group_copy(b + 7 * g, tile, 7, 0);
          wait_group_events(1, done + (g & 1));
        }"""
        shader = self.check(source)
        self.assertEqual(execute(shader), interpret(shader)[:64])

    def test_local_memory_barriers_and_atomics(self):
        source = """__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global uint *b) {
          local uchar tile[4]; uint l = get_local_id(0);
          tile[l] = l + get_group_id(0); barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
          atomic_add(b + get_group_id(0), tile[3 - l] * l + get_global_size(0));
          mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_cmpxchg(b + 100, 100, 7);
        }"""
        shader = self.check(source)
        self.assertEqual(execute(shader), interpret(shader)[:64])


class Arguments(KernelTest):
    def test_plain_arguments_are_push_constants_and_local_ones_are_arrays(self):
        source = """typedef struct { char c; float f; } Pair;
        kernel void k(global uint *b, char small, Pair pair, local short *scratch, float2 v) {
          scratch[5] = small; pair.c += 1;
          b[get_global_id(0)] = scratch[5] + pair.c + pair.f + v.y + get_local_size(0);
        }"""
        shader = legalize(compile_kernel(source))
        constants = support.temporary_folder(self) / "push"
        constants.write_bytes(struct.pack("b3xb3xf4xff", -2, 10, 100.0, 0.0, 1000.0))
        words = interpret(shader, "--push", constants, "--spec", "3=6", groups=1)
        self.assertEqual(words[:2], [-2 + 11 + 100 + 1000 + 1, 1])
        self.assertEqual(capabilities(shader), ["Shader"])

    def test_the_map_tells_the_host_where_they_are(self):
        source = """kernel void k(float2 v, global uint *b, char c, local short *s, float f) {
          s[1] = c; b[0] = s[1] + v.x + f;
        }
        __attribute__((reqd_work_group_size(2, 3, 4))) kernel void fixed(local int *s) {}"""
        path = support.temporary_folder(self) / "map.json"
        legalize(compile_kernel(source, "-fno-discard-value-names"), "--kernel-map", path)
        free, fixed = json.loads(path.read_text())["kernels"]
        self.assertEqual((free["name"], free["workgroup_size_spec_ids"]), ("k", [0, 1, 2]))
        self.assertEqual(
            free["arguments"],
            [
                {"name": "v", "kind": "push_constant", "offset": 0, "size": 8},
                {"name": "b", "kind": "buffer", "set": 0, "binding": 1},
                {"name": "c", "kind": "push_constant", "offset": 8, "size": 1},
                {"name": "s", "kind": "local", "length_spec_id": 3, "element_size": 2},
                {"name": "f", "kind": "push_constant", "offset": 12, "size": 4},
            ],
        )
        self.assertEqual(fixed["workgroup_size"], [2, 3, 4])
        self.assertEqual(fixed["arguments"][0]["length_spec_id"], 4)

    def test_no_map_is_written_without_a_shader(self):
        path = support.temporary_folder(self) / "map.json"
        module = compile_kernel(kernel('printf("%u", i);'))
        for flags, status in ((["--legalize", "--target-env=vulkan1.3"], 1), (["--legalize"], 2)):
            done = support.run_spvt("opt", *flags, "--kernel-map", path, stdin=module)
            self.assertEqual((done.returncode, path.exists()), (status, False))

    def test_kernels_with_different_sizes_share_a_function(self):
        source = """uint size(void) { return get_local_size(0); }
        __attribute__((reqd_work_group_size(2, 1, 1)))
        kernel void fixed(global uint *b) { b[0] = size(); }
        kernel void open(global uint *b) { b[0] = size(); }"""
        shader = legalize(compile_kernel(source))
        self.assertEqual(interpret(shader, "--entry", "fixed")[0], 2)
        self.assertEqual(interpret(shader, "--entry", "open", "--spec", "0=5")[0], 5)


class Library(KernelTest):
    def test_integer_functions(self):
        calls = """abs(x) abs_diff(x,y) add_sat(x,y) sub_sat(x,y) hadd(x,y) rhadd(x,y) clz(x)
            max(x,y) min(x,y) mul_hi(x,y) mad_hi(x,y,z) mad_sat(x,y,z) rotate(x,y) popcount(x)
            bitselect(x,y,z) select(x,y,z) clamp(x,min(y,z),max(y,z))
            x/(T)(y&~2|1) x>>(y&7) x<y"""
        for name in INTEGERS:
            with self.subTest(name):
                stores = "".join(f"out[{n}] = {call};" for n, call in enumerate(calls.split()))
                body = f"""T x = edge(i), y = edge(i * 5 + 3), z = edge(i * 11 + 1);
                    global ulong *out = (global ulong *)b + i * 32; {stores}"""
                self.check(kernel(body, f"typedef {name} T; {EDGE}"))

    def test_conversions(self):
        for name in ["float", *INTEGERS]:
            with self.subTest(name):
                values = [f"convert_{to}_sat(x)" for to in INTEGERS]
                values += [f"as_uint(convert_float_{mode}(x))" for mode in ("rtz", "rtp", "rtn")]
                if name == "float":
                    values[-3:] = [f"convert_int_sat_{mode}(x)" for mode in ("rte", "rtp", "rtn")]
                start = "(long)edge(i) * 0.75f" if name == "float" else "edge(i)"
                stores = "".join(f"out[{n}] = {value};" for n, value in enumerate(values))
                body = (
                    f"{name} x = {start}; global ulong *out = (global ulong *)b + i * 32; {stores}"
                )
                self.check(kernel(body, EDGE))

    def test_float_functions(self):
        models = {
            "pow(x, rint(y))": lambda x, y: x ** round(y),
            "pown(x, (int)y)": lambda x, y: x ** int(y),
            "cbrt(x)": lambda x, y: math.copysign(abs(x) ** (1 / 3), x),
            "rootn(x, 5)": lambda x, y: math.copysign(abs(x) ** 0.2, x),
            "round(y)": lambda x, y: math.copysign(math.floor(abs(y) + 0.5), y),
            "hypot(x, y)": math.hypot,
            "copysign(x, y)": math.copysign,
            "remainder(y, x)": lambda x, y: math.remainder(y, x),
            "fmod(y, x)": lambda x, y: math.fmod(y, x),
            "fdim(x, y)": lambda x, y: max(x - y, 0),
            "maxmag(x, y)": lambda x, y: max(x, y, key=abs),
            "expm1(x / 1024)*1024": lambda x, y: math.expm1(x / 1024) * 1024,
            "log1p(x / 1024)*1024": lambda x, y: math.log1p(x / 1024) * 1024,
            "erf(x)": lambda x, y: math.erf(x),
            "erfc(x) * exp(x * fabs(x))": lambda x, y: math.erfc(x) * math.exp(x * abs(x)),
            "exp10(x)": lambda x, y: 10**x,
            "log10(fabs(x))": lambda x, y: math.log10(abs(x)),
            "sinpi(y)": lambda x, y: math.sin(math.pi * y),
            "atan2pi(x, y)": lambda x, y: math.atan2(x, y) / math.pi,
            "logb(x) + ilogb(x)": lambda x, y: 2 * (math.frexp(x)[1] - 1),
            "fract(x, &f) * 8 + f": lambda x, y: x % 1 * 8 + math.floor(x),
            "modf(x, &f) * 8 + f": lambda x, y: math.modf(x)[0] * 8 + math.trunc(x),
            "frexp(x, &n) + n": lambda x, y: sum(math.frexp(x)),
            "sincos(x, &f) + 2 * f": lambda x, y: math.sin(x) + 2 * math.cos(x),
            "(nextafter(x, y) > x) + 2 * signbit(x)": lambda x, y: (y > x) + 2 * (x < 0),
            "isnormal(x) + isfinite(x / 0) + isordered(x, y)": lambda x, y: 2,
            "cross((float4)(x, 0, 0, 9), (float4)(0, y, 0, 9)).z": lambda x, y: x * y,
            "normalize((float2)(x, 0)).x + distance(x, y)": lambda x, y: x / abs(x) + abs(x - y),
            "exp((float8)(x)).s7 + native_recip(x)": lambda x, y: math.exp(x) + 1 / x,
        }
        stores = "".join(f"out[{n}] = {call};" for n, call in enumerate(models))
        body = f"""float x = i * 0.09375f - 3.03125f, y = 3.5f - i % 15 * 0.5f, f; int n;
            global float *out = (global float *)b + i * 32; {stores}"""
        words = interpret(legalize(compile_kernel(kernel(body))))
        results = struct.unpack(f"{len(words)}f", struct.pack(f"{len(words)}I", *words))
        for n, (call, model) in enumerate(models.items()):
            for i in range(64):
                wanted = model(i * 0.09375 - 3.03125, 3.5 - i % 15 * 0.5)
                self.assertAlmostEqual(
                    results[i * 32 + n], wanted, None, call, 1e-4 * max(abs(wanted), 1)
                )

    def test_wide_vectors(self):
        body = """uint16 w = vload16(i, b + 2048); uchar16 bytes = as_uchar16(w.s159d * 0x1020304);
            ushort8 halves = as_ushort8(bytes) + (ushort)i; w[i % 16] = halves[i % 8];
            int8 less = w.lo < w.hi - 8; uint8 picked = select(w.even, w.odd, less);
            vstore8(shuffle2(picked, w.hi, w.lo), i, b + 64); vstore3(picked.s567, i, b + 1024);
            b[i] = any(less) + 2 * all(less) + as_ulong2(halves).y;"""
        self.check(kernel(body))

    def test_halves_are_rounded_as_asked(self):
        stores = "".join(
            f"vstore_half_{mode}(x, 4 * i + {n}, h);"
            for n, mode in enumerate(("rtz", "rtp", "rtn"))
        )
        body = f"global half *h = (global half *)b; float x = (i - 30.0f) * i * 77.7f; {stores}"
        self.check(kernel(body))

    def test_halves_need_no_capability(self):
        body = """global half *h = (global half *)(b + 64); vstore_half(i * 0.25f, i, h);
            b[i] = vload_half(i, h) * 8;"""
        shader = legalize(compile_kernel(kernel(body)))
        self.assertEqual(execute(shader), [2 * i for i in range(64)])
        self.assertEqual(capabilities(shader), ["Shader"])


class Errors(KernelTest):
    def test_an_image_with_its_line_and_calls(self):
        source = """int width(read_only image2d_t image) {
          return get_image_width(image);
        }
        kernel void k(global int *b, read_only image2d_t image) { b[0] = width(image); }"""
        self.assertRegex(
            self.error(source), r"images.*\n  from .*:2\n  in 'width', called from .*:4\n"
        )

    def test_each_call_that_has_no_counterpart(self):
        message = self.error(
            kernel('printf("%u", i); b[i] = lgamma(i + 0.5f) + other();', "int other(void);")
        )
        for cause in ("call of printf", "call of lgamma", "'other', which is not defined"):
            self.assertIn(cause, message)

    def test_what_only_opencl_computes(self):
        body = "b[i] = work_group_reduce_add(i) + exp((double)i);"
        message = self.error(kernel(body), "-cl-std=CL2.0")
        self.assertRegex(message, "(?s)no GroupIAdd across a workgroup.*no Exp of doubles")

    def test_recursion(self):
        source = kernel(
            "b[i] = f(b, i);", "uint f(global uint *p, uint n) { return n ? f(p + 1, n - 1) : *p; }"
        )
        self.assertIn("this call of 'f' is recursive", self.error(source))
