"""spvt diff --run: sees a changed behaviour in any stage, and nothing else."""

import re
import unittest

import support

from .test_run import HEAD, KERNEL

PRELUDE = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
"""
DECLARATIONS = {
    "comp": """layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data { uint w[]; };
        layout(binding = 1, r32f) uniform image2D image;
        layout(buffer_reference) buffer Far { uint v[]; };
        layout(push_constant) uniform P { uint n; Far far; };
        layout(constant_id = 3) const uint spec = 1;
        shared uint part[64];
        #define i gl_GlobalInvocationID.x""",
    "vert": "layout(location = 0) in vec4 p; layout(binding = 0) uniform U { mat4 m; };",
    "frag": """layout(location = 0) in vec2 uv; layout(location = 1) out vec4 c;
        layout(binding = 0) uniform sampler2D s[2];""",
    "geom": "layout(triangles) in; layout(points, max_vertices = 3) out;",
    "tesc": "layout(vertices = 3) out; layout(location = 0) out float t[];",
    "mesh": """#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 3) in;
        layout(triangles, max_vertices = 3, max_primitives = 1) out;""",
    "rgen": """#extension GL_EXT_ray_tracing : require
        layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1) buffer Data { float f; };
        layout(location = 0) rayPayloadEXT float payload;
        #define TRACE traceRayEXT(scene, 0, 1, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0)""",
}

# The stage, a body in which « old ¦ new » marks the change, and where the difference is.
CHANGES = [
    ("comp", "if (i >= n || i >= w.length()) return; w[i] «+¦-»= 1;", r"binding 0\.0, byte"),
    ("comp", "if (n == 0x12345 && w[1] == 777) w[0] = «1¦2»;", r"binding 0\.0, byte 0"),
    ("comp", "if (i >= n / 256 || w[0] >> 20 == 0) return; w[1] = «1¦2»;", "byte 4"),
    ("comp", "uint at = w[0]; w[1] = floatBitsToUint(uintBitsToFloat(w[at]) «*¦/» 3);", "byte 4"),
    ("comp", "«¦if (n == 2) w[900] = 0;»", "byte 3600"),
    ("comp", "w[0] = n; «¦if (n == 987654) w[0] = 0;»", "byte 0 = 987654"),
    ("comp", "w[0] = «spec¦1»;", "specialization constant 3 ="),
    ("comp", "far.v[«1¦2»] = n;", "the memory at 0x"),
    ("comp", "w[i] = subgroup«Add¦Max»(n);", "binding 0.0"),
    ("comp", "part[i % 64] = n; «barrier();¦» w[i] = part[0];", "old: OpControlBarrier"),
    ("comp", "«atomicAdd(w[0], 1)¦w[0]++»;", "old: OpAtomicIAdd"),
    ("comp", "atomicStore(part[0], «n¦2u», gl_ScopeWorkgroup, 0, 0); w[0] = part[0];", "byte 0"),
    ("comp", "imageStore(image, ivec2(i, «0¦1»), vec4(n));", "OpImageWrite"),
    ("comp", 'debugPrintfEXT("«a¦b» %u", n);', "DebugPrintf"),
    ("comp", "w[0] = 8 / «max(n, 1)¦n»;", "new: undefined behaviour: division by zero"),
    ("comp", "uint x« = 0¦»; w[0] = x;", "new: undef"),
    ("comp", "for (uint k = 0; k != 3; k += «1¦2»);", "new: the step limit"),
    ("vert", "gl_Position = «m * p¦p * m»;", r"output Position\[0\]"),
    ("frag", "c = texture(s[«0¦1»], uv);", "output location 1"),
    ("frag", "c = texture(s[0], uv.«xy¦yx»);", "output location 1"),
    ("frag", "c.z = dFd«x¦y»(uv.x);", "location 1, component 2"),
    ("frag", "if (uv.x < «0.5¦0.25») discard;", "old: OpTerminateInvocation|old: OpKill"),
    ("frag", "c = vec4(«0.0¦-0.0»);", "old: 0.0\n  new: -0.0"),
    ("geom", "gl_Position = gl_in[«1¦2»].gl_Position; EmitVertex();", "OpEmitVertex"),
    ("tesc", "t[gl_InvocationID] = gl_InvocationID == «2¦3» ? 1 : 0;", "vertex 2"),
    ("mesh", "SetMeshOutputsEXT(3, 1); gl_PrimitiveTriangleIndicesEXT[0].y = «1¦2»;", "Indices"),
    (
        "rgen",
        "payload = «1¦2»; TRACE;",
        "OpTraceRay",
    ),
    (
        "rgen",
        "«¦f = payload;» TRACE; «f = payload;¦»",
        "binding 0.1",
    ),
]

