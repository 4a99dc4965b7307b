"""`check --lint`. In each shader, the lines that end with `// !` are those that it must warn of."""

import re
import unittest

import support

FRAGMENT = """\
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform Settings { int mode; };
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int material;
layout(location = 0) out vec4 color;
"""
COMPUTE = """\
#version 450
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint n; };
"""


def lint(module, *flags):
    done = support.run_spvt("check", "--lint", *flags, stdin=module)
    return done.returncode, done.stderr.decode()


class LintTest(unittest.TestCase):
    def expect(self, head, code):
        """The same lines before and after promotion, where values replace the variables."""
        source = head + code
        marked = [n for n, line in enumerate(source.splitlines(), 1) if line.endswith("// !")]
        binary = support.compile_shader(source, "-g", stage="frag" if head == FRAGMENT else "comp")
        for module in (support.spvt("opt", "-p", "promote", stdin=binary), binary):
            status, messages = lint(module)
            warned = sorted(map(int, re.findall(r"^  from shader\.\w+:(\d+)", messages, re.M)))
            self.assertEqual((status, warned), (0, marked), messages)
        return messages

    def test_what_needs_a_quad(self):
        messages = self.expect(
            FRAGMENT,
            """void main() {
              color = texture(image, uv);
              if (uv.x > 0.5) {
                color += texture(image, uv);  // !
                color.xy += fwidth(uv);  // !
                color.xy += textureQueryLod(image, uv);  // !
                color += textureLod(image, uv, 0.0) + textureGrad(image, uv, uv, uv);
                color += textureGather(image, uv) + texelFetch(image, ivec2(uv), 0);
                color.xy += interpolateAtCentroid(uv);
              }
              color.xy += dFdx(uv);
            }""",
        )
        self.assertEqual(messages.count("warning: an implicit-LOD sample"), 1)
        self.assertEqual(messages.count("warning: a derivative"), 2)

    def test_a_quad_agrees_on_uniforms_and_on_its_primitive(self):
        self.expect(
            FRAGMENT,
            """void main() {
              if (mode == 1 || material == 2 || gl_FrontFacing) color = texture(image, uv);
              for (int i = 0; i < mode; i++) {
                if (uv.x > float(i)) continue;
                color.x += 1.0;
              }
              for (int i = 0; i < material; i++) color += texture(image, uv);
            }""",
        )

    def test_a_loop_that_some_leave_early(self):
        self.expect(
            FRAGMENT,
            """void main() {
              for (int i = 0; i < 8; i++) {
                color += texture(image, uv);  // !
                if (color.a > 1.0) break;
              }
              color += texture(image, uv);
            }""",
        )

    def test_a_kill_parts_a_quad_even_from_a_callee_and_a_demote_does_not(self):
        messages = self.expect(
            FRAGMENT,
            """void clip(float x) { if (x < 0.0) discard; }
            void main() {
              if (uv.y < 0.0) demote;
              clip(float(mode));
              color = texture(image, uv);
              if (uv.x > 1.0) clip(0.0);
              color += texture(image, uv);  // !
            }""",
        )
        self.assertIn("the if at shader.frag:13", messages)

    def test_barriers(self):
        self.expect(
            COMPUTE,
            """void main() {
              if (gl_WorkGroupID.x < n || gl_LocalInvocationID.y == 0) barrier();
              if (subgroupAny(gl_LocalInvocationIndex == 0)) barrier();  // !
              if (gl_LocalInvocationIndex == 0) { memoryBarrier(); subgroupBarrier(); }
              barrier();
              if (gl_GlobalInvocationID.x >= n) return;
              barrier();  // !
            }""",
        )

    def test_a_workgroup_of_one_cannot_part(self):
        self.expect(
            COMPUTE.replace("64", "1"),
            "void main() { if (gl_GlobalInvocationID.x + gl_LocalInvocationIndex < n) barrier(); }",
        )

    def test_a_message_has_the_op_the_branch_the_cause_and_the_divergent_call(self):
        messages = self.expect(
            FRAGMENT,
            """vec4 fetch() { return texture(image, uv); }  // !
            void main() {
              color = fetch();
              if (uv.x < 0.0) discard;
              color += fetch();
            }""",
        )
        self.assertRegex(
            messages,
            r"warning: an implicit-LOD sample that only some of a quad may reach\n"
            r"    %\d+ = ImageSampleImplicitLod .*\n"
            r"  they diverge at the if at shader.frag:11, where some leave by the Kill at .*:11\n"
            r"    if %\d+ \{\n"
            r"  which depends on 'uv', loaded at shader.frag:11\n"
            r"  DemoteToHelperInvocation would keep the quad whole\n"
            r"  from shader.frag:8\n"
            r"  in 'fetch\(', called from shader.frag:12\n",
        )

    def test_text_without_names(self):
        for head, stage, code, cause in [
            (FRAGMENT, "frag", "if (uv.x < 0.0) color.x = dFdx(uv.y);", "Location 0"),
            (COMPUTE, "comp", "if (gl_LocalInvocationID.x < n) barrier();", "LocalInvocationId"),
        ]:
            binary = support.compile_shader(f"{head}void main() {{ {code} }}", "-g0", stage=stage)
            text = support.spvt("lower", stdin=binary)
            branch = text[: text.index(b"  if %")].count(b"\n") + 1
            status, messages = lint(text, "--target-env", "vulkan1.1")
            self.assertEqual(status, 0)
            self.assertIn(f"they diverge at the if at line {branch}\n", messages)
            self.assertIn(f"depends on {cause}, loaded at line", messages)
            self.assertEqual(support.run_spvt("check", stdin=text).stderr, b"")

    def test_warnings_end_at_a_cap(self):
        code = "void main() { if (gl_LocalInvocationIndex < n) {" + "barrier();" * 103 + "} }"
        _, messages = lint(support.compile_shader(COMPUTE + code))
        self.assertEqual(messages.count("warning: a barrier"), 100)
        self.assertIn("3 more such places are not shown", messages)
