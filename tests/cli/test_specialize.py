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


SIZED = """spvt 1
spirv 1.6
Capability Shader
Capability VulkanMemoryModel
Capability CooperativeMatrixKHR
Capability CooperativeVectorNV
Capability ReplicatedCompositesEXT
Extension "SPV_KHR_cooperative_matrix"
Extension "SPV_NV_cooperative_vector"
Extension "SPV_EXT_replicated_composites"
MemoryModel Logical, Vulkan
EntryPoint GLCompute, @main, "main"
ExecutionModeId @main, LocalSizeId(@width, 1u32, 1u32)
@n = SpecConstant 4 : i32 [SpecId(0)]
@width = SpecConstant 4 : u32 [SpecId(1)]
{declarations}
func @main() {{
  {code}
}}
"""


class Composites(unittest.TestCase):
    def run_with(self, setting, declarations, code=""):
        text = SIZED.format(declarations=declarations, code=code)
        support.validate(support.spvt("lift", stdin=text), "vulkan1.3")
        return support.run_spvt("opt", f"--spec={setting}", "--emit=spv", stdin=text)

    def result(self, setting, declarations, code=""):
        done = self.run_with(setting, declarations, code)
        self.assertEqual(done.stderr, b"")
        support.validate(done.stdout, "vulkan1.3")
        return support.disassemble(done.stdout)

    def test_each_kind_of_composite_becomes_plain(self):
        for declared, composite in [
            ("vec3<i32>", "SpecConstantCompositeReplicateEXT @n"),
            ("array<i32, 1000>", "SpecConstantCompositeReplicateEXT @n"),
            ("array<i32, @n>", "SpecConstantCompositeReplicateEXT @n"),
            ("TypeCooperativeVectorNV i32, @n", "SpecConstantCompositeReplicateEXT @n"),
            ("TypeCooperativeVectorNV i32, 2u32", "SpecConstantComposite @n, 1i32"),
            ("TypeCooperativeMatrixKHR i32, 3u32, 8u32, 8u32, 2u32", "SpecConstantComposite @n"),
        ]:
            with self.subTest(declared):
                declarations = f"""@T = {declared}
                    @all = {composite} : @T
                    @first = SpecConstantOp CompositeExtract @all, 0 : i32"""
                text = self.result("0=7", declarations)
                self.assertIn("%all = OpConstantComposite", text)
                self.assertIn("%first = OpConstant %int 7\n", text)

    def test_an_op_on_a_replicated_vector_is_evaluated(self):
        declarations = """@all = SpecConstantCompositeReplicateEXT @n : vec2<i32>
            @sum = SpecConstantOp IAdd @all, vec2<i32>(1, 2) : vec2<i32>"""
        text = self.result("0=7", declarations)
        self.assertIn("%sum = OpConstantComposite %v2int %int_8 %int_9\n", text)
        self.assertNotIn("%int_7 %int_7", text)

    def test_a_composite_waits_for_all_its_members(self):
        declarations = "@S = struct { i32\n i32\n u32 }\n"
        declarations += "@all = SpecConstantComposite @n, @n, @width : @S"
        self.assertIn("%all = OpSpecConstantComposite", self.result("0=7", declarations))

    def test_an_op_on_a_matrix_is_left_to_the_driver(self):
        declarations = """@T = TypeCooperativeMatrixKHR i32, 3u32, 8u32, 8u32, 2u32
            @all = SpecConstantComposite @n : @T
            @twice = SpecConstantOp IAdd @all, @all : @T"""
        self.assertIn("%twice = OpSpecConstantOp", self.result("0=7", declarations))

    def test_code_that_the_value_rules_out_stays_valid(self):
        declarations = "@back = SpecConstantOp ISub @n, 3i32 : i32"
        code = """%list = Variable Function : ptr<Function, array<u32, @n>>
            %is_long = SGreaterThan @n, 3i32 : bool
            if %is_long {
              %all = Load %list : array<u32, @n>
              %fourth = CompositeExtract %all, 3 : u32
              %changed = CompositeInsert %fourth, %all, 2 : array<u32, @n>
              %element = AccessChain %list, @back : ptr<Function, u32>
            }"""
        self.assertIn("%all 1\n", self.result("0=2", declarations, code))
        self.assertIn("%all 3\n", self.result("0=4", declarations, code))

    def test_values_that_no_valid_module_has(self):
        four = "1u32, 2u32, 3u32, 4u32 : array<u32, @n>"
        size = (
            "@size = SpecConstantComposite @width, 1u32, 1u32 : vec3<u32> [BuiltIn(WorkgroupSize)]"
        )
        for setting, declarations, code, message in [
            ("1=0", "", "", "a workgroup has no invocations"),
            ("1=0", size, "", "a workgroup has no invocations"),
            ("0=0", "@T = TypeCooperativeVectorNV u32, @n", "", "a vector has no lanes"),
            ("0=3", f"@c = SpecConstantComposite {four}", "", "4 members of a type that has 3"),
            ("0=5", "", f"%c = CompositeConstruct {four}", "4 members of a type that has 5"),
        ]:
            with self.subTest(message):
                done = self.run_with(setting, declarations, code)
                self.assertEqual((done.returncode, done.stdout), (1, b""))
                self.assertIn(message, done.stderr.decode())

    def test_a_long_series_of_settings(self):
        count = 3000
        declarations = ["@sum0 = Constant 0 : u32"]
        for i in range(2, count):
            declarations.append(f"@k{i} = SpecConstant 1 : u32 [SpecId({i})]")
            declarations.append(f"@sum{i - 1} = SpecConstantOp IAdd @sum{i - 2}, @k{i} : u32")
        text = SIZED.format(declarations="\n".join(declarations), code="")
        settings = [f"--spec={i}={i}" for i in reversed(range(2, count))]
        result = support.spvt("opt", *settings, stdin=text).decode()
        self.assertIn(f"@sum{count - 2} = {sum(range(2, count))}u32\n", result)