# Changes that make no difference.
REWRITES = [
    ("comp", "w[i] = «n * 2¦n + n»;"),
    ("comp", "«w[0] = 1; w[1] = 2;¦w[1] = 2; w[0] = 3; w[0] = 1;»"),
    ("comp", "uint x«¦ = 0»; if (n > 1) x = n; w[0] = x;"),
    ("comp", "w[0] = 8 / «n¦max(n, 1)»;"),
    ("comp", "«atomicStore(part[0], n, gl_ScopeWorkgroup, 0, 0);¦» w[0] = 1;"),
    ("frag", "«c = texture(s[0], uv) + texture(s[0], uv);¦c = texture(s[0], uv); c += c;»"),
    ("frag", "c.xy = «dFdx(uv)¦vec2(dFdx(uv.x), dFdx(uv.y))»;"),
    ("frag", "«c = vec4(1);¦» if (uv.x < 0.5) discard; «¦c = vec4(1);»"),
]


def compiled(stage, *bodies):
    """A module for each body. glslang is slow to start, so it gets them all as one switch."""
    cases = "".join(f"case {k}: {{ {body} break; }}\n" for k, body in enumerate(bodies))
    source = f"""{PRELUDE}{DECLARATIONS[stage]}
    layout(constant_id = 9) const int which = 0;
    void main() {{ switch (which) {{ {cases} }} }}"""
    module = support.compile_shader(source, stage=stage, target_env="vulkan1.2")
    passes = ["-p", "simplify-control,strip-unused-interface"]
    return [
        support.spvt("opt", "--spec", f"9={k}", *passes, stdin=module) for k in range(len(bodies))
    ]


def side(body, index):
    return re.sub("«(.*?)¦(.*?)»", lambda match: match[1 + index], body)


def both_sides(stage, *bodies):
    """The old and the new module for each body."""
    modules = compiled(stage, *(side(body, index) for body in bodies for index in (0, 1)))
    return list(zip(modules[::2], modules[1::2], strict=True))


def with_modules(rows):
    for stage in sorted({row[0] for row in rows}):
        own = [row for row in rows if row[0] == stage]
        yield from zip(own, both_sides(stage, *(row[1] for row in own)), strict=True)


def exported(name, body, signature="(%x: f32) -> f32"):
    return f'func @{name}{signature} [LinkageAttributes("{name}", Export)] {{\n{body}\n}}\n'


class DiffCase(unittest.TestCase):
    def assert_verdict(self, status, pattern, old, new, *flags):
        path = support.temporary_folder(self) / "old"
        path.write_bytes(old.encode() if isinstance(old, str) else old)
        done = support.run_spvt("diff", "--run", *flags, path, "-", stdin=new)
        shown = (done.stdout + done.stderr).decode()
        self.assertRegex(shown, pattern)
        self.assertEqual(done.returncode, status, shown)
        return shown


