"""The Python package, as a build puts it together or as pip installs it."""

import _thread
import array
import copy
import ctypes
import gc
import html
import io
import pickle
import signal
import struct
import sys
import threading
import unittest

import spvt
import support

LOOP = (support.ROOT / "tests" / "bindings" / "loop.spvt").read_text()
COLLATZ = support.compile_shader((support.ROOT / "samples" / "collatz.comp").read_text())


def value(module, name):
    for node in [*module.globals, *module.walk()]:
        inputs = [found for region in node for found in region.inputs]
        for found in [*node.results, *inputs]:
            if found.name == name:
                return found
    raise KeyError(name)


def node(module, name):
    found = value(module, name)
    return found.node or found.region.owner


class ConvertingTest(unittest.TestCase):
    def test_each_pipeline_gives_the_bytes_of_the_command(self):
        shader = support.compile_shader(
            "#version 450\nlayout(binding = 0) buffer B { float x[]; };\n"
            "void main() { for (int i = 0; i < 4; i++) x[i] = x[i] * 2 * 3; }"
        )
        results = set()
        for flags, options in [
            (["-O"], {}),
            (["-Os"], {"size": True}),
            (["-O", "--fast-math"], {"fast_math": True}),
            (["-Os", "--fast-math"], {"size": True, "fast_math": True}),
        ]:
            binary = spvt.lower(shader).optimize(**options).lift()
            self.assertEqual(binary, support.spvt("opt", *flags, stdin=shader), flags)
            results.add(binary)
        self.assertGreater(len(results), 1)

    def test_any_buffer_is_read(self):
        words = array.array("I", COLLATZ)
        spaced = array.array("I", [part for word in words for part in (word, 0)])
        expected = support.spvt("opt", stdin=COLLATZ)
        for data in bytearray(COLLATZ), words, memoryview(spaced)[::2]:
            self.assertEqual(spvt.lower(data).lift(), expected)
        self.assertRaises(TypeError, spvt.lower, "text")

    def test_files_of_either_form_load_however_they_were_saved(self):
        folder = support.temporary_folder(self)
        text = spvt.lower(COLLATZ).text()
        self.assertEqual(text, support.spvt("lower", stdin=COLLATZ).decode())
        saved = b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode()
        for name, data in ("a.spv", COLLATZ), ("é.spvt", saved):
            (folder / name).write_bytes(data)
            self.assertEqual(spvt.load(folder / name).text(), text)

    def test_copies_are_independent_and_keep_the_target(self):
        module = spvt.parse(LOOP, "loop").set_target("vulkan1.1")
        for other in module.clone(), copy.deepcopy(module), pickle.loads(pickle.dumps(module)):
            self.assertEqual((other.name, spvt.diff(module, other)), ("loop", ""))
            self.assertRaisesRegex(spvt.BadInputError, "Linkage", other.check)
            self.assertIn("-    %quotient", spvt.diff(module, other.run_passes("dead-code")))

    def test_a_notebook_gets_the_page_in_a_frame(self):
        module = spvt.parse(LOOP, '"></iframe><b>')
        shown = module._repr_html_()
        self.assertEqual(shown.count("<"), 2)
        page = html.unescape(shown.split('srcdoc="')[1].removesuffix('"></iframe>'))
        self.assertEqual(page.replace("<base href='about:srcdoc'>", "", 1), module.html())
        self.assertNotEqual(page, module.html())
        node(module, "square").erase()
        self.assertRegex(module._repr_html_(), r"(?s)^<pre>.*has been erased.*func @sum")

    def test_names(self):
        self.assertEqual(spvt.opcode_name(spvt.opcode("IAdd")), "IAdd")
        self.assertEqual(spvt.enumerant("GLSL.std.450", "Sqrt"), 31)
        self.assertRaisesRegex(ValueError, 'without "Op"', spvt.opcode, "OpIAdd")
        self.assertRaises(ValueError, spvt.enumerant, "BuiltIn", "Nothing")
        self.assertIn("vulkan1.3", spvt.targets())
        listed = support.spvt("opt", "--list-passes").decode().splitlines()
        self.assertEqual(spvt.passes(), dict(line.split(None, 1) for line in listed))
        self.assertIn(spvt.__version__, support.spvt("--version").decode())


