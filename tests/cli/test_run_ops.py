"""What the interpreter's ops compute, against the Vulkan driver and against Python's arithmetic.

The generator's programs cover the ops that the model knows. These are the others.
"""

import math
import struct
import unittest

import support

from .test_run import KERNEL

SHADER = """#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
layout(local_size_x = SIZE) in;
layout(binding = 0) buffer Data { uint w[]; };
DECLARATIONS
void main() {
  if (gl_WorkGroupID.x != 0) return;
  uint i = gl_LocalInvocationID.x;
  BODY
}
"""


def shader(body, size=1, declarations=""):
    source = SHADER.replace("SIZE", str(size)).replace("DECLARATIONS", declarations)
    return support.compile_shader(source.replace("BODY", body), target_env="vulkan1.3")


def stores(expressions, form="{}"):
    return "".join(f"w[{k}] = {form.format(text)};\n" for k, text in enumerate(expressions))


def as_float(word):
    return struct.unpack("<f", struct.pack("<I", word))[0]


class LikeTheDriver(unittest.TestCase):
    """Operands come from words past 64, which hold their index, so that glslang folds nothing."""

    def results(self, expressions, body):
        module = shader(body)
        return zip(expressions, support.interpret(module), support.execute(module), strict=False)

    def test_floats(self):
        setup = """float x = w[100] / 256.0, y = w[70] / 32.0;
        vec3 a = vec3(x, -y, 2), b = vec3(y, 1, x), n = normalize(b);
        mat3 m = mat3(a, b, 1, x, 3); mat2x3 r = mat2x3(b, a);
        mat4 q = mat4(a, 1, b, 2, 3, a, x, y, 0, 1); float whole; int e;"""
        unary = "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp exp2 log log2"
        expressions = [f"{name}(x)" for name in f"{unary} inversesqrt radians degrees".split()]
        expressions += """acosh(y); atan(x, -y); pow(y, x); mod(-y, x); mix(x, y, x); fma(x, y, x)
        smoothstep(0.25, y, x); ldexp(x, int(w[64]) - 61); modf(-y, whole); whole; frexp(y, e); e
        dot(a, b); length(a); distance(a, b); n.z; cross(a, b).y; reflect(a, n).x
        refract(normalize(a), n, x).y; refract(normalize(a), n, y).y; faceforward(a, b, n).x
        (m * a).y; (a * m).y; (m * r)[1].z; (a * r).y; transpose(r)[2].x; outerProduct(a, b)[1].z
        determinant(m); determinant(q); inverse(m)[0].y; inverse(q)[3].y; inverse(mat2(m))[1].x
        unpackHalf2x16(w[200] << 22).y; unpackUnorm4x8(w[200]).x; unpackSnorm4x8(w[200]).x
        unpackUnorm2x16(w[4000]).x; unpackSnorm2x16(-w[4000]).x""".replace("\n", ";").split(";")
        body = setup + stores(expressions, "floatBitsToUint(float({}))")
        for expression, ours, theirs in self.results(expressions, body):
            with self.subTest(expression):
                self.assertAlmostEqual(as_float(ours), as_float(theirs), delta=1e-3)

    def test_integers(self):
        setup = """uint big = w[100] * 0x2345679u, high, low; int signed_high, signed_low;
        vec4 v = vec4(w[100], -int(w[70]), w[300], 0) / 256.0;
        umulExtended(big, big, high, low); imulExtended(int(big), 77, signed_high, signed_low);"""
        expressions = """high; low; signed_high; signed_low; uaddCarry(big, big, high); high
        usubBorrow(5, big, high); high; packHalf2x16(v.xy); packUnorm4x8(v); packSnorm4x8(v)
        packUnorm2x16(v.xz); packSnorm2x16(v.xy); unpackDouble2x32(double(v.x)).y
        atomicAdd(w[80], 3); atomicMin(w[80], 7); atomicMax(w[80], big); atomicAnd(w[80], 0xff0)
        atomicOr(w[80], 3); atomicXor(w[80], 9); atomicExchange(w[80], 4)
        atomicCompSwap(w[80], 5, 6); atomicCompSwap(w[80], 4, 8); w[80]""".replace("\n", ";").split(
            ";"
        )
        for expression, ours, theirs in self.results(expressions, setup + stores(expressions)):
            with self.subTest(expression):
                self.assertEqual(ours, theirs)

    def test_explicit_layouts(self):
        declarations = """struct Inner { uvec3 v; mat2x3 m; float f[2]; };
        layout(binding = 0, std140, row_major) buffer Wide { uint skip[20]; Inner wide[2]; };
        layout(binding = 0, std430) buffer Tight { uint pass[80]; Inner tight[2]; };"""
        parts = ("v.z", "m[1].y", "m[0].z", "f[1]")
        names = ("wide[1]", "tight[1]", "copy")
        expressions = [
            f"floatBitsToUint({n}.{p})" if "v" not in p else f"{n}.{p}"
            for n in names
            for p in parts
        ]
        module = shader("Inner copy = wide[w[65] - 64];" + stores(expressions), 1, declarations)
        self.assertEqual(support.interpret(module), support.execute(module))


