"""Where each pass draws its line: it acts at a limit, and leaves the code alone one step past it.

A shape makes a module of some size, and names a word that is gone from it once the pass has acted.
"""

import unittest

import support

SHADER = "Capability Shader\nMemoryModel Logical, GLSL450"
KERNEL = (
    "Capability Kernel\nCapability Addresses\nCapability Vector16\nMemoryModel Physical32, OpenCL"
)
STORE = "Store @out, %x"
FENCE = "MemoryBarrier 2u32, 264u32"
SHAPES = []


def shape(flags, limit, word):
    def register(make):
        SHAPES.append((make, flags, limit, word))
        return make

    return register


def module(*lines, header=SHADER, before=""):
    """One function, whose parameters serve all the shapes."""
    out = "@out = Variable Workgroup : ptr<Workgroup, u32>"
    parts = "spvt 1", "spirv 1.4", "Capability Linkage", header, out, before
    head = 'func @f(%c: bool, %x: u32) [LinkageAttributes("f", Export)] {'
    return "\n".join([*parts, head, *lines, "}"])


def chain(count, first, step):
    """%v0 is `first`, and each further value is `step` of the one before, up to %last."""
    names = [*(f"%v{i}" for i in range(count - 1)), "%last"]
    operands = [first, *names]
    return [f"{name} = {step(i, operands[i])}" for i, name in enumerate(names)]


def negations(count, first="%x"):
    return chain(count, first, lambda _, value: f"Not {value} : u32")


def nested_array(depth):
    return "array<" * depth + "u32" + ", 1>" * depth


def pointer(pointee, storage="Function"):
    return f"ptr<{storage}, {pointee}>"


def counted_loop(trips, *body, control="", tag=""):
    return [
        f"loop (%i{tag}: u32 = 0) {control} {{",
        *body,
        f"%next{tag} = IAdd %i{tag}, 1u32 : u32",
        f"%more{tag} = ULessThan %next{tag}, {trips}u32 : bool",
        f"repeat (%next{tag}) if %more{tag} }}",
    ]


# ---- Control flow ----


@shape("-p if-to-select", 8, "if %c")
def speculated_ops(n):
    return module("if %c {", *negations(n), "}")


@shape("-p if-to-select", 64, "if %c")
def speculated_ops_when_asked(n):
    return module("if %c control(Flatten) {", *negations(n), "}")


@shape("-p if-to-select", 16, "if %c")
def selected_lanes(n):
    vector = f"vec{n}<u32>"
    arms = f"{{ yield (null<{vector}>) }} else {{ yield (undef<{vector}>) }}"
    return module(f"%r: {vector} = if %c {arms}", header=KERNEL)


@shape("-p thread-flags", 32, "if %flag")
def threaded_jumps(n):
    jumps = ["break (false) if %c"] * (n - 1)
    return module("%flag: bool = scope {", *jumps, "yield (true) }", f"if %flag {{ {STORE} }}")


@shape("-p thread-flags", 4, "if %last")
def ops_before_the_branch(n):
    flag = "%flag: bool = if %c { yield (true) } else { yield (false) }"
    ops = chain(n, "%flag", lambda _, value: f"Select {value}, false, true : bool")
    return module(flag, *ops, f"if %last {{ {STORE} }}")


@shape("-p thread-flags", 3, "if %all")
def operands_of_an_op_before_the_branch(n):
    flag = "%flag: bool = if %c { yield (true) } else { yield (false) }"
    lanes = f"%lanes = CompositeConstruct {', '.join(['%flag'] * n)} : vec{n}<bool>"
    return module(flag, lanes, "%all = All %lanes : bool", f"if %all {{ {STORE} }}")


@shape("-p simplify-control", 3, "scope")
def early_exits(n):
    return module("scope {", *[f"if %c {{ {STORE}\nbreak }}"] * n, STORE, "}")


@shape("-p unroll", 16, "loop")
def trips_unasked(n):
    return module(*counted_loop(n))


@shape("-p unroll", 12, "loop")
def stores_that_cost_no_more_than_their_loop(n):
    return module(*counted_loop(2, *[STORE] * n))


@shape("-p unroll", 8, "loop")
def operands_of_an_op_that_unrolling_would_fold(n):
    lists = [
        f"%list{k} = CompositeConstruct {', '.join(['%i'] * n)} : array<u32, {n}>"
        for k in range(20)
    ]
    return module(*counted_loop(2, *lists))


