"""spvt link, against spirv-link and on what the two do differently."""

import unittest
from pathlib import Path

import support

HEAD = """spvt 1
Capability Shader
Capability Linkage
MemoryModel Logical, GLSL450
"""

BUFFER = """
@list = distinct array<u32> [ArrayStride(4)]
@Block = struct [Block] { @list [Offset(0)] }
@buffer = Variable StorageBuffer : ptr<StorageBuffer, @Block> [DescriptorSet(0), Binding(0)]
@ids = Variable Input : ptr<Input, vec3<u32>> [BuiltIn(GlobalInvocationId)]
"""


def program(declarations, code, head=HEAD):
    """A compute shader that stores `%result`, which `code` computes from `%id`."""
    return f"""{head}EntryPoint GLCompute, @main, "main", @ids
ExecutionMode @main, LocalSize(1, 1, 1)
{BUFFER}{declarations}
func @main() {{
  %ids = Load @ids : vec3<u32>
  %id = CompositeExtract %ids, 0 : u32
  {code}
  %word = AccessChain @buffer, 0u32, %id : ptr<StorageBuffer, u32>
  Store %word, %result
}}
"""


def linkage(name, kind):
    return f'[LinkageAttributes("{name}", {kind})]'


def function(name, kind, body=None, signature="(%x: u32) -> u32"):
    text = f"func @{name}{signature} {linkage(name, kind)}"
    return f"{text} {{\n{body}\n}}\n" if body else f"{text}\n"


CALL_F = program(function("f", "Import"), "%result = call @f(%id) : u32")
TRIPLE = "%y = IMul %x, 3u32 : u32\nreturn %y"
EXPORT_F = HEAD + function("f", "Export", TRIPLE)

LIST = """
@{name} = struct {{ u32 [Offset(0)]
  @link [Offset({offset})] }}
@link = ptr<PhysicalStorageBuffer, @{name}> [OpTypeForwardPointer(PhysicalStorageBuffer)]
"""
ADDRESSES = HEAD.replace("spvt 1", "spvt 1\nspirv 1.5").replace(
    "MemoryModel Logical",
    "Capability PhysicalStorageBufferAddresses\nMemoryModel PhysicalStorageBuffer64",
)


class LinkTest(unittest.TestCase):
    def setUp(self):
        self.folder = support.temporary_folder(self)

    def write(self, modules):
        names = [f"{letter}.spv" for letter, _ in zip("abcdef", modules, strict=False)]
        for name, module in zip(names, modules, strict=True):
            binary = module if isinstance(module, bytes) else support.spvt("lift", stdin=module)
            Path(self.folder, name).write_bytes(binary)
        return names

    def link(self, *modules, flags=(), target_env="vulkan1.3"):
        linked = support.spvt("link", *flags, *self.write(modules), cwd=self.folder)
        support.validate(linked, None if flags else target_env)
        return linked

    def error(self, *modules, flags=()):
        done = support.run_spvt("link", *flags, *self.write(modules), cwd=self.folder)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        return done.stderr.decode()

    def count(self, module, instruction):
        return support.disassemble(module).count(instruction)