class ErrorTest(unittest.TestCase):
    def test_bad_input_has_its_diagnostics(self):
        with self.assertRaises(spvt.BadInputError) as caught:
            spvt.parse("spvt 1\nCapability Nothing\n", "in.spvt")
        [found] = caught.exception.diagnostics
        self.assertEqual((found.file, found.line, found.column), ("in.spvt", 2, 12))
        self.assertIn(found.message, str(caught.exception))
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).diagnostics, [found])
        self.assertRaises(spvt.BadInputError, spvt.lower, COLLATZ[:-8])

    def test_a_stale_handle_raises_and_harms_nothing(self):
        module, other = spvt.parse(LOOP), spvt.parse(LOOP)
        loop = node(module, "i")
        stale = [value(module, "square"), loop, loop.regions[0]]
        value(module, "total").replace(value(module, "n"))
        loop.erase()
        for handle in stale:
            self.assertFalse(handle.exists)
            self.assertIn("stale", repr(handle))
            self.assertRaises(spvt.StaleHandleError, list, handle)
            for name, member in vars(type(handle)).items():
                if isinstance(member, property):
                    self.assertRaises(spvt.StaleHandleError, getattr, handle, name)
        self.assertRaisesRegex(spvt.StaleHandleError, "another", other.cursor_before, loop)
        self.assertEqual(module.call("sum", 5), "5\n")

    def test_a_pass_makes_handles_stale(self):
        module = spvt.parse(LOOP)
        unused, used = node(module, "quotient"), node(module, "square")
        module.run_passes("dead-code")
        self.assertRaises(spvt.StaleHandleError, unused.erase)
        self.assertEqual(used.op, "IMul")

    def test_a_handle_keeps_its_module(self):
        square = value(spvt.parse(LOOP), "square")
        gc.collect()
        self.assertEqual(str(square), "%square")

    def test_wrong_arguments_are_refused_before_the_library_sees_them(self):
        module = spvt.parse(LOOP)
        u32 = module.type_int(32)
        for error, call, *arguments in [
            (TypeError, module.cursor_before, u32),
            (TypeError, module.type_struct, u32, None),
            (TypeError, module.type_int, 1.5),
            (TypeError, spvt.link, [module, 1]),
            (TypeError, module.run, {0: (ctypes.py_object * 1)()}),
            (OverflowError, module.type_int, 1 << 32),
            (OverflowError, module.const, u32, 1 << 32),
            (ValueError, module.add_extension, "a\0b"),
            (ValueError, module.run_passes, "nothing"),
            (spvt.MisuseError, module.set_target, "nothing"),
            (spvt.MisuseError, module.specialize, {99: 1}),
        ]:
            with self.subTest(call=call.__name__, arguments=arguments):
                self.assertRaises(error, call, *arguments)
        self.assertEqual(spvt.diff(module, spvt.parse(LOOP)), "")

    def test_misuse_of_the_library_sticks(self):
        module = spvt.parse(LOOP)
        self.assertRaisesRegex(spvt.MisuseError, "cursor", module.build_scope)
        self.assertRaisesRegex(spvt.MisuseError, "cursor", module.lift)
        self.assertRaisesRegex(spvt.MisuseError, "cursor", spvt.diff, spvt.parse(LOOP), module)

    def test_checks(self):
        spvt.check(COLLATZ, "vulkan1.1", spvt.Feature.SCALAR_BLOCK_LAYOUT)
        self.assertRaises(spvt.BadInputError, spvt.check, COLLATZ, "vulkan1.0")
        module = spvt.parse(LOOP)
        module.check()
        self.assertRaises(spvt.BadInputError, module.verify, spvt.Form.CLOSED)
        [warning] = module.lint()
        self.assertIn("arrier", warning.message)
        node(module, "square").set_op("FMul", *node(module, "square").args)
        self.assertRaisesRegex(spvt.BadInputError, "FMul", module.check)


