"""opt --next-stage: what goes, what stays, and that the two interfaces go on matching."""

import functools
import random
import re
import unittest

import support

ENV = "vulkan1.2"
HEADS = {
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(triangles) in; layout(points, max_vertices = 2) out;",
    "mesh": "layout(local_size_x = 1) in;"
    "layout(triangles, max_vertices = 3, max_primitives = 1) out;",
    "task": "layout(local_size_x = 1) in;",
}
# glslang starts three times as fast for the old version, which will do for most shaders.
OLD = "#version 330\n" + "".join(
    f"#extension GL_ARB_{name} : enable\n"
    for name in (
        "separate_shader_objects",
        "enhanced_layouts",
        "tessellation_shader",
        "gpu_shader5",
        "gpu_shader_fp64",
    )
)
NEW = """#version 460
#extension GL_EXT_fragment_shader_barycentric : enable
#extension GL_EXT_mesh_shader : enable"""
EFFECTS = {  # Each makes a use of `sum`.
    "tesc": "gl_TessLevelOuter[0] = sum;",
    "tese": "gl_Position = vec4(sum);",
    "geom": "gl_Position = vec4(sum); EmitVertex();",
    "frag": "gl_FragDepth = sum;",
}


@functools.cache
def shader(stage: str, declarations: str, code: str = "", env: str = ENV) -> bytes:
    """`v(N)` is a value that no pass can compute, and that shows as the constant N."""
    head = HEADS.get(stage, "")
    is_new = re.search("local_size|EXT", head + declarations)
    source = f"""{NEW if is_new else OLD}
        {head}
        layout(push_constant) uniform Push {{ float k; int i; }};
        #define v(n) (k * n)
        {declarations}
        void main() {{ {code} }}"""
    return support.compile_shader(source, stage=stage, target_env=env)


def reader(stage: str, declarations: str, value: str = "0", env: str = ENV) -> bytes:
    return shader(stage, declarations, f"float sum = float({value}); {EFFECTS[stage]}", env)


def marks(module: bytes) -> set[int]:
    """The numbers N of the values `v(N)` that are still computed."""
    found = re.findall(r"OpConstant %float (\d+)$", support.disassemble(module), re.M)
    return {int(number) for number in found if int(number) >= 10}


def outputs(module: bytes) -> set[str]:
    found = re.findall(r"%([a-z]\w*) = OpVariable \S+ Output", support.disassemble(module))
    return {name for name in found if not name.startswith("gl_")}


class PairTest(unittest.TestCase):
    def attempt(self, first, second, *flags):
        path = support.temporary_folder(self) / "next.spv"
        path.write_bytes(second)
        return support.run_spvt("opt", "--verify-each", "--next-stage", path, *flags, stdin=first)

    def trim(self, first, second, *flags, env=ENV):
        done = self.attempt(first, second, *flags)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        support.validate(done.stdout, env)
        return done.stdout