class AgainstSpirvLink(LinkTest):
    def compare(self, *modules):
        """Returns what the program computes, in either order of its files."""
        support.output("spirv-link", *self.write(modules), "-o", "peer.spv", cwd=self.folder)
        wanted = support.execute(Path(self.folder, "peer.spv").read_bytes())
        self.assertEqual(support.execute(self.link(*modules)), wanted)
        self.assertEqual(support.execute(self.link(*reversed(modules))), wanted)
        return wanted

    def test_a_function(self):
        self.assertEqual(self.compare(CALL_F, EXPORT_F), [3 * i for i in range(64)])

    def test_a_chain_of_three_with_control_flow_and_an_extended_set(self):
        loop = """%sum: u32 = loop (%i: u32 = 0, %total: u32 = 0) {
            %more = ULessThan %i, %x : bool
            break (%total) unless %more
            %term = call @g(%i) : u32
            %next = IAdd %total, %term : u32
          } continuing {
            %step = IAdd %i, 1u32 : u32
            repeat (%step, %next)
          }
          %least = glsl.UMax %sum, 5u32 : u32
          return %least"""
        head = HEAD.replace("MemoryModel", 'ExtInstImport "GLSL.std.450"\nMemoryModel')
        middle = head + function("g", "Import") + function("f", "Export", loop)
        last = head + function("g", "Export", "%y = glsl.UMin %x, 7u32 : u32\nreturn %y")
        wanted = [max(5, sum(min(k, 7) for k in range(i))) for i in range(64)]
        self.assertEqual(self.compare(CALL_F, middle, last), wanted)

    def test_a_variable_with_an_initial_value(self):
        def counter(kind, initial=""):
            return f"@n = Variable Private{initial} : ptr<Private, u32> {linkage('n', kind)}\n"

        add = "%old = Load @n : u32\n%new = IAdd %old, %x : u32\nStore @n, %new\nreturn %old"
        code = "%a = call @f(%id) : u32\n%b = Load @n : u32\n%result = IMul %a, %b : u32"
        main = program(counter("Import") + function("f", "Import"), code)
        library = HEAD + counter("Export", ", 9u32") + function("f", "Export", add)
        self.assertEqual(self.compare(main, library), [9 * (9 + i) for i in range(64)])

    def test_structs_whose_names_differ(self):
        def pair(name):
            return f"@{name} = struct {{ u32\n array<u32, 2> }}\n"

        body = "%a = CompositeExtract %x, 0 : u32\n%b = CompositeExtract %x, 1, 1 : u32\n"
        body += "%y = ISub %b, %a : u32\nreturn %y"
        code = "%x = CompositeConstruct %id, array<u32, 2>(1, 99) : @Mine\n"
        code += "%result = call @f(%x) : u32"
        main = program(pair("Mine") + function("f", "Import", None, "(%x: @Mine) -> u32"), code)
        library = HEAD + pair("Yours") + function("f", "Export", body, "(%x: @Yours) -> u32")
        self.assertEqual(self.compare(main, library), [99 - i for i in range(64)])

    def test_glsl_compiled_separately(self):
        source = """#version 450
        uint f(uint x) { uint n = 0u; for (; x > 1u; n++) x = x % 2u == 0u ? x / 2u : 3u * x + 1u;
                         return n; }"""
        library = support.compile_shader(source, "--no-link")
        code = "%x = Variable Function : ptr<Function, u32>\nStore %x, %id\n"
        code += "%result = call @f(%x) : u32"
        imported = function("f", "Import", None, "(%x: ptr<Function, u32>) -> u32")
        self.assertEqual(
            self.compare(program(imported, code), library)[:8], [0, 0, 1, 7, 2, 5, 8, 16]
        )