class AskingTest(unittest.TestCase):
    def setUp(self):
        self.module = spvt.parse(LOOP)
        self.value = lambda name: value(self.module, name)
        self.node = lambda name: node(self.module, name)

    def test_objects_iterate_and_print_as_their_ir(self):
        function, _ = self.module
        [body] = function
        loop, end = body
        self.assertEqual((loop.kind, end.kind), (spvt.Kind.LOOP, spvt.Kind.RETURN))
        self.assertEqual(str(self.module), self.module.text())
        self.assertIn(str(function), str(self.module))
        self.assertEqual(str(self.node("square")), "%square = IMul %n, %n : u32")
        self.assertIn("repeat (%next, %grown)", str(loop.regions[1]))
        self.assertEqual([user.op for user in self.value("n")], ["IEqual", "IMul", "UDiv"])
        self.assertEqual(len(list(loop.walk())), 8)

    def test_the_tree(self):
        square, loop = self.node("square"), self.node("i")
        self.assertEqual((square.loop, square.function), (loop, self.value("sum")))
        self.assertEqual((square.parent.owner, square.next.previous), (loop, square))
        self.assertEqual(square.previous.target, loop.merge)
        inside = [square, square.result, self.value("i"), square.parent]
        outside = [loop, loop.merge, loop.parent, self.value("n"), self.value("pair")]
        self.assertEqual([x in loop for x in inside + outside], [True] * 4 + [False] * 5)
        self.assertEqual([n.string for n in self.module.header if n.op == "EntryPoint"], ["main"])
        self.assertGreater(self.module.id_bounds[1], square.id)

    def test_analyses(self):
        square, loop = self.node("square"), self.node("i")
        self.assertEqual(self.value("n").uses[1:3], [(square, 0), (square, 1)])
        self.assertEqual(self.value("sum").loops, [loop])
        self.assertEqual(loop.regions[0].incoming, [(loop, 0), (loop.regions[1].last, 0)])
        self.assertTrue(self.value("done").dominates(loop.next))
        self.assertFalse(square.result.dominates(loop.next))
        self.assertEqual(self.value("field").root, self.value("pair"))

    def test_effects_and_uniformity(self):
        quotient, store = self.node("quotient"), self.node("scaled").next
        self.assertIn(spvt.Property.PARTIAL, quotient.properties)
        self.assertEqual((quotient.can_speculate, quotient.has_effect), (False, False))
        self.assertTrue(self.node("square").can_speculate)
        self.assertEqual((self.node("given").reads, store.writes), (spvt.Space.BUFFERS,) * 2)
        self.assertFalse(self.node("i").writes)
        branch = self.node("first").next
        levels = [branch.uniformity, branch.arg_uniformity(0), self.value("lane").uniformity]
        self.assertEqual([level.name for level in levels], ["DRAW", "DIVERGENT", "DIVERGENT"])

    def test_decorations_and_layouts(self):
        [linkage] = self.value("sum").decorations
        self.assertEqual((linkage.name, linkage.strings), ("LinkageAttributes", ["sum"]))
        pair = self.value("Pair")
        offsets = {d.member: d.literals for d in pair.decorations if d.name == "Offset"}
        self.assertEqual(offsets, {0: [0], 1: [16]})
        self.assertEqual((pair.member_name(1), pair.measure(1)[:2]), ("second", (16, 4)))
        self.assertIsNone(self.module.type_bool().measure())

    def test_constants_and_evaluation(self):
        m = self.module
        i8, u32, f16, f64 = m.type_int(8, True), m.type_int(32), m.type_float(16), m.type_float(64)
        for type, number in (i8, -3), (u32, 7), (f16, 1.5), (f64, 0.1), (m.type_bool(), True):
            self.assertEqual(m.const(type, number).constant, number)
        self.assertIsNone(self.value("scale").constant)
        six, zero = m.const(u32, 6), m.const_null(u32)
        self.assertEqual(self.node("square").evaluate(six, six).constant, 36)
        self.assertIsNone(m.evaluate("UDiv", u32, six, zero))