class Locations(PairTest):
    THREE = "".join(f"layout(location = {i}) DIR vec2 {name};" for i, name in enumerate("abc"))
    WRITER = shader(
        "vert", THREE.replace("DIR", "out"), "a = vec2(v(10)); b = vec2(v(11)); c = vec2(v(12));"
    )

    def test_an_unread_output_stays_declared_only_for_a_declared_input(self):
        second = reader(
            "frag", "layout(location = 0) in vec2 a; layout(location = 1) in vec2 b;", "b.x"
        )
        for flags in ([], ["-O"]):
            trimmed = self.trim(self.WRITER, second, *flags)
            self.assertEqual((marks(trimmed), outputs(trimmed)), ({11}, {"a", "b"}))

    def test_a_second_run_changes_nothing(self):
        second = reader("frag", "layout(location = 1) in vec2 b;", "b.x")
        once = self.trim(self.WRITER, second, "-O")
        self.assertEqual(self.trim(once, second, "-O"), once)

    def test_preserve_interface_keeps_every_declaration(self):
        trimmed = self.trim(self.WRITER, reader("frag", ""), "--preserve-interface", "-O")
        self.assertEqual((marks(trimmed), outputs(trimmed)), (set(), {"a", "b", "c"}))

    def test_dead_code_of_the_next_stage_reads_nothing(self):
        second = shader(
            "frag", self.THREE.replace("DIR", "in"), "vec2 unused = a; gl_FragDepth = c.y;"
        )
        self.assertEqual(marks(self.trim(self.WRITER, second)), {12})

    def test_interpolation_reads(self):
        second = reader("frag", self.THREE.replace("DIR", "in"), "interpolateAtCentroid(b).x")
        self.assertEqual(marks(self.trim(self.WRITER, second)), {11})

    def test_per_vertex_inputs_of_a_fragment_shader_are_arrays(self):
        second = reader("frag", "layout(location = 0) pervertexEXT in vec2 a[3];", "a[2].x")
        trimmed = self.trim(self.WRITER, second)
        self.assertEqual((marks(trimmed), outputs(trimmed)), ({10}, {"a"}))

    def test_an_array_of_unknown_length_may_read_anything(self):
        array = "layout(constant_id = 0) const int N = 1; layout(location = 0) in vec2 a[N];"
        self.assertEqual(
            marks(self.trim(self.WRITER, reader("frag", array, "a[i].x"))), {10, 11, 12}
        )

    def test_a_read_without_an_output_is_told(self):
        done = self.attempt(self.WRITER, reader("frag", "layout(location = 5) in float x;", "x"))
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"warning: the next stage reads Location 5", done.stderr)

    def test_components_share_a_location(self):
        first = shader(
            "vert",
            "layout(location = 0) out vec2 a; layout(location = 0, component = 2) out float b;"
            "layout(location = 0, component = 3) out float c;",
            "a = vec2(v(10)); b = v(11); c = v(12);",
        )
        trimmed = self.trim(
            first, reader("frag", "layout(location = 0, component = 2) in float b;", "b")
        )
        self.assertEqual((marks(trimmed), outputs(trimmed)), ({11}, {"b"}))

    def test_doubles_take_two_components(self):
        both = "layout(location = 0) flat DIR dvec3 a;"
        both += "layout(location = 1, component = 2) flat DIR double b;"
        first = shader(
            "vert", both.replace("DIR", "out"), "a.x = v(10); a.y = v(11); a.z = v(12); b = v(13);"
        )
        for value, wanted in [("a.y", 11), ("a.z", 12), ("b", 13)]:
            self.assertEqual(
                marks(self.trim(first, reader("frag", both.replace("DIR", "in"), value))), {wanted}
            )

    def test_an_index_at_run_time_covers_its_array_only(self):
        both = "layout(location = 0) DIR B { float x[3]; float y; float z[2]; } b;"
        code = "b.x[0] = v(10); b.x[2] = v(11); b.y = v(12); b.z[i] = v(13);"
        first = shader("vert", both.replace("DIR", "out"), code)
        for value, wanted in [("b.x[i]", {10, 11}), ("b.z[1]", {13}), ("b.y", {12})]:
            self.assertEqual(
                marks(self.trim(first, reader("frag", both.replace("DIR", "in"), value))), wanted
            )

    def test_the_unread_parts_of_one_store_are_not_computed(self):
        both = "struct S { vec4 p; float q; }; layout(location = 0) DIR S s;"
        second = reader("frag", both.replace("DIR", "in"), "s.p.yz.x")
        for code in (
            "s = S(vec4(v(10), v(11), vec2(v(12))), v(13));",
            "S t; t.q = v(13); t.p = vec4(v(11)); s = t;",
        ):
            first = shader("vert", both.replace("DIR", "out"), code)
            self.assertEqual(marks(self.trim(first, second, "-O")), {11})

    def test_a_value_that_is_computed_anyway_is_not_put_together_again(self):
        code = "gl_Position = a = vec4(v(10), v(11), v(12), v(13));"
        first = shader("vert", "layout(location = 0) out vec4 a;", code)
        trimmed = self.trim(first, reader("frag", "layout(location = 0) in vec4 a;", "a.x"))
        self.assertEqual(trimmed, support.spvt("opt", "-p", "dead-globals", stdin=first))