class Merging(LinkTest):
    def test_a_program_keeps_no_linkage(self):
        self.assertEqual(self.count(self.link(CALL_F, EXPORT_F), "Linkage"), 0)

    def test_a_library_links_again(self):
        forward = function("g", "Import") + function(
            "f", "Export", "%y = call @g(%x) : u32\nreturn %y"
        )
        partial = self.link(HEAD + forward, flags=["--library", "--partial"])
        library = self.link(partial, HEAD + function("g", "Export", TRIPLE), flags=["--library"])
        self.assertEqual((self.count(library, " Export"), self.count(library, " Import")), (2, 0))
        self.assertEqual(support.execute(self.link(CALL_F, library))[:3], [0, 3, 6])

    def test_one_link_once_definition_stays(self):
        head = HEAD.replace("MemoryModel", 'Extension "SPV_KHR_linkonce_odr"\nMemoryModel')
        once = head + function("f", "LinkOnceODR", TRIPLE)
        linked = self.link(CALL_F, once, once)
        self.assertEqual((self.count(linked, "OpIMul"), self.count(linked, "OpExtension")), (1, 1))

    def test_the_interface_gains_what_a_library_uses_once(self):
        body = """%ids = Load @ids : vec3<u32>
          %id = CompositeExtract %ids, 0 : u32
          Store @own, %id
          %word = AccessChain @buffer, 0u32, %id : ptr<StorageBuffer, u32>
          %old = Load %word : u32
          %y = IAdd %old, %x : u32
          return %y"""
        own = "@own = Variable Private : ptr<Private, u32>\n"
        newer = HEAD.replace("spvt 1", "spvt 1\nspirv 1.5")
        linked = self.link(CALL_F, newer + BUFFER + own + function("f", "Export", body))
        self.assertIn('"main" %ids %buffer %own\n', support.disassemble(linked))
        self.assertEqual(support.execute(linked), [2 * i for i in range(64)])

    def list_user(self, kind, name, offset=8):
        body = "return 0" if kind == "Export" else None
        types = LIST.format(name=name, offset=offset)
        return ADDRESSES + types + function("f", kind, body, f"(%x: @{name}) -> u32")

    def test_recursive_types_unify(self):
        pair = self.list_user("Import", "Node"), self.list_user("Export", "Cell")
        self.assertEqual(self.count(self.link(*pair, flags=["--library"]), "OpTypeStruct"), 1)

    def test_recursive_types_unify_without_a_symbol(self):
        module = ADDRESSES + LIST.format(name="Node", offset=8)
        linked = self.link(module, module, module, flags=["--library"])
        self.assertEqual(self.count(linked, "OpTypeStruct"), 1)

    def test_a_cycle_equals_itself_unrolled(self):
        twice = LIST.format(name="Odd", offset=8).replace("@link [", "@back [")
        twice = (
            "@Even = struct { u32 [Offset(0)]\n @link [Offset(8)] }\n"
            f"@back = ptr<PhysicalStorageBuffer, @Even>\n{twice}"
        )
        user = ADDRESSES + twice + function("f", "Import", None, "(%x: @Odd) -> u32")
        linked = self.link(user, self.list_user("Export", "Node"), flags=["--library"])
        self.assertEqual(self.count(linked, "OpTypeStruct"), 1)

    def test_recursive_types_differ_in_a_decoration(self):
        pair = self.list_user("Import", "Node"), self.list_user("Export", "Node", offset=16)
        self.assertIn("parameter 1 differ", self.error(*pair, flags=["--library"]))

    def test_each_entry_point_keeps_its_workgroup_size(self):
        def shader(name, size):
            source = f"#version 450\nlayout(local_size_x = {size}) in;\nvoid main() {{}}"
            return support.compile_shader(source, "--source-entrypoint", "main", "-e", name)

        text = support.disassemble(self.link(shader("small", 4), shader("large", 64)))
        self.assertNotIn("BuiltIn WorkgroupSize", text)
        self.assertIn("%small LocalSize 4 1 1", text)
        self.assertIn("%large LocalSize 64 1 1", text)


class Errors(LinkTest):
    def test_missing(self):
        self.assertEqual(
            self.error(CALL_F, HEAD + function("g", "Export", TRIPLE)),
            "error: the symbol 'f' is imported by a.spv, but not exported by b.spv\n",
        )

    def test_duplicate(self):
        self.assertEqual(
            self.error(CALL_F, EXPORT_F, EXPORT_F),
            "error: the symbol 'f' is exported by both b.spv and c.spv\n",
        )

    def test_mismatched(self):
        variable = f"@f = Variable Private : ptr<Private, u32> {linkage('f', 'Export')}\n"
        for export, cause in [
            (
                function("f", "Export", "return 0", "(%x: i32) -> u32"),
                "the types of parameter 1 differ",
            ),
            (function("f", "Export", "return 0", "(%x: u32) -> i32"), "their return types differ"),
            (function("f", "Export", "return 0", "() -> u32"), "they have 1 and 0 parameters"),
            (variable, "only one of them is a function"),
        ]:
            self.assertEqual(
                self.error(CALL_F, HEAD + export),
                f"error: the symbol 'f' in a.spv does not match the one in b.spv: {cause}\n",
            )

    def test_two_entry_points_of_one_name(self):
        self.assertIn("'main' is in both a.spv and b.spv", self.error(CALL_F, CALL_F, EXPORT_F))

    def test_memory_models(self):
        message = self.error(CALL_F, EXPORT_F.replace("GLSL450", "Simple"))
        self.assertIn("a.spv and b.spv have different memory models", message)

    def test_no_entry_point(self):
        self.assertIn("as a library", self.error(EXPORT_F))

    def test_misuse(self):
        for arguments in ([], ["-", "-"], ["absent.spv"]):
            self.assertEqual(support.run_spvt("link", *arguments, cwd=self.folder).returncode, 2)