class Stages(DiffCase):
    def test_changes_are_seen_and_optimizing_is_not(self):
        for (_, body, place), (old, new) in with_modules(CHANGES):
            with self.subTest(body):
                self.assert_verdict(1, rf"(?s)seed \d+ gives a difference in .*({place})", old, new)
                optimized = support.spvt("opt", "-O", stdin=old)
                self.assert_verdict(0, "no difference.* 100% of OLD's", old, optimized)

    def test_rewrites_are_not_seen(self):
        for (_, body), pair in with_modules(REWRITES):
            with self.subTest(body):
                self.assert_verdict(0, "no difference", *pair)

    def test_a_kernel(self):
        old = f"""{KERNEL}EntryPoint Kernel, @k, "k"
        func @k(%out: ptr<CrossWorkgroup, u32>, %n: u32) {{
          %p = PtrAccessChain %out, 2u64 : ptr<CrossWorkgroup, u32>
          %x = IAdd %n, 1u32 : u32
          Store %p, %x
        }}"""
        self.assert_verdict(1, "the buffer of argument 0, byte 8", old, old.replace("IAdd", "ISub"))

    def test_a_kernel_and_the_shader_made_of_it(self):
        old = f"""{KERNEL}EntryPoint Kernel, @k, "k", @id
        @id = Variable Input : ptr<Input, vec3<u64>> [BuiltIn(LocalInvocationId)]
        func @k(%n: u32, %out: ptr<CrossWorkgroup, u32>, %v: vec2<u32>,
                %room: ptr<Workgroup, u32>) {{
          %ids = Load @id : vec3<u64>
          %i = CompositeExtract %ids, 0 : u64
          %y = CompositeExtract %v, 1 : u32
          %x = IAdd %n, %y : u32
          %own = PtrAccessChain %room, %i : ptr<Workgroup, u32>
          Store %own, %x
          ControlBarrier 2u32, 2u32, 0x210u32
          %first = Load %room : u32
          %p = PtrAccessChain %out, %i : ptr<CrossWorkgroup, u32>
          Store %p, %first
        }}"""
        new = support.spvt("opt", "--legalize", "--target-env", "vulkan1.3", stdin=old)
        self.assert_verdict(0, "^k: no difference.* 100% of OLD's", old, new)
        self.assert_verdict(1, "binding 0.1, byte 0", old.replace("%v, 1", "%v, 0"), new)

    def test_a_compute_shader_that_panics_only_ends(self):
        old = HEAD + 'EntryPoint GLCompute, @main, "main"\nfunc @main() { Kill }'
        self.assert_verdict(0, "no difference", old, old.replace("Kill", "return"))

    def test_an_array_of_images_that_is_loaded_whole(self):
        image = "image<f32, 2D, 0, 0, 0, 1, Unknown>"
        body = f"""%all = Load @images : array<{image}, 2>
        %one = CompositeExtract %all, 1 : {image}
        %levels = ImageQueryLevels %one : u32
        return %levels"""
        old = f"""{HEAD}@1 = array<{image}, 2>
        @images = Variable UniformConstant : ptr<UniformConstant, @1> [DescriptorSet(0), Binding(0)]
        {exported("f", body, "() -> u32")}"""
        self.assert_verdict(0, "no difference", old, support.spvt("opt", "-O", stdin=old))
        self.assert_verdict(1, "the result", old, old.replace("%all, 1", "%all, 0"))

    def test_an_import_is_an_effect(self):
        old = HEAD + 'func @log(%x: f32) [LinkageAttributes("log", Import)]\n'
        new = old + exported("f", "return %x")
        old += exported("f", "call @log(%x)\nreturn %x")
        self.assert_verdict(1, "old: a call of 'log'", old, new)