class RandomInterfaces(PairTest):
    """Each scalar gets a mark of its own, and just the marks that are read must stay."""

    def member(self, rng, name, structs, depth=0):
        """A declaration, the paths to its scalars, and the count of its locations."""
        kind = rng.choice(["float", "vec", "vec", "mat"] + ["struct"] * (depth < 2))
        size = rng.randint(2, 4)
        if kind == "struct":
            parts = [self.member(rng, f"m{i}", structs, depth + 1) for i in range(2)]
            type_name = f"S{len(structs)}"
            structs.append(f"struct {type_name} {{ {parts[0][0]}; {parts[1][0]}; }};")
            paths, count = (
                [f".{path}" for part in parts for path in part[1]],
                parts[0][2] + parts[1][2],
            )
        else:
            type_name, paths, count = {
                "float": ("float", [""], 1),
                "vec": (f"vec{size}", [f"[{i}]" for i in range(size)], 1),
                "mat": ("mat2", [f"[{i}][{j}]" for i in range(2) for j in range(2)], 2),
            }[kind]
        if rng.random() < 0.3:
            return (
                f"{type_name} {name}[2]",
                [f"{name}[{i}]{p}" for i in range(2) for p in paths],
                2 * count,
            )
        return f"{type_name} {name}", [name + path for path in paths], count

    def interface(self, rng):
        """Declarations with holes for the direction and for the array over vertices, and paths."""
        structs, lines, paths, location = [], [], [], 0
        for index in range(2):
            parts = [self.member(rng, f"f{i}", structs, 1) for i in range(2)]
            if rng.random() < 0.5:
                head, body = f"layout(location = {location})", f"{parts[0][0]}; {parts[1][0]};"
            else:  # The members have locations of their own, in the other order.
                head = ""
                body = f"layout(location = {location + parts[1][2]}) {parts[0][0]};"
                body += f"layout(location = {location}) {parts[1][0]};"
            lines.append(f"{head} DIR B{index} {{ {body} }} b{index}@;")
            paths += [f"b{index}@.{path}" for part in parts for path in part[1]]
            location += parts[0][2] + parts[1][2]
        return "\n".join(structs + lines), paths

    def test_every_pair_of_stages(self):
        pairs = "vert-tesc vert-geom vert-frag tesc-tese tese-geom tese-frag geom-frag mesh-frag"
        for seed, pair in enumerate(pairs.split()):
            rng, (one, two) = random.Random(seed), pair.split("-")
            declarations, paths = self.interface(rng)
            writes_at = {"tesc": "[gl_InvocationID]", "mesh": "[i]"}.get(one, "")
            reads_at = "" if two == "frag" else rng.choice(["[1]", "[i]"])
            read = rng.sample(range(len(paths)), min(3, len(paths)))
            first = shader(
                one,
                declarations.replace("DIR", "out").replace("@", writes_at and "[]"),
                "".join(f"{p} = v({10 + i});" for i, p in enumerate(paths)).replace("@", writes_at),
            )
            second = reader(
                two,
                declarations.replace("DIR", "in").replace("@", reads_at and "[]"),
                "+".join(paths[i] for i in read).replace("@", reads_at),
            )
            with self.subTest(seed=seed, pair=pair):
                trimmed = self.trim(first, second)
                self.assertEqual(marks(trimmed), {10 + i for i in read})
                self.assertEqual(outputs(trimmed), {"b0", "b1"})