class Subgroups(unittest.TestCase):
    def test_with_some_invocations_inactive(self):
        """Of 8 invocations all but number 2 take part, and invocation i has the value 10 + i."""
        active = [0, 1, 3, 4, 5, 6, 7]
        mask = sum(1 << i for i in active)
        cases = {
            "uint(subgroupElect())": lambda i: i == 0,
            "uint(subgroupAll(i != 2)) + 2 * uint(subgroupAny(i == 2))": lambda _: 1,
            "uint(subgroupAllEqual(x)) + 2 * uint(subgroupAllEqual(x / 32))": lambda _: 2,
            "subgroupBroadcast(x, 3) + subgroupBroadcastFirst(x)": lambda _: 23,
            "ballot.x": lambda _: mask,
            "subgroupBallotExclusiveBitCount(ballot)": active.index,
            "subgroupBallotFindMSB(ballot) + subgroupBallotBitCount(ballot)": lambda _: 14,
            "uint(subgroupInverseBallot(uvec4(10)))": lambda i: i in (1, 3),
            "gl_SubgroupGtMask.x": lambda i: 256 - (2 << i),
            "subgroupShuffle(x, i | 1)": lambda i: 10 + (i | 1),
            "subgroupQuadBroadcast(x, 3)": lambda i: 13 + i // 4 * 4,
            "subgroupInclusiveAdd(x)": lambda i: sum(10 + k for k in active if k <= i),
            "subgroupExclusiveMul(x)": lambda i: math.prod(10 + k for k in active if k < i),
            "subgroupExclusiveMin(x)": lambda i: 10 if i else 2**32 - 1,
            "subgroupClusteredMax(x, 4)": lambda i: 13 + i // 4 * 4,
            "subgroupXor(x)": lambda _: 12,
        }
        lines = [f"r[{k}] = {text};" for k, text in enumerate(cases)]
        body = f"""if (i == 2) return;
        uint x = 10 + i, r[{len(cases)}]; uvec4 ballot = subgroupBallot(true);
        {"".join(lines)}
        for (uint k = 0; k < 8; k++) w[8 * k + i] = r[min(FIRST + k, r.length() - 1)];"""
        for first in range(0, len(cases), 8):
            module = shader(body.replace("FIRST", str(first)), 8)
            words = support.interpret(module, "--subgroup-size", 8, groups=1)
            for k, (text, rule) in enumerate(list(cases.items())[first : first + 8]):
                with self.subTest(text):
                    self.assertEqual([words[8 * k + i] for i in active], [*map(rule, active)])

    def test_relative_shuffles(self):
        body = """uint up = subgroupShuffleUp(i, 1), down = subgroupShuffleDown(i, 2);
        w[i] = subgroupShuffleXor(i, 5); w[8 + i] = subgroupQuadSwapDiagonal(i);
        w[16 + i] = i > 0 ? up : 99; w[24 + i] = i < 6 ? down : 99;"""
        words = support.interpret(shader(body, 8), "--subgroup-size", 8, groups=1)
        expected = [i ^ 5 for i in range(8)] + [i ^ 3 for i in range(8)]
        self.assertEqual(words[:32], [*expected, 99, *range(7), *range(2, 8), 99, 99])

    def test_a_cooperative_product_is_the_same_for_any_subgroup_size(self):
        body = """coopmat<uint, gl_ScopeSubgroup, 3, 5, gl_MatrixUseA> a;
        coopmat<uint, gl_ScopeSubgroup, 5, 4, gl_MatrixUseB> b;
        coopMatLoad(a, w, 100, 8, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, w, 200, 6, gl_CooperativeMatrixLayoutColumnMajor);
        Sum c = coopMatMulAdd(a, b, Sum(7));
        for (int k = 0; k < c.length(); k++) c[k] += 1;
        coopMatStore(c * 2u, w, 0, 4, gl_CooperativeMatrixLayoutRowMajor);"""
        declarations = "#define Sum coopmat<uint, gl_ScopeSubgroup, 3, 4, gl_MatrixUseAccumulator>"
        module = shader(body, 8, declarations)
        expected = [
            2 * (8 + sum((100 + 8 * row + k) * (200 + 6 * column + k) for k in range(5)))
            for row in range(3)
            for column in range(4)
        ]
        for size in (1, 4, 8):
            words = support.interpret(module, "--subgroup-size", size, groups=1)
            self.assertEqual(words[:13], [*expected, 12])
        with self.assertRaisesRegex(support.ToolError, "only 8 of a subgroup's 32 invocations"):
            support.interpret(module, groups=1)


