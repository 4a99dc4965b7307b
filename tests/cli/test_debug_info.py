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