class PassTest(unittest.TestCase):
    def test_a_function_moves_ops_while_it_walks(self):
        def hoist(module):
            with module.holding_analyses():
                for loop in module.functions[0].loops:
                    module.cursor_before(loop)
                    for op in loop.walk():
                        if op.can_speculate and not any(arg in loop for arg in op.args):
                            op.move()

        module = spvt.parse(LOOP).run_passes(hoist)
        self.assertEqual([n.op for n in module.functions[0].body], ["IMul", "", ""])

    def test_cloning_and_changing_a_function(self):
        module = spvt.parse(LOOP)
        module.begin_clone({})
        twin = value(module, "sum").node.clone().result
        twin.name = "twin"
        [parameter] = twin.body.inputs
        self.assertEqual(value(module, "n").cloned, parameter)
        parameter.replace(module.const(parameter.type, 4))
        twin.body.remove_inputs(*twin.body.inputs)
        self.assertEqual(module.call("twin"), "64\n")

    def test_an_exception_comes_out_as_it_was_raised(self):
        def failing(module):
            module.run_passes(lambda _: {}["key"])

        module = spvt.parse(LOOP)
        self.assertRaisesRegex(KeyError, "key", module.run_passes, failing)
        self.assertIn("%square", str(module))
        self.assertRaises(spvt.BadInputError, module.lift)

    def test_a_pass_reports_all_its_errors(self):
        def forbid_products(module):
            module.warn("looking")
            for product in (found for found in module.walk() if found.op == "IMul"):
                module.error(f"no {product.result.name}", product)

        with self.assertRaises(spvt.BadInputError) as caught:
            spvt.parse(LOOP).run_passes(forbid_products)
        found = [(d.message, d.line) for d in caught.exception.diagnostics]
        self.assertEqual(found, [("looking", 0), ("no square", 19), ("no scaled", 33)])

    def test_an_observer_sees_each_pass_and_may_not_edit(self):
        seen = []
        spvt.parse(LOOP).run_passes("dead-code", str, observer=lambda m, *e: seen.append(e))
        expected = [("dead-code", False, False), ("dead-code", True, True)]
        self.assertEqual(seen, [*expected, ("str", False, False), ("str", True, False)])
        with self.assertRaisesRegex(spvt.MisuseError, "observer"):
            spvt.lower(COLLATZ).run_passes("optimize", observer=lambda m, *_: m.optimize())

    def test_entry_points_and_stages(self):
        both = spvt.load(support.ROOT / "tests" / "bindings" / "stages.spvt")
        self.assertRaises(spvt.MisuseError, both.keep_entry_point, "main")
        fragment = both.clone().keep_entry_point("@Fragment")
        vertex = both.clone().keep_entry_point("main@Vertex").rename_entry_point("main", "first")
        kept = vertex.clone().preserve(interface=True).remove_unread_outputs(fragment).text()
        text = vertex.specialize({0: 2.5}, as_defaults=True).remove_unread_outputs(fragment).text()
        self.assertEqual(("@unread" in kept, "@unread" in text), (True, False))
        self.assertRegex(text, r'(?s)"first".*SpecConstant 2.5')
        self.assertEqual(both.remove_entry_points().functions, [])

    def test_building_linking_and_legalizing(self):
        m = spvt.Module()
        m.add_capability("Shader")
        m.set_memory_model("Logical", "GLSL450")
        u32 = m.type_int(32)
        function = m.add_function(m.type_function(u32, u32))
        function.set_linkage("sum", "Export")
        [n], odd = function.body.inputs, m.add_block(function)
        m.cursor_at_end(function.body)
        low_bit = m.build("BitwiseAnd", u32, n, m.const(u32, 1))
        m.build_jump_if(m.build("IEqual", m.type_bool(), low_bit, m.const(u32, 1)), odd)
        m.build_return(n)
        m.cursor_at_end(odd)
        m.build_return(m.build("IAdd", u32, n, n))
        m.structurize(function)
        start, end = LOOP.index("func @sum"), LOOP.index("func @main")
        declared = 'func @sum(%n: u32) -> u32 [LinkageAttributes("sum", Import)]\n'
        main = spvt.parse(
            LOOP[:start].replace("LocalSize(2", "LocalSize(1") + declared + LOOP[end:]
        )
        self.assertRaisesRegex(spvt.BadInputError, "sum", spvt.link, [main])
        program = spvt.link([main, m]).legalize("vulkan1.1").specialize({7: 10}).optimize()
        support.validate(program.lift(), "vulkan1.1")
        self.assertEqual(program.run({2: array.array("I", [3] * 5)})[2][0], 60)