class OpenCl(unittest.TestCase):
    def results(self, instructions, type_):
        """Each instruction's result, as the trace shows it."""
        lines = "".join(f"%r{k} = {text} : {type_}\n" for k, text in enumerate(instructions))
        module = f"{KERNEL}func @f() {{\n{lines}}}"
        trace = support.spvt("run", "--call", "f", "--trace", stdin=module).decode()
        results = [line.split(" -> ")[1] for line in trace.splitlines()]
        return dict(zip(instructions, results, strict=True))

    def test_floats(self):
        x, y = 0.375, 2.5
        names = "acos asin asinh atan atanh cos cosh erf erfc exp expm1 log log10 log1p log2 sin"
        cases = {f"{name} X": getattr(math, name)(x) for name in f"{names} sinh tan tanh".split()}
        cases |= {f"{n} X, Y": getattr(math, n)(x, y) for n in ("atan2", "fmod", "hypot", "pow")}
        cases |= {
            "cbrt Y": y ** (1 / 3),
            "cospi X": math.cos(math.pi * x),
            "atan2pi X, Y": math.atan2(x, y) / math.pi,
            "exp10 X": 10**x,
            "tgamma Y": math.gamma(y),
            "lgamma Y": math.lgamma(y),
            "rsqrt Y": y**-0.5,
            "remainder Y, X": math.remainder(y, x),
            "fdim X, Y": 0,
            "logb X": -2,
            "round Y": 3,
            "rint Y": 2,
            "mad X, Y, X": x * y + x,
            "maxmag X, -3.0f64": -3,
            "copysign X, -0.0f64": -x,
            "pown Y, 3u32": y**3,
            "rootn -8.0f64, 3u32": -2,
            "native_divide X, Y": x / y,
        }
        texts = ["opencl." + text.replace("X", f"{x}f64").replace("Y", f"{y}f64") for text in cases]
        for (text, result), expected in zip(
            self.results(texts, "f64").items(), cases.values(), strict=True
        ):
            with self.subTest(text):
                self.assertAlmostEqual(float(result), expected, places=12)

    def test_integers(self):
        cases = {
            "opencl.u_add_sat 200u8, 100u8": "255",
            "opencl.s_add_sat 100u8, 100u8": "127",
            "opencl.s_sub_sat 156u8, 100u8": "128",
            "opencl.u_hadd 255u8, 254u8": "254",
            "opencl.u_rhadd 255u8, 254u8": "255",
            "opencl.s_abs_diff 128u8, 127u8": "255",
            "opencl.u_mul_hi 200u8, 200u8": "156",
            "opencl.s_mul_hi 200u8, 100u8": "234",
            "opencl.u_mad_sat 20u8, 12u8, 20u8": "255",
            "opencl.clz 5u8": "5",
            "opencl.ctz 0u8": "8",
            "opencl.popcount 0xb5u8": "5",
            "opencl.rotate 0x81u8, 9u8": "3",
            "opencl.bitselect 0xf0u8, 0x0fu8, 0x3cu8": "204",
            "opencl.select 1u8, 2u8, 4u8": "2",
            "SatConvertSToU 0xffffffffu32": "0",
        }
        self.assertEqual(self.results(cases, "u8"), cases)

    def test_decorations(self):
        for text, decorations, expected in [
            ("ConvertFToU 2.5f32", "FPRoundingMode(RTP)", "3"),
            ("ConvertFToU 300.0f32", "SaturatedConversion", "255"),
            ("IAdd 100u8, 100u8", "NoUnsignedWrap", "200"),
            ("IAdd 100u8, 100u8", "NoSignedWrap", "poison"),
        ]:
            self.assertEqual(self.results([text], f"u8 [{decorations}]"), {text: expected})