class Stages(PairTest):
    def test_patch_outputs_and_tessellation_levels(self):
        first = shader(
            "tesc",
            "layout(location = 0) patch out float p[2]; layout(location = 2) out float q[];"
            "layout(location = 3) patch out P { float x; float y; } r[2];",
            "p[0] = v(10); p[1] = v(11); q[gl_InvocationID] = v(12); gl_TessLevelInner[0] = v(13);"
            "r[0].y = v(14); r[1].y = v(15);",
        )
        declarations = "layout(location = 0) patch in float p[2];"
        declarations += "layout(location = 3) patch in P { float x; float y; } r[2];"
        trimmed = self.trim(first, reader("tese", declarations, "p[1] + r[1].y"))
        self.assertEqual((marks(trimmed), outputs(trimmed)), ({11, 13, 15}, {"p", "r"}))

    def test_what_another_invocation_of_a_patch_reads_stays_an_output(self):
        first = shader(
            "tesc",
            "layout(location = 0) out float a[]; layout(location = 1) out float b[];",
            "a[gl_InvocationID] = v(10); b[gl_InvocationID] = v(11); barrier();"
            "gl_TessLevelOuter[0] = a[2];",
        )
        trimmed = self.trim(first, reader("tese", ""), "-O")
        self.assertEqual((marks(trimmed), outputs(trimmed)), ({10}, {"a"}))

    def test_an_output_that_only_its_own_stage_reads_becomes_private(self):
        for env in ("vulkan1.0", "vulkan1.2"):
            first = shader(
                "vert",
                "layout(location = 0) out vec2 a[2]; layout(location = 2) out float b;",
                "a[i].x = v(10); b = a[1].x;",
                env,
            )
            second = reader("frag", "layout(location = 2) in float b;", "b", env)
            for flags in ([], ["-O"]):
                trimmed = self.trim(first, second, *flags, env=env)
                self.assertEqual((marks(trimmed), outputs(trimmed)), ({10}, {"b"}))

    def test_the_member_of_a_block_that_is_read_back_stays(self):
        first = shader(
            "vert",
            "layout(location = 0) out B { float x; float y; } b;",
            "b.x = v(10); b.y = v(11); gl_Position = vec4(b.x);",
        )
        self.assertEqual(marks(self.trim(first, reader("frag", ""))), {10})

    def test_built_ins_go_only_where_the_rasterizer_is_not_next(self):
        code = "gl_Position = vec4(v(10)); gl_PointSize = v(11); gl_ClipDistance[0] = v(12);"
        first = shader("vert", "", code)
        self.assertEqual(marks(self.trim(first, reader("frag", ""))), {10, 11, 12})
        for stage in ("tesc", "geom"):
            trimmed = self.trim(first, reader(stage, "", "gl_in[0].gl_Position.x"))
            self.assertEqual(marks(trimmed), {10})
            self.assertIn("BuiltIn PointSize", support.disassemble(trimmed))

    def test_a_geometry_shader_that_passes_an_input_through_reads_it(self):
        first = shader(
            "vert",
            "layout(location = 0) out float a; layout(location = 1) out float b;",
            "a = v(10); b = v(11);",
        )
        second = support.compile_shader(
            """#version 460
            #extension GL_NV_geometry_shader_passthrough : require
            layout(triangles) in;
            layout(location = 1, passthrough) in B { float b; } inputs[];
            void main() {}""",
            stage="geom",
        )
        self.assertEqual(marks(self.trim(first, second)), {11})

    def test_transform_feedback_keeps_what_it_captures(self):
        first = shader(
            "vert",
            "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float a;"
            "layout(location = 1) out float b;"
            "layout(location = 2, xfb_buffer = 1) out B { layout(xfb_offset = 0) float x; } c;",
            "a = v(10); b = v(11); c.x = v(12);",
        )
        self.assertEqual(marks(self.trim(first, reader("frag", ""), "-O")), {10, 12})

    def test_a_mesh_keeps_its_indices_and_the_primitive_outputs_that_are_read(self):
        first = shader(
            "mesh",
            "layout(location = 0) perprimitiveEXT out float a[];"
            "layout(location = 1) perprimitiveEXT out float b[];"
            "layout(location = 2) out float c[];",
            "SetMeshOutputsEXT(3, 1); a[0] = v(10); b[0] = v(11); c[1] = v(12);"
            "gl_PrimitiveTriangleIndicesEXT[0] = uvec3(v(13));"
            "gl_MeshPrimitivesEXT[0].gl_Layer = int(v(14));",
        )
        trimmed = self.trim(
            first, reader("frag", "layout(location = 1) perprimitiveEXT in float b;", "b")
        )
        self.assertEqual((marks(trimmed), outputs(trimmed)), ({11, 13, 14}, {"b"}))

    def test_a_task_shader_keeps_its_payload(self):
        payload = "taskPayloadSharedEXT float p;"
        first = shader("task", payload, "p = v(10); EmitMeshTasksEXT(1, 1, 1);")
        self.assertEqual(marks(self.trim(first, shader("mesh", payload))), {10})