def with_version(version, text):
    return text.replace("spvt 1", f"spvt 1\nspirv {version}")


def reader(variable, member=""):
    """The export `f`, which reads a u32 from the variable @v."""
    body = f"%all = Load @v : {member or 'u32'}\n"
    body += "%y = CompositeExtract %all, 0 : u32\nreturn %y" if member else "return %all"
    return HEAD + variable + function("f", "Export", body)


class EntryPoints(LinkTest):
    def both_use(self, main, library, types=("", "")):
        """Two modules that each read their own variable @v."""
        code = f"%mine = Load @v : {types[0] or 'u32'}\n%result = call @f(%id) : u32"
        return program(main + function("f", "Import"), code), reader(library, types[1])

    def block(self, storage, name, offset=0, attributes=""):
        return f"""@{name} = struct [Block] {{ u32 [Offset({offset})] }}
            @v = Variable {storage} : ptr<{storage}, @{name}> {attributes}\n"""

    def test_push_constants_that_differ_in_names_become_one(self):
        blocks = self.block("PushConstant", "A"), self.block("PushConstant", "B")
        linked = self.link(*self.both_use(*blocks, ("@A", "@B")))
        self.assertEqual(self.count(linked, "= OpVariable %_ptr_PushConstant"), 1)

    def test_push_constants_that_differ(self):
        blocks = self.block("PushConstant", "A"), self.block("PushConstant", "B", offset=4)
        self.assertIn(
            "'main' would get its PushConstant variable from both a.spv and b.spv",
            self.error(*self.both_use(*blocks, ("@A", "@B"))),
        )

    def test_push_constants_that_no_entry_point_shares_may_differ(self):
        unused = HEAD + self.block("PushConstant", "B", 4) + function("f", "Export", TRIPLE)
        main, _ = self.both_use(self.block("PushConstant", "A"), "", ("@A", ""))
        self.assertEqual(self.count(self.link(main, unused), "= OpVariable %_ptr_PushConstant"), 2)

    def test_inputs_that_differ(self):
        for decoration, slot in [
            ("BuiltIn(LocalInvocationIndex)", "the built-in LocalInvocationIndex"),
            ("Location(3)", "Input location 3"),
        ]:
            plain = f"@v = Variable Input : ptr<Input, u32> [{decoration}]\n"
            relaxed = plain.replace("]", ", RelaxedPrecision]")
            self.assertIn(f"would get {slot} from both", self.error(*self.both_use(plain, relaxed)))

    def test_a_workgroup_block_beside_a_plain_variable(self):
        plain = "@v = Variable Workgroup : ptr<Workgroup, u32>\n"
        modules = self.both_use(plain, self.block("Workgroup", "B"), ("", "@B"))
        self.assertIn("all must be Aliased blocks", self.error(*modules))

    def test_a_library_that_writes_the_depth(self):
        main = f"""{HEAD}EntryPoint Fragment, @main, "main"
            ExecutionMode @main, OriginUpperLeft
            {function("f", "Import", None, "()")}
            func @main() {{ call @f() }}"""
        depth = "@depth = Variable Output : ptr<Output, f32> [BuiltIn(FragDepth)]\n"
        library = HEAD + depth + function("f", "Export", "Store @depth, 0.5f32", "()")
        self.assertEqual(self.count(self.link(main, library), "DepthReplacing"), 1)

    def test_old_float_controls_under_a_fast_math_default(self):
        features = 'Capability FloatControls2\nExtension "SPV_KHR_float_controls2"\nMemoryModel'
        main = CALL_F.replace("MemoryModel", features)
        main += "ExecutionModeId @main, FPFastMathDefault(f32, 0u32)\n"
        for decoration in ("NoContraction", "FPFastMathMode(Fast)"):
            body = f"%sum = FAdd 1f32, 2f32 : f32 [{decoration}]\nreturn %x"
            message = self.error(main, HEAD + function("f", "Export", body))
            self.assertIn("'main' of a.spv has FPFastMathDefault", message)
            self.assertIn("which b.spv has", message)
        uncalled = EXPORT_F + function("g", "Export", body.replace(decoration, "NoContraction"))
        self.assertEqual(self.count(self.link(main, uncalled), "NoContraction"), 1)


