"""NonSemantic.Shader.DebugInfo.100 under the passes that remove what it describes."""

import re
import unittest

import support

SHADER = """#version 450
layout(binding = 0) buffer Data { uint words[]; };
uint never_read;
shared uint never_used;
uint triple(uint x) { return x * 3; }
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint wasted = i * 12345;
  words[i] = triple(i);
}
"""

TEXTURE_PARAMETER = """#version 450
layout(binding = 0) uniform sampler2D one, many[4];
layout(location = 0) out vec4 color;
vec4 tap(sampler2D source) { return texture(source, vec2(0)); }
void main() { color = tap(one) + tap(many[1]); }
"""

# Code that debug info could keep in memory, or from being inlined or flattened.
VARIED = """#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
struct Ray { vec3 dir; float len; float steps[4]; };
float scale = 1.0;
float shade(float x) { float y = x * x; if (y > 2.0) return 2.0; return y; }
void main() {
  Ray ray;
  ray.dir = normalize(v.xyz);
  ray.len = sqrt(v.w);
  for (int i = 0; i < int(v.w); i++) { scale *= v.x; ray.steps[i & 3] = scale; }
  float picked = 1.0;
  if (v.y > 0.0) picked = v.z;
  float unused = 5.0;
  if (v.z > 0.0) unused = sin(v.x);
  o = vec4(ray.dir * ray.len, shade(picked) + shade(ray.steps[int(v.y)]));
}
"""


def call_chain(length):
    """Tiny functions that each call the one before, and that main calls too."""
    functions = "".join(f"void f{i + 1}() {{ f{i}(); }}\n" for i in range(length))
    calls = "".join(f"f{i + 1}();\n" for i in range(length))
    head = "#version 450\nlayout(binding = 0) buffer B { uint w[]; };\nvoid f0() { w[0]++; }\n"
    return support.compile_shader(f"{head}{functions}void main() {{\n{calls}}}\n", "-gVS")


def values_of(text, name):
    """The operands behind the variable of each of its DebugValues."""
    string = re.search(rf'(%\w+) = OpString "{name}"', text)[1]
    variable = re.search(rf"(%\w+) = .* DebugLocalVariable {string} ", text)[1]
    return [rest.split() for rest in re.findall(rf"DebugValue {variable} (.*)", text)]


def definition(text, value):
    return re.search(rf"{value} = (Op\w+)", text)[1]


def convert(binary, *flags):
    result = support.spvt("opt", "--verify-each", *flags, stdin=binary)
    support.validate(result, "vulkan1.3")
    return result


def code_of(binary):
    """The opcodes in functions, without the debug instructions."""
    functions = support.disassemble(binary).partition(" = OpFunction ")[2]
    return [op for op in re.findall(r"\bOp\w+", functions) if op not in ("OpExtInst", "OpLine")]


class DebugInfo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.plain = support.compile_shader(SHADER, target_env="vulkan1.3")
        cls.debug = support.compile_shader(SHADER, "-gVS", target_env="vulkan1.3")

    def test_it_keeps_no_code_alive(self):
        for flags in (["-p", "dead-code,dead-globals"], ["-O"]):
            with self.subTest(flags):
                result = convert(self.debug, *flags)
                self.assertEqual(code_of(result), code_of(convert(self.plain, *flags)))
                self.assertNotIn("OpConstant %uint 12345", support.disassemble(result))
                self.assertIn("DebugLine", support.disassemble(result))

    def test_a_removed_variable_is_described_as_absent(self):
        text = support.disassemble(convert(self.debug, "-p", "dead-globals"))
        self.assertNotIn("OpVariable %_ptr_Workgroup", text)
        name = re.search(r'(%\w+) = OpString "never_used"', text)[1]
        operands = re.search(rf"DebugGlobalVariable {name} (.*)", text)[1].split()
        self.assertRegex(text, rf"{operands[6]} = OpExtInst %void %\w+ DebugInfoNone")

    def test_an_inlined_parameter_is_declared_only_where_it_gets_a_variable(self):
        binary = support.compile_shader(TEXTURE_PARAMETER, "-gVS", stage="frag")
        text = support.disassemble(convert(binary, "-p", "inline,dead-globals"))
        self.assertEqual(re.findall(r"DebugDeclare %\w+ (%\w+)", text), ["%one"])

    def test_stripping_leaves_the_code_alone(self):
        result = convert(self.debug, "-p", "strip-debug")
        self.assertNotRegex(
            support.disassemble(result), "Debug|OpString|Name|OpSource|non_semantic"
        )
        self.assertEqual(code_of(result), code_of(convert(self.plain)))


class OptimizedDebugInfo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.debug = support.compile_shader(VARIED, "-gVS", stage="frag", target_env="vulkan1.3")
        cls.text = support.disassemble(convert(cls.debug, "-O"))

    def test_stripping_first_or_last_gives_the_same_code(self):
        for passes in ("optimize", "promote,single-exit", "inline,promote,close"):
            with self.subTest(passes):
                last = convert(convert(self.debug, "-p", passes), "-p", "strip-debug")
                first = convert(self.debug, "-p", f"strip-debug,{passes}")
                self.assertEqual(code_of(last), code_of(first))

    def test_members_are_described_one_by_one(self):
        indices = [operands[2:] for operands in values_of(self.text, "ray")]
        self.assertEqual(indices, [["%uint_0"], ["%uint_1"]])
        self.assertRegex(self.text, r"DebugDeclare %\w+ %\w+ %\w+ %uint_2\n")

    def test_a_select_describes_the_variable_that_its_arms_did(self):
        self.assertEqual(definition(self.text, values_of(self.text, "picked")[-1][0]), "OpSelect")

    def test_no_stale_value_outlives_a_removed_branch(self):
        self.assertEqual(definition(self.text, values_of(self.text, "unused")[-1][0]), "OpUndef")

    def test_an_inlined_parameter_gets_its_value_in_the_inlined_scope(self):
        string = re.search(r'(%\w+) = OpString "x"', self.text)[1]
        variable = re.search(rf"(%\w+) = .* DebugLocalVariable {string} ", self.text)[1]
        scopes = []
        for before in self.text.split(f"DebugValue {variable} ")[:-1]:
            scopes.append(re.findall(r"DebugScope (.*)", before)[-1].split())
        self.assertEqual([len(scope) for scope in scopes], [2, 2])

    def test_chains_of_inlined_calls_stay_linear_in_size(self):
        small, large = (len(convert(call_chain(n), "-O")) for n in (100, 400))
        self.assertLess(large, 5 * small)