class Reports(DiffCase):
    def test_the_seed_the_output_both_values_and_the_inputs(self):
        old = HEAD + exported("f", "%y = FAdd %x, 0.0f32 : f32\nreturn %y")
        new = HEAD + exported("f", "return %x")
        pattern = (
            r"^f: seed \d+ gives a difference in the result, scalar 0\n  old: 0.0\n  new: -0.0\n"
            r"  inputs:\n    argument 0, scalar 0 = -0.0\n$"
        )
        shown = self.assert_verdict(1, pattern, old, new)
        self.assertEqual(self.assert_verdict(1, pattern, old, new), shown)

    def test_how_much_ran_and_which_seeds_were_passed_over(self):
        [module] = compiled("comp", "w[0] = 1 / (n & 1); if (n * n == 3) w[1] = n + w[2];")
        pattern = r"on \d+ seeds; OLD is undefined on \d+ more; [1-9]\d% of OLD's \d+ ops ran"
        self.assert_verdict(0, pattern, module, module)

    def test_seeds_and_entry_points_can_be_chosen(self):
        old = HEAD + exported("f", "return %x") + exported("g", "return %x")
        new = HEAD + exported("f", "return %x") + exported("g", "return 1.0")
        self.assert_verdict(
            1,
            "g: seed 7 .*\n(.*\n)*in all: 1 with no difference, 1 different",
            old,
            new,
            "--seed",
            7,
        )
        self.assert_verdict(
            0, "^f: no difference on 3 seeds", old, new, "--entry", "f", "--seeds", 3
        )
        self.assert_verdict(2, "is called 'h'", old, new, "--entry", "h")
        self.assert_verdict(1, "g: NEW has no such export", old, HEAD + exported("f", "return %x"))

    def test_a_specialized_module(self):
        [old] = compiled("comp", "w[i] = spec * n;")
        new = support.spvt("opt", "--spec", "3=5", "-O", stdin=old)
        self.assert_verdict(0, r"^main: no difference[^\n]*\n$", old, new, "--spec", "3=5")
        self.assert_verdict(0, "no difference", old, old, "--spec", "3=5")
        self.assert_verdict(1, "a difference", old, new, "--spec", "3=4")

    def test_constants_with_one_id_get_one_value(self):
        constants = (
            "@a = SpecConstant 1 : u32 [SpecId(0)]\n@b = SpecConstant 32 : u32 [SpecId(0)]\n"
        )
        old, new = (HEAD + constants + exported("f", f"return @{c}", "() -> u32") for c in "ab")
        self.assert_verdict(0, "no difference", old, new)
        self.assert_verdict(1, "a difference", old.replace("Constant 32", "Constant 1"), new)

    def test_when_it_cannot_tell(self):
        for reason, body in {
            "undefined behaviour: division by zero": "%n = UDiv 1u32, 0u32 : u32\nreturn %x",
            "step limit": "loop { }\nunreachable",
            "all its results are poison": "%y = glsl.Sqrt -1.0f32 : f32\nreturn %y",
            "cannot run OpFAdd": "%y = FAdd %x, vec2<f32>(1.0, 1.0) : f32\nreturn %y",
        }.items():
            module = HEAD + exported("f", body)
            self.assert_verdict(2, f"(?s)cannot tell.*{reason}", module, module, "--max-steps", 99)
        self.assert_verdict(2, "no entry point or export", HEAD, HEAD)

    def test_misuse(self):
        self.assert_verdict(2, "exclude each other", HEAD, HEAD, "--stat")
        self.assert_verdict(2, "--tolerance takes a number", HEAD, HEAD, "--tolerance", "nan")
        self.assertIn(b"needs --run", support.run_spvt("diff", "--seeds", 1, "a", "b").stderr)


class Tolerance(DiffCase):
    @classmethod
    def setUpClass(cls):
        noise = "c.x = fract(«uv.x / 3¦uv.x * (1.0 / 3)» * 4375853.0);"
        cls.rounded, cls.scaled, cls.noise, cls.beside_noise, cls.all_noise = both_sides(
            "frag",
            "c = texture(s[0], «uv / 3¦uv * (1.0 / 3)»);",
            "c.x = uv.x * «1¦1.001»;",
            noise,
            noise + "c.y = uv.y «+¦-» 1;",
            "c = fract(uv.xyxy / vec4(3, 3, 7, 7) * «4375853.0¦4375854.0»);",
        )

    def test_rounding_is_within_it_and_a_wrong_factor_is_not(self):
        self.assert_verdict(1, "a difference", *self.rounded)
        self.assert_verdict(1, "a difference", *self.rounded, "--tolerance", "1e-12")
        self.assert_verdict(0, r"on \d+ seeds;", *self.rounded, "--tolerance", "1e-4")
        self.assert_verdict(1, "a difference", *self.scaled, "--tolerance", "1e-4")
        self.assert_verdict(0, "no difference", *self.scaled, "--tolerance", "1e-2")

    def test_rounding_that_the_old_module_magnifies_is_no_difference(self):
        self.assert_verdict(0, "leaving out unstable", *self.noise, "--tolerance", "1e-4")
        self.assert_verdict(1, "component 1", *self.beside_noise, "--tolerance", "1e-4")

    def test_a_shader_need_not_keep_a_nan_but_a_kernel_must(self):
        body = "%d = FSub %x, 1.0f32 : f32\n%y = FDiv 0.0f32, %d : f32\nreturn %y"
        for head, status in ((HEAD, 0), (KERNEL, 1)):
            old, new = head + exported("f", body), head + exported("f", "return 0.0")
            self.assert_verdict(status, "unstable|old: nan", old, new, "--tolerance", "1e-4")

    def test_it_cannot_tell_if_that_is_so_on_most_seeds(self):
        self.assert_verdict(2, "unstable in OLD", *self.all_noise, "--tolerance", "1e-4")