class Versions(LinkTest):
    def test_dropped_ops_are_replaced(self):
        head = "spvt 1\nCapability Kernel\nCapability Addresses\nCapability Linkage\n"
        head += "MemoryModel Physical64, OpenCL\n"
        body = """%differ = LessOrGreater 1f32, 2f32 : bool
            %old = AtomicCompareExchangeWeak %p, 1u32, 0u32, 0u32, 1u32, 2u32 : u32"""
        old = head + function("f", "Export", body, "(%p: ptr<CrossWorkgroup, u32>)")
        linked = self.link(old, with_version("1.6", head), flags=["--library"])
        self.assertEqual(self.count(linked, "OpFOrdNotEqual"), 1)
        self.assertEqual(self.count(linked, "OpAtomicCompareExchange "), 1)
        self.assertEqual(self.count(self.link(old, head, flags=["--library"]), "Weak"), 1)

    def test_dropped_types_are_refused(self):
        for declaration, what in [
            ("@S = struct [BufferBlock] { u32 [Offset(0)] }", "a BufferBlock"),
            ("@T = sampled_image<image<f32, Buffer, 0, 0, 0, 1, Unknown>>", "a sampled image of"),
        ]:
            message = self.error(with_version("1.6", CALL_F), EXPORT_F + declaration)
            self.assertIn(f"b.spv has {what}", message)

    def test_a_layout_in_private_memory_gets_a_warning(self):
        variable = "@S = struct { u32 [Offset(0)] }\n@v = Variable Private : ptr<Private, @S>\n"
        for version, warns in (("1.4", False), ("1.5", True)):
            names = self.write([with_version(version, CALL_F), reader(variable, "@S")])
            done = support.run_spvt("link", *names, cwd=self.folder)
            self.assertEqual((done.returncode, b"warning: b.spv keeps" in done.stderr), (0, warns))


class DebugInfo(LinkTest):
    def test_it_follows_the_variable_that_stands_for_an_import(self):
        head = HEAD + 'Extension "SPV_KHR_non_semantic_info"\n'
        head += 'ExtInstImport "NonSemantic.Shader.DebugInfo.100"\nString "n"\n'
        importer = f"""{head}@n = Variable Private : ptr<Private, u32> {linkage("n", "Import")}
            @1 = debug.DebugSource "n"
            @2 = debug.DebugCompilationUnit 1u32, 4u32, @1, 1u32
            @3 = debug.DebugTypeBasic "n", 32u32, 4u32, 0u32
            debug.DebugGlobalVariable "n", @3, @1, 1u32, 0u32, @2, "n", @n, 0u32"""
        exporter = f"{HEAD}@n = Variable Private, 9u32 : ptr<Private, u32> {linkage('n', 'Export')}"
        linked = self.link(importer, exporter, flags=["--library"])
        self.assertRegex(support.disassemble(linked), r"DebugGlobalVariable .* %n ")

    def test_two_inputs_with_all_of_it(self):
        def shader(name):
            source = "#version 450\nlayout(binding = 0) buffer B { uint w[]; };\n"
            source += "uint twice(uint x) { return 2 * x; }\nvoid main() { w[0] = twice(w[1]); }"
            return support.compile_shader(source, "-gVS", "--source-entrypoint", "main", "-e", name)

        linked = self.link(shader("f"), support.spvt("opt", "-O", stdin=shader("g")))
        self.assertEqual(self.count(linked, "DebugCompilationUnit"), 2)