class RunningTest(unittest.TestCase):
    def test_each_kind_of_buffer_comes_back_as_that_kind(self):
        module = spvt.lower(COLLATZ)
        before, after = struct.pack("4I", 1, 2, 3, 27), struct.pack("4I", 0, 1, 7, 111)
        for given in [
            before,
            bytearray(before),
            array.array("I", before),
            memoryview(before).cast("I", (2, 2)),
            (ctypes.c_uint32 * 4).from_buffer_copy(before),
        ]:
            result = module.run({(0, 0): given}, groups=4)[0, 0]
            self.assertIs(type(result), type(given))
            self.assertEqual(memoryview(result).shape, memoryview(given).shape)
            self.assertEqual((bytes(given), bytes(result)), (before, after))

    def test_a_failed_run_leaves_the_module_usable(self):
        module = spvt.lower(COLLATZ)
        self.assertRaises(spvt.BadInputError, module.run, {0: bytes(4)}, groups=2)
        self.assertRaisesRegex(
            spvt.BadInputError, "^<input>: .*step", module.run, {0: b"\x1b\0\0\0"}, step_limit=9
        )
        self.assertEqual(module.run({0: b"\x1b\0\0\0"}), {0: b"\x6f\0\0\0"})

    def test_push_constants_printf_and_traces(self):
        shader = support.compile_shader(
            "#version 450\n#extension GL_EXT_debug_printf : require\n"
            "layout(push_constant) uniform P { float x; };\n"
            'void main() { debugPrintfEXT("%.1f", x); }'
        )
        output, trace = io.StringIO(), io.StringIO()
        spvt.lower(shader).run({}, push_constants=struct.pack("f", 2.5), output=output)
        self.assertEqual(output.getvalue().strip(), "2.5")
        self.assertEqual(spvt.parse(LOOP).call("sum", 3, trace=trace), "27\n")
        self.assertIn("%square = IMul %n, %n : u32 -> 9", trace.getvalue())

    def test_a_kernel_runs_the_same_as_a_shader_by_its_map(self):
        module = spvt.load(support.ROOT / "tests" / "bindings" / "kernel.spvt")
        buffers = {0: array.array("f", [0])}
        expected = module.run(buffers, arguments=[2.5], local_size=1)
        [kernel] = module.kernel_map()["kernels"]
        self.assertEqual([a["kind"] for a in kernel["arguments"]], ["buffer", "push_constant"])
        result = module.legalize("vulkan1.3").run(buffers, push_constants=struct.pack("f", 2.5))
        self.assertEqual((result, expected[0][0]), (expected, 2.5))

    def test_comparing_by_behaviour(self):
        module = spvt.lower(COLLATZ)
        same = spvt.compare(module, module.clone().optimize(), seeds=2)
        self.assertIs(same.verdict, spvt.Verdict.SAME)
        changed = spvt.parse(module.text().replace("IAdd", "ISub"))
        self.assertIs(spvt.compare(module, changed).verdict, spvt.Verdict.DIFFERENT)
        self.assertRaisesRegex(spvt.Error, "none", spvt.compare, module, module, entry_point="none")

    def test_reducing(self):
        module, candidates = spvt.parse(LOOP), []

        def divides(candidate):
            candidates.append(candidate)
            return any(found.op == "UDiv" for found in candidate.walk())

        small = spvt.reduce(module, divides)
        self.assertEqual([found.op for found in small.walk()], ["Function", "UDiv", ""])
        self.assertEqual(spvt.diff(candidates[0], module), "")
        self.assertRaises(spvt.BadInputError, spvt.reduce, module, lambda _: False)
        self.assertRaises(ZeroDivisionError, spvt.reduce, module, lambda _: 1 // 0)


class ThreadTest(unittest.TestCase):
    def start_when_the_gil_is_free(self, work):
        """With no switches by time, a thread that is ready runs only if this one lets go."""
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        ready = threading.Event()
        thread = threading.Thread(target=lambda: ready.wait() and work())
        thread.start()
        self.addCleanup(thread.join)
        ready.set()

    def test_long_calls_release_the_gil(self):
        module, ran = spvt.parse(LOOP), []
        self.start_when_the_gil_is_free(lambda: ran.append(True))
        self.assertTrue(any(module.call("sum", 100_000) and ran for _ in range(1000)))

    def test_an_interrupt_is_not_lost_on_the_way_into_a_callback(self):
        # A job that a shell starts in the background ignores interrupts.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, inherited)
        module = spvt.parse(LOOP)
        with self.assertRaises(KeyboardInterrupt):
            self.start_when_the_gil_is_free(_thread.interrupt_main)
            for _ in range(1000):
                module.call("sum", 100, trace=io.StringIO())
        self.assertEqual(module.call("sum", 2), "8\n")

    def test_threads_may_share_a_module(self):
        module, results = spvt.lower(COLLATZ), []
        expected = module.clone().optimize().optimize().lift()

        def work():
            results.extend(module.optimize().optimize().lift() for _ in range(5))

        threads = [threading.Thread(target=work) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(results, [expected] * 20)
