"""`spvt opt --spec ID=VALUE`."""

import unittest

import support

SHADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 9) in;
layout(constant_id = 0) const bool flag = true;
layout(constant_id = 1) const int count = 2;
layout(constant_id = 2) const uint twin = 2;
layout(constant_id = 3) const float scale = 1.0;
layout(binding = 0) buffer Data { uint words[]; };
const ivec2 pair = ivec2(count * 3, 5);
shared uint table[count + 1];
void main() {
  uint i = gl_GlobalInvocationID.x;
  table[count] = i;
  if (flag) words[i] = 1; else words[i] = table[count] * pair.x + twin + uint(scale * 8.0);
}
"""

# A constant of each type, whose SpecId is its place here.
TYPES = ["Bool", "Int 8 1", "Int 16 0", "Int 32 1", "Int 64 1", "Int 64 0"]
TYPES += ["Float 16", "Float 32", "Float 64"]


def constants_module():
    lines = [f"OpCapability {name}" for name in ["Shader", "Linkage", "Int8", "Int16", "Int64"]]
    lines += ["OpCapability Float16", "OpCapability Float64", "OpMemoryModel Logical GLSL450"]
    lines += [f"OpDecorate %c{i} SpecId {i}" for i in range(len(TYPES))]
    for i, name in enumerate(TYPES):
        lines.append(f"%t{i} = OpType{name}")
        lines.append(f"%c{i} = OpSpecConstant %t{i} 0" if i else "%c0 = OpSpecConstantFalse %t0")
    return support.assemble("\n".join(lines))


def specialize(binary, *settings, flags=()):
    result = support.spvt("opt", *(f"--spec={s}" for s in settings), *flags, stdin=binary)
    support.validate(result)
    return result


class Specialize(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.shader = support.compile_shader(SHADER)
        cls.constants = constants_module()

    def test_the_shader_computes_with_the_new_values(self):
        for flags in ((), ("-O",)):
            result = specialize(self.shader, "0=false", "1=7", "3=0.5", flags=flags)
            self.assertEqual(support.execute(result), [i * 21 + 2 + 4 for i in range(64)])

    def test_what_follows_from_a_constant_is_evaluated(self):
        text = support.disassemble(specialize(self.shader, "1=7", "9=4"))
        self.assertNotIn("OpSpecConstantOp", text)
        self.assertNotIn("OpSpecConstantComposite", text)
        self.assertIn("OpTypeArray %uint %int_8", text)
        self.assertIn("%gl_WorkGroupSize = OpConstantComposite %v3uint %uint_4 %uint_1", text)

    def test_other_constants_stay_open(self):
        text = support.disassemble(specialize(self.shader, "0=false", "1=2", flags=["-O"]))
        self.assertNotIn("OpBranchConditional", text)
        self.assertEqual([f"SpecId {i}" in text for i in range(4)], [False, False, True, True])
        self.assertIn("%twin = OpSpecConstant %uint 2", text)

    def test_values_of_each_type(self):
        for setting, expected in {
            "0=true": "OpConstantTrue %bool",
            "0=0": "OpConstantFalse %bool",
            "1=-128": "OpConstant %char -128",
            "1=0xFF": "OpConstant %char -1",
            "2=65535": "OpConstant %ushort 65535",
            "3=010": "OpConstant %int 10",
            "4=-9223372036854775808": "OpConstant %long -9223372036854775808",
            "5=18446744073709551615": "OpConstant %ulong 18446744073709551615",
            "6=0.1": "OpConstant %half 0x1.998p-4",
            "7=-0.0": "OpConstant %float -0",
            "7=inf": "OpConstant %float 0x1p+128",
            "8=2.5e3": "OpConstant %double 2500",
        }.items():
            with self.subTest(setting):
                text = support.disassemble(specialize(self.constants, setting))
                self.assertIn(expected + "\n", text)

    def test_unfit_settings_are_misuse(self):
        for setting, message in {
            "0=yes": "constant 0 takes true or false, not 'yes'",
            "1=128": "takes an integer from -128 to 127, not '128'",
            "2=-1": "takes an integer from 0 to 65535, not '-1'",
            "3=1.5": "not '1.5'",
            "3=": "not ''",
            "5=18446744073709551616": "takes an integer from 0 to 18446744073709551615",
            "6=70000": "takes a number that fits a 16-bit float",
            "7=1e39": "takes a number that fits a 32-bit float",
            "8=1,5": "not '1,5'",
            "77=1": "no specialization constant has the id 77",
            "count=1": "--spec takes ID=VALUE",
            "3": "--spec takes ID=VALUE",
        }.items():
            with self.subTest(setting):
                done = support.run_spvt("opt", "--spec", setting, stdin=self.constants)
                self.assertEqual((done.returncode, done.stdout), (2, b""))
                self.assertIn(message, done.stderr.decode())

    def test_an_id_given_twice_is_misuse(self):
        done = support.run_spvt("opt", "--spec=3=1", "--spec=3=2", stdin=self.constants)
        self.assertEqual(done.returncode, 2)
        self.assertIn("--spec sets 3 twice", done.stderr.decode())

    def test_an_array_must_keep_an_element(self):
        done = support.run_spvt("opt", "--spec", "1=-1", stdin=self.shader)
        self.assertEqual(done.returncode, 1)
        self.assertIn("set to -1, an array has no elements", done.stderr.decode())