@shape("-p unroll", 256, "loop")
def nodes_of_a_loop_unasked(n):
    return module(*counted_loop(1, *[STORE] * (n - 5)))


@shape("-p unroll", 32768 // 8, "loop")
def trips_of_eight_nodes_when_asked(n):
    return module(*counted_loop(n, STORE, STORE, STORE, control="control(Unroll)"))


@shape("-p unroll", 4, "loop")
def nested_loops(n):
    lines = [STORE]
    for level in range(n):
        lines = counted_loop(1, *lines, tag=level)
    return module(*lines)


def within_ifs(depth, *lines):
    return [*["if %c {"] * depth, *lines, *["}"] * depth]


@shape("-p thread-flags", 125, "if %flag")
def depth_of_threaded_code(n):
    flag = "%flag: bool = if %c { yield (true) } else { yield (false) }"
    return module(*within_ifs(n - 5, flag, "if %flag {", *within_ifs(5, STORE), "}"))


@shape("-p simplify-control", 124, "scope")
def depth_of_a_scope_that_becomes_an_if(n):
    return module(*within_ifs(n, "scope {", f"if %c {{ {STORE}\nbreak }}", STORE, "}"))


@shape("-p simplify-control", 4, "break")
def levels_that_an_early_exit_leaves(n):
    lines = [STORE, "break"]
    for _ in range(n):
        lines = ["if %c {", *lines, "} else {", STORE, "}"]
    return module("scope {", *lines, "}")


@shape("-p unroll", 76, "loop")
def values_that_leave_through_as_many_exits(n):
    exits, uses = ["break if %c"] * n, (f"Store @out, %v{i}" for i in range(n - 1))
    return module(*counted_loop(1, *negations(n), *exits), *uses, "Store @out, %last")


@shape("-O", 7 * 4, "loop")
def loops_that_each_wait_for_the_last(n, other_nodes=1000):
    """-O reshapes in seven rounds, and unroll has four of its own in each."""
    lines, bound = [], "1u32"
    for i in range(n):
        lines += (
            f"loop (%i{i}: u32 = 0) {{",
            f"%done{i} = IEqual %i{i}, {bound} : bool",
            f"break if %done{i}",
            f"%next{i} = IAdd %i{i}, 1u32 : u32",
            f"repeat (%next{i}) }}",
            f"Store @out, %i{i}",
            f"%bound{i} = Load @out : u32",
        )
        bound = f"%bound{i}"
    return module(*lines, *[FENCE] * other_nodes, "Load @out, Volatile : u32")


@shape("-O", 4, "loop")
def such_loops_in_a_large_function(n):
    """Its first round barely changes its size, and so it is not reshaped again."""
    return loops_that_each_wait_for_the_last(n, other_nodes=4096)


@shape("-p hoist-invariants", 64, "    %q")
def hoisted_ops(n):
    return module(*counted_loop(2, *(f"%q{i} = UDiv {i}u32, %x : u32" for i in range(n))))


@shape("-p hoist-invariants", 64, "    %q")
def inputs_searched_for_a_first_value(n):
    inputs = ", ".join(f"%i{i}: u32 = 0" for i in range(n))
    test = f"%done = IEqual %i{n - 1}, 1u32 : bool", "break if %done"
    repeat = f"repeat ({', '.join(['1'] * n)})"
    return module(f"loop ({inputs}) {{", *test, "%q = UDiv 1u32, %x : u32", repeat, "}")


# ---- Memory ----


def global_array(array):
    return f"@table = Variable Private : {pointer(array, 'Private')}"


@shape("-p read-in-place", 5, "CompositeExtract")
def members_read_from_twenty(n):
    uses = (f"CompositeExtract %whole, {i} : u32" for i in range(n))
    array = "array<u32, 20>"
    return module(f"%whole = Load @table : {array}", *uses, before=global_array(array))


@shape("-p read-in-place", 3, "CompositeExtract")
def members_fewer_than_twenty(n):
    """A load of 64 bytes stays."""
    return members_read_from_twenty(2).replace("20>", f"{20 - n}>")


@shape("-p read-in-place", 16, "CompositeExtract")
def levels_of_a_member_read_in_place(n):
    whole = f"%whole = Load @table : {nested_array(n)}"
    member = f"CompositeExtract %whole{', 0' * n} : u32"
    return module(whole, member, before=global_array(nested_array(n)))


def copied(array, *lines):
    """The lines make %v a copy of %whole, and %last a pointer into it."""
    start = f"%v = Variable Function : {pointer(array)}", f"%whole = Load @table : {array}"
    return module(*start, *lines, "Load %last : u32", before=global_array(array))


@shape("-p read-in-place", 16, "Load %last")
def levels_of_a_copy(n):
    return copied(nested_array(n), "Store %v, %whole", deep_member(n, "%last"))


@shape("-p read-in-place", 256, "Load %last")
def writes_behind_a_copy(n):
    return copied(nested_array(1), "Store %v, %whole", *[STORE] * (n - 1), deep_member(1, "%last"))


@shape("-p read-in-place", 15, "Load %last")
def steps_from_a_copy(n):
    steps = chain(n, "%v", lambda i, p: f"AccessChain {p}{'' if i else ', %x'} : {pointer('u32')}")
    return copied(nested_array(1), "Store %v, %whole", *steps)


@shape("-p read-in-place", 15, "Load %last")
def copies_of_a_value_on_its_way(n):
    array = nested_array(1)
    steps = (f"%c{i + 1} = CopyLogical %c{i} : {array}" for i in range(n))
    return copied(array, *steps, f"Store %v, %c{n}", deep_member(1, "%last")).replace(
        "%c0", "%whole"
    )


@shape("-p read-in-place", 4095 // 2, "Load %last")
def members_of_a_constructed_copy(n):
    array = f"array<u32, {n}>"
    members = (f"%m{i} = CompositeExtract %whole, {i} : u32" for i in range(n))
    whole = f"%all = CompositeConstruct {', '.join(f'%m{i}' for i in range(n))} : {array}"
    return copied(array, *members, whole, "Store %v, %all", deep_member(1, "%last"))


@shape("-p split-aggregates", 32, "%whole")
def members_of_a_loaded_variable(n):
    array = f"array<u32, {n}>"
    return module(f"%whole = Variable Function : {pointer(array)}", f"Load %whole : {array}")


@shape("-p split-aggregates", 6, "AccessChain")
def levels_of_a_variable(n):
    variable = f"%v = Variable Function : {pointer(nested_array(n))}"
    return module(variable, f"AccessChain %v{', 0u32' * n} : {pointer('u32')}")


def pointer_steps(n):
    return chain(n, "%v", lambda _, value: f"AccessChain {value} : {pointer('u32')}")


@shape("-p promote", 16, "Load")
def steps_from_a_promoted_variable(n):
    variable = f"%v = Variable Function : {pointer('u32')}"
    return module(variable, *pointer_steps(n), "Load %last : u32")


@shape("-p dead-code", 16, "Store")
def steps_from_a_variable_that_is_only_written(n):
    return module(
        f"%v = Variable Function : {pointer('u32')}", *pointer_steps(n), "Store %last, %x"
    )


@shape("-p share-tables", 16, "Store")
def steps_from_a_table(n):
    return module(f"%v = Variable Function : {pointer('u32')}", "Store %v, 1u32", *pointer_steps(n))


@shape("-p forward-loads", 64, "Store %p0,")
def joined_stores(n):
    lines = [f"%v = Variable Function : {pointer(f'array<u32, {n}>')}"]
    for i in range(n):
        lines += f"%p{i} = AccessChain %v, {i}u32 : {pointer('u32')}", f"Store %p{i}, %x"
    return module(*lines)


@shape("-p forward-loads", 16, "Load")
def steps_from_a_known_location(n):
    variable = f"%v = Variable Function : {pointer('u32')}"
    return module(variable, *pointer_steps(n), "Store %v, %x", "Load %last : u32")


def deep_member(n, name):
    return f"{name} = AccessChain %v{', 0u32' * n} : {pointer('u32')}"


@shape("-p forward-loads", 8, "Load")
def levels_of_a_known_whole(n):
    array = nested_array(n)
    start = f"%v = Variable Function : {pointer(array)}", f"Store %v, null<{array}>"
    return module(*start, deep_member(n, "%p"), "Load %p : u32")


@shape("-p forward-loads", 14, "Load")
def levels_of_a_location(n):
    variable = f"%v = Variable Function : {pointer(nested_array(n))}"
    chains = deep_member(n, "%p"), deep_member(n, "%q")
    return module(variable, *chains, "Store %p, %x", "Load %q : u32")


# ---- Values ----


@shape("-p split-values,fold,dead-code", 8, "%whole")
def members_of_a_split_value(n):
    struct = "@S = struct {" + "\nu32" * n + " }"
    join = "%whole: @S = if %c { yield (null<@S>) } else { yield (undef<@S>) }"
    uses = (f"%m{i} = CompositeExtract %whole, {i} : u32\nStore @out, %m{i}" for i in range(n))
    return module(join, *uses, before=struct)


@shape("-p fold", 64, "CompositeInsert")
def members_of_a_constant(n):
    return module(f"CompositeInsert 1u32, null<array<u32, {n}>>, 0 : array<u32, {n}>")


@shape("-p fold,dead-code", 64, "CompositeInsert")
def insertions_that_become_a_construction(n):
    array = f"array<u32, {n}>"
    steps = chain(n, f"undef<{array}>", lambda i, v: f"CompositeInsert %x, {v}, {i} : {array}")
    before = f"@list = Variable Private : {pointer(array, 'Private')}"
    return module(*steps, "Store @list, %last", before=before)


@shape("-p fold", 8 * 64, "CompositeExtract")
def insertions_that_an_extraction_looks_through(n):
    """An op is rewritten eight times, and looks 64 steps back each time."""
    array = "array<u32, 1000>"
    steps = chain(n, f"undef<{array}>", lambda i, v: f"CompositeInsert %x, {v}, {i} : {array}")
    return module(*steps, "CompositeExtract %last, 0 : u32")


@shape("-p fold", 16, "IAdd")
def lanes_of_a_constant(n):
    vector = f"vec{n}<u32>"
    return module(
        f"IAdd {vector}({', '.join(['1'] * n)}), null<{vector}> : {vector}", header=KERNEL
    )


@shape("-p fold", 16, "Bitcast")
def lanes_of_a_constant_that_is_cast(n):
    return module(f"Bitcast null<vec{n}<u32>> : vec{n}<f32>", header=KERNEL)


@shape("-p fold", 16, "Any")
def lanes_of_a_constant_that_are_tested(n):
    return module(f"Any null<vec{n}<bool>> : bool", header=KERNEL)


@shape("-p fold", 16, "Dot")
def lanes_of_a_constant_product(n):
    ones = f"vec{n}<f32>({', '.join(['1.0'] * n)})"
    return module(f"Dot {ones}, {ones} : f32", header=KERNEL)


@shape("-p fold", 16, "ISub")
def lanes_of_an_identity(n):
    vector = f"vec{n}<u32>"
    return module(f"%v = BitCount undef<{vector}> : {vector}", f"ISub %v, %v : {vector}")


@shape("-p fold", 16, "VectorShuffle")
def lanes_that_are_traced(n):
    vector, lanes = f"vec{n}<u32>", ", ".join(map(str, range(n)))
    source = f"%v = BitCount undef<{vector}> : {vector}"
    return module(source, f"VectorShuffle %v, %v, {lanes} : {vector}", header=KERNEL)


@shape("--spec 0=1", 16, "SpecConstantOp")
def members_of_a_replicated_constant(n):
    array = f"array<u32, {n}>"
    constants = (
        "@k = SpecConstant 0 : u32 [SpecId(0)]",
        f"@all = SpecConstantCompositeReplicateEXT @k : {array}",
        f"@changed = SpecConstantOp CompositeInsert 2u32, @all, 0 : {array}",
    )
    return module(before="\n".join(constants))


@shape("-p fold", 16, "%v,")
def args_of_a_joined_chain(n):
    variable = f"%whole = Variable Function : {pointer(nested_array(n - 1))}"
    first = f"%v = AccessChain %whole, 0u32 : {pointer(nested_array(n - 2))}"
    return module(variable, first, deep_member(n - 2, "%p"))


@shape("-p fold", 16, "Extract %part")
def indices_of_a_joined_extraction(n):
    whole = f"%whole = Load @deep : {nested_array(n)}"
    part = f"%part = CompositeExtract %whole, 0 : {nested_array(n - 1)}"
    before = f"@deep = Variable Private : {pointer(nested_array(n), 'Private')}"
    return module(whole, part, f"CompositeExtract %part{', 0' * (n - 1)} : u32", before=before)


@shape("-p fold", 12, "Select")
def operands_searched_for_poison(n):
    steps = chain(n - 2, "@k", lambda _, value: f"BitReverse {value} : u32")
    test = "%test = IEqual %last, @k : bool", "Select %c, %test, false : bool"
    return module(*steps, *test, before="@k = SpecConstant 1 : u32 [SpecId(0)]")


@shape("-p dead-lanes", 16, "%x,")
def lanes_of_which_one_is_read(n):
    vector = f"vec{n}<u32>"
    whole = f"%v = CompositeInsert %x, null<{vector}>, 0 : {vector}"
    return module(whole, f"CompositeExtract %v, {n - 1} : u32", header=KERNEL)


@shape("-p fold-ranges", 4, "IEqual")
def levels_of_a_condition(n):
    tests = chain(n - 1, "%small", lambda _, value: f"LogicalAnd {value}, %c : bool")
    return module(
        "%small = ULessThan %x, 4u32 : bool", *tests, "if %last { IEqual %x, 4u32 : bool }"
    )


@shape("-p fold-ranges", 8, "IEqual")
def ranges_of_one_value(n):
    test = "%low = BitwiseAnd %x, 3u32 : u32", "%small = ULessThan %low, 2u32 : bool"
    exits = ["scope { break if %small }"] * (n - 1)
    return module(*test, *exits, "IEqual %low, 4u32 : bool")


@shape("-p fold-ranges", 3, "Store @out, %same")
def inputs_that_change_one_after_another(n, other_nodes=0):
    inputs = "".join(f", %i{i}: u32 = 0" for i in range(n))
    repeat = f"repeat (%same, %x{''.join(f', %i{i}' for i in range(n - 1))}) if %c"
    loop = f"loop (%same: u32 = 5{inputs}) {{", "Store @out, %same", repeat, "}"
    return module(*loop, *[FENCE] * other_nodes)


@shape("-p fold-ranges", 4095, "Store @out, %same")
def nodes_of_a_function_whose_loops_have_ranges(n):
    return inputs_that_change_one_after_another(1, other_nodes=n - 6)


@shape("-p fast-math", 16, ", 1.0f32")
def terms_of_a_sum(n):
    """Its two constants are the first term and the last."""
    steps = chain(n - 2, "1f32", lambda _, value: f"FAdd {value}, %x : f32")
    lines = "func @f(%x: f32) -> f32 {", *steps, "%r = FAdd %last, 1f32 : f32", "return %r }"
    return "\n".join(["spvt 1", SHADER, *lines])


# ---- Signatures ----


@shape("-p trim-signatures", 8, "call @callee(%v)")
def members_passed_by_value(n):
    callee = f"func @callee(%p: {pointer('@S')}) {{ Load %p : @S\n{FENCE} }}"
    struct = "@S = struct {" + "\nu32" * n + " }\n"
    variable = f"%v = Variable Function : {pointer('@S')}"
    return module(variable, "call @callee(%v)", before=struct + callee)


@shape("-p trim-signatures", 16, "call @callee(%v)")
def steps_from_a_pointer_passed_by_value(n):
    callee = "\n".join([f"func @callee(%v: {pointer('u32')}) {{", *pointer_steps(n), FENCE, "}"])
    return module(f"%v = Variable Function : {pointer('u32')}", "call @callee(%v)", before=callee)


@shape("-p trim-signatures", 255, "%p0")
def unused_parameters(n):
    callee = f"func @callee({', '.join(f'%p{i}: u32' for i in range(n))}) {{ {FENCE} }}"
    return module(f"call @callee({', '.join(['%x'] * n)})", before=callee)


# ---- Inlining ----


def calls(count, nodes, parameter="u32", argument="%x", control=""):
    """A callee whose nodes no pass can remove. Its return is the last of them."""
    fences = f"{FENCE}\n" * (nodes - 1)
    callee = f"func @callee(%p: {parameter}) {control} {{\n{fences}}}"
    local = f"%local = Variable Function : {pointer('u32')}"
    return module(local, *[f"call @callee({argument})"] * count, before=callee)


@shape("-O", 6, "call @")
def nodes_of_a_callee_with_many_calls(n):
    return calls(50, n)


@shape("-Os", 2, "call @")
def nodes_of_a_callee_with_many_calls_when_size_counts(n):
    return calls(50, n)


@shape("-O", 2 * 2 + 32, "call @")
def nodes_of_a_callee_with_two_calls(n):
    return calls(2, n)


@shape("-O", 2 * 3 + 32, "call @")
def nodes_of_a_callee_that_gets_constants(n):
    return calls(2, n, argument="1u32")


@shape("-O", 2 * 5 + 32, "call @")
def nodes_of_a_callee_that_gets_variables(n):
    return calls(2, n, pointer("u32"), "%local")


def calls_that_choose(*lines):
    """Ten calls, each with another constant %p. A callee with all of SKIPPED would stay."""
    callee = "\n".join(["func @callee(%p: u32, %c: bool) {", *lines, "}"])
    return module(*(f"call @callee({i}u32, %c)" for i in range(10)), before=callee)


SKIPPED = "\n".join([FENCE] * 40)


@shape("-O", 10, "call @")
def nodes_in_the_arm_that_a_constant_chooses(n):
    test = "%never = IEqual %p, 99u32 : bool"
    return calls_that_choose(test, f"if %never {{ {SKIPPED} }} else {{", *[FENCE] * n, "}")


@shape("-O", 10, "call @")
def nodes_in_a_chosen_arm_that_returns(n):
    test = "%always = INotEqual %p, 99u32 : bool"
    return calls_that_choose(test, "if %always {", *[FENCE] * n, "return }", SKIPPED)


@shape("-O", 7, "call @")
def nodes_in_an_if_in_the_case_that_a_constant_chooses(n):
    cases = f"case 99 {{ {SKIPPED} }}", "default { if %c {", *[FENCE] * n, "} }"
    return calls_that_choose("switch %p {", *cases, "}")


@shape("-p inline", 256, "call @")
def returns_from_a_loop(n):
    callee = "func @callee(%c: bool) { loop {\n" + "if %c { return }\n" * n + "break if %c } }"
    return module("call @callee(%c)", before=callee)


@shape("-p inline", 510, "call @")
def depth_of_inlined_code(n):
    callee = "func @callee(%c: bool) {\n" + "if %c {\n" * 10 + "}\n" * 11
    return module(*within_ifs(n - 10, "call @callee(%c)"), before=callee)


def nested_calls_with_scopes(depth):
    """Each callee is copied, since a function that nothing needs calls it too."""
    lines = [
        'ExtInstImport "NonSemantic.Shader.DebugInfo.100"',
        "@scope = debug.DebugInfoNone",
        f"func @level0() {{\n#scope @scope\n{FENCE} }}",
    ]
    for level in range(depth):
        lines.append(f"func @level{level + 1}() {{\n#scope @scope\ncall @level{level}() }}")
        lines.append(f"func @other{level}() {{ call @level{level}() }}")
    return module(f"call @level{depth}()", before="\n".join(lines))


class PassLimits(unittest.TestCase):
    def optimized(self, flags, text):
        return support.spvt("opt", *flags.split(), "--verify-each", stdin=text).decode()

    def test_each_limit(self):
        for make, flags, limit, word in SHAPES:
            with self.subTest(make.__name__):
                self.assertFalse(word in self.optimized(flags, make(limit)), "not reached")
                self.assertTrue(word in self.optimized(flags, make(limit + 1)), "passed")

    def test_a_callee_marked_inline_has_no_limit(self):
        self.assertNotIn("call @", self.optimized("-O", calls(3, 100, control="control(Inline)")))

    def test_a_chain_of_inlined_scopes_holds_up_to_32_calls(self):
        def links(depth):
            text = self.optimized("-p inline,dead-globals", nested_calls_with_scopes(depth))
            return text.count("DebugInlinedAt")

        self.assertEqual(links(32), 32)
        self.assertEqual(links(33), 1)

    def test_a_pointer_is_computed_again_in_up_to_256_steps(self):
        def closed(n):
            variable = f"%v = Variable Function : {pointer('u32')}"
            text = module(variable, "scope {", *pointer_steps(n), "}", "Store %last, %x")
            return support.run_spvt("opt", "-p", "close", stdin=text)

        self.assertEqual(closed(256).returncode, 0)
        self.assertIn(b"cannot be computed again", closed(257).stderr)