class Modules(PairTest):
    FIRST = Locations.WRITER
    READS_A = reader("frag", "layout(location = 0) in vec2 a;", "a.x")

    def linked(self, *modules):
        folder = support.temporary_folder(self)
        arguments = []
        for index, module in enumerate(modules):
            (folder / f"{index}").write_bytes(module)
            arguments += [f"{index}", "--rename-entry", f"{index}:main=e{index}"]
        return support.spvt("link", *arguments, cwd=folder)

    def test_one_module_can_hold_both_stages(self):
        both = self.linked(self.FIRST, self.READS_A)
        self.assertEqual(marks(self.trim(both, both)), {10})

    def test_the_inputs_of_another_stage_in_the_next_module_do_not_count(self):
        other = shader("vert", "layout(location = 2) in vec2 c;", "gl_Position = c.xyxy;")
        self.assertEqual(outputs(self.trim(self.FIRST, self.linked(self.READS_A, other))), {"a"})

    def test_a_missing_output_is_not_told_if_another_stage_may_lie_between(self):
        reads_more = reader("frag", "layout(location = 5) in float x;", "x")
        self.trim(self.FIRST, self.linked(reads_more, reader("geom", "")))

    def test_all_entry_points_of_the_next_stage_count_unless_one_is_named(self):
        second = self.linked(self.READS_A, reader("frag", "layout(location = 2) in vec2 c;", "c.x"))
        self.assertEqual(marks(self.trim(self.FIRST, second)), {10, 12})
        self.assertEqual(marks(self.trim(self.FIRST, second, "--next-entry", "e1")), {12})

    def test_stages_that_are_no_pair_are_refused(self):
        two_stages = self.linked(self.FIRST, reader("geom", ""))
        for first, second, message in [
            (self.READS_A, self.FIRST, "it has vertex shaders, and this has fragment shaders"),
            (reader("tesc", ""), self.READS_A, "is no next stage for this module"),
            (two_stages, self.READS_A, "could follow the vertex and geometry shaders"),
            (self.FIRST, b"nonsense", "next.spv"),
        ]:
            done = self.attempt(first, second)
            self.assertEqual((done.returncode, done.stdout), (1, b""))
            self.assertIn(message, done.stderr.decode())
        self.assertEqual(marks(self.trim(two_stages, self.READS_A, "--entry", "e0")), {10})

    def test_a_batch_shares_one_next_stage(self):
        folder = support.temporary_folder(self)
        for name in "ab":
            (folder / f"{name}.spv").write_bytes(self.FIRST)
        arguments = ["--next-stage", "-", "--out-dir", "out", "a.spv", "b.spv"]
        support.spvt("opt", *arguments, stdin=self.READS_A, cwd=folder)
        self.assertEqual(
            [marks(path.read_bytes()) for path in (folder / "out").iterdir()], [{10}] * 2
        )
