"""opt --legalize on raw pointers: what the result computes, how it reads, and what is refused."""

import re
import unittest

import generate_pointers
import support
from generate_pointers import interpret, legalize

HEAD = """spvt 1
spirv {version}
Capability Shader
MemoryModel Logical, GLSL450
EntryPoint GLCompute, @main, "main"
ExecutionMode @main, LocalSize({size}, 1, 1)
@words = distinct array<u32> [ArrayStride(4)]
@Block = struct [Block] {{ @words [Offset(0)] }}
@buffer = Variable StorageBuffer : ptr<StorageBuffer, @{block}> [DescriptorSet(0), Binding(0)]
@index = Variable Input : ptr<Input, u32> [BuiltIn(LocalInvocationIndex)]
"""
# The buffer's word i starts as i, so these are numbers that no pass can know.
START = """func @main() {
%base = Bitcast @buffer : ptr<StorageBuffer, u32>
%out = PtrAccessChain %base, 0u32 : ptr<StorageBuffer, u32>
%at1 = PtrAccessChain %base, 1u32 : ptr<StorageBuffer, u32>
%at2 = PtrAccessChain %base, 2u32 : ptr<StorageBuffer, u32>
%one = Load %at1 : u32
%two = Load %at2 : u32
%yes = IEqual %one, 1u32 : bool
"""
CLASSES = {"F": "Function", "G": "Generic", "S": "StorageBuffer"}


def module(body, declarations="", version="1.4", size=1, block="Block"):
    """`F<T>` is short for a Function pointer, and so on. A semicolon ends a line."""
    head, _, variables = HEAD.format(version=version, size=size, block=block).partition("@buffer")
    types, _, functions = declarations.partition("func ")
    functions = functions and f"func {functions}"
    text = f"{head}{types}\n@buffer{variables}{functions}\n{START}{body}\n}}"
    text = re.sub(r"\b([FGS])<", lambda m: f"ptr<{CLASSES[m[1]]}, ", text)
    return text.replace("; ", "\n")


class PointerTest(unittest.TestCase):
    def legal_text(self, text):
        result = legalize(text, "--verify-each")
        return result, support.spvt("lower", stdin=result).decode()

    def check(self, first_word, *source, **options):
        """The module leaves that word before and after. Returns the text of the legal one."""
        text = module(*source, **options)
        wanted = interpret(text, groups=1)
        self.assertEqual(wanted[0], first_word)
        result, listing = self.legal_text(text)
        self.assertEqual(interpret(result, groups=1), wanted)
        self.assertEqual(interpret(legalize(text, "-O"), groups=1), wanted)
        return listing

    def error(self, *source, **options):
        done = support.run_spvt(
            "opt", "--legalize", "--target-env", "vulkan1.3", stdin=module(*source, **options)
        )
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        return done.stderr.decode()


class Types(PointerTest):
    def test_a_cursor_becomes_an_index(self):
        listing = self.check(
            3 + 4 + 5,
            """%a = Variable Function, array<f32, 4>(2, 3, 4, 5) : F<array<f32, 4>>
            %start = AccessChain %a, %one : F<f32>; %end = AccessChain %a, 4u32 : F<f32>
            loop (%p: F<f32> = %start, %sum: f32 = 0) {
              %done = PtrEqual %p, %end : bool; break if %done
              %x = Load %p : f32; %more = FAdd %sum, %x : f32
              %next = PtrAccessChain %p, 1u32 : F<f32>; repeat (%next, %more)
            }
            %n = ConvertFToU %sum : u32; Store %out, %n""",
        )
        self.assertIn("ptr<Function, array<f32, 4>>", listing)
        self.assertNotRegex(listing, "Shift|IMul|Bitcast")

    def test_bytes_take_the_type_that_they_are_used_as(self):
        listing = self.check(
            7,
            """%blob = Variable Function : F<array<u8, 32>>
            %items = Bitcast %blob : F<array<@Item, 4>>
            %to = AccessChain %items, %two, 1u32 : F<f32>; Store %to, 7.0f32
            %key = AccessChain %items, %two, 0u32 : F<u32>; Store %key, 1u32
            %i = IAdd %one, %one : u32
            %from = AccessChain %items, %i, 1u32 : F<f32>; %x = Load %from : f32
            %n = ConvertFToU %x : u32; Store %out, %n""",
            "@Item = struct { u32; f32 }",
        )
        self.assertIn("ptr<Function, array<@Item, 4>>", listing)
        self.assertNotRegex(listing, "Bitcast|u8")

    def test_a_union_is_words_without_narrow_types(self):
        listing = self.check(
            0x04FF0201,
            """%u = Variable Function, array<u8, 8>(1, 2, 3, 4, 5, 6, 7, 8) : F<array<u8, 8>>
            %byte = AccessChain %u, %two : F<u8>; Store %byte, 255u8
            %word = Bitcast %u : F<u32>; %x = Load %word : u32; Store %out, %x""",
        )
        self.assertNotRegex(listing, "u8|Int8")

    def test_a_step_back_from_a_member_reaches_its_neighbour(self):
        self.check(
            5,
            """%s = Variable Function, @Three(5u32, 6u32, 7u32) : F<@Three>
            %last = AccessChain %s, 2u32 : F<u32>; %back = SNegate %two : i32
            %first = PtrAccessChain %last, %back : F<u32>; %x = Load %first : u32
            Store %out, %x""",
            "@Three = struct { u32; u32; u32 }",
        )

    def test_the_end_of_a_member_array_is_one_past_it(self):
        self.check(
            4,
            """%s = Variable Function, @S(array<u32, 2>(3, 4), 9.0f32) : F<@S>
            %end = AccessChain %s, 0u32, %two : F<u32>
            %last = PtrAccessChain %end, -1i32 : F<u32>; %x = Load %last : u32; Store %out, %x""",
            "@S = struct { array<u32, 2>; f32 }",
        )

    def test_a_buffer_keeps_its_members_where_accesses_fit(self):
        listing = self.check(
            5,
            """%p = AccessChain @buffer, 3u32, %one : S<f32>
            %q = AccessChain @buffer, 3u32, %two : S<f32>
            %r = Select %yes, %q, %p : S<f32>; %bits = Bitcast %r : S<u32>
            %x = Load %bits : u32; Store %out, %x""",
            """@floats = distinct array<f32> [ArrayStride(4)]
            @Named = struct [Block] { a: u32 [Offset(0)]; b: u32 [Offset(4)]; c: u32 [Offset(8)]
              rest: @floats [Offset(12)] }""",
            block="Named",
        )
        self.assertIn("rest: @floats", listing)

    def test_the_length_of_a_buffer_that_became_words(self):
        listing = self.check(
            (4096 * 4 - 16) // 8,
            """%byte = Bitcast @buffer : S<u8>; %far = IMul %two, 21u32 : u32
            %p = PtrAccessChain %byte, %far : S<u8>; Store %p, 9u8
            %n = ArrayLength @buffer, 1 : u32; Store %out, %n""",
            """@pairs = distinct array<vec2<f32>> [ArrayStride(8)]
            @Named = struct [Block] { vec4<u32> [Offset(0)]; @pairs [Offset(16)] }""",
            block="Named",
        )
        self.assertNotIn("vec2<f32>", listing)

    def test_unaligned_and_wide_accesses(self):
        for pointee, narrow in (("u64", "UConvert"), ("u32", "Bitcast"), ("u16", "UConvert")):
            with self.subTest(pointee):
                self.check(
                    0x0500,
                    f"""%bytes = Bitcast @buffer : S<u8>; %n = IAdd %two, 17u32 : u32
                    %p = PtrAccessChain %bytes, %n : S<u8>; %q = Bitcast %p : S<{pointee}>
                    %x = Load %q : {pointee}; %w = {narrow} %x : u32; Store %out, %w
                    %r = PtrAccessChain %q, 9u32 : S<{pointee}>; Store %r, %x""",
                )

    def test_a_bool_and_a_half_in_a_union(self):
        self.check(
            0x3C000001,
            """%u = Variable Function, 0u32 : F<u32>; %flag = Bitcast %u : F<bool>
            Store %flag, %yes
            %halves = Bitcast %u : F<f16>; %high = PtrAccessChain %halves, %one : F<f16>
            Store %high, 1.0f16; %x = Load %u : u32; Store %out, %x""",
        )

    def test_a_length_that_is_specialized(self):
        self.check(
            0x0900,
            """%bytes = Bitcast @tile : ptr<Workgroup, u8>
            %words = Bitcast @tile : ptr<Workgroup, u32>
            %w = PtrAccessChain %words, %two : ptr<Workgroup, u32>; Store %w, 0u32
            %n = IAdd %one, 8u32 : u32; %b = PtrAccessChain %bytes, %n : ptr<Workgroup, u8>
            Store %b, 9u8; %x = Load %w : u32; Store %out, %x""",
            """@n = SpecConstant 2 : u32 [SpecId(0)]
            @tile = Variable Workgroup : ptr<Workgroup, array<vec2<f32>, @n>>""",
        )

    def test_memory_that_must_keep_its_type_is_read_by_member(self):
        text = module(
            """%bytes = Bitcast @push : ptr<PushConstant, u16>; %i = Load @index : u32
            %p = PtrAccessChain %bytes, %i : ptr<PushConstant, u16>; %x = Load %p : u16
            %w = UConvert %x : u32; %to = PtrAccessChain %base, %i : S<u32>; Store %to, %w""",
            """@pair = distinct array<f32, 2> [ArrayStride(4)]
            @Push = struct [Block] { u32 [Offset(0)]; @pair [Offset(4)]; f32 [Offset(12)]
              u64 [Offset(16)] }
            @push = Variable PushConstant : ptr<PushConstant, @Push>""",
            size=12,
        )
        constants = support.temporary_folder(self) / "push"
        constants.write_bytes(bytes(range(24)))
        words = interpret(legalize(text), "--push", constants, groups=1)
        self.assertEqual(words[:12], [2 * i + (2 * i + 1 << 8) for i in range(12)])


class SharedMemory(PointerTest):
    def test_neighbours_store_bytes_into_one_word(self):
        text = module(
            """%i = Load @index : u32; %at = IAdd %i, 16u32 : u32; %bytes = Bitcast @buffer : S<u8>
            %p = PtrAccessChain %bytes, %at : S<u8>; %x = UConvert %at : u8; Store %p, %x""",
            size=8,
        )
        result, listing = self.legal_text(text)
        self.assertRegex(listing, "(?s)AtomicAnd.*AtomicOr")
        self.assertEqual(support.execute(result)[4:7], [0x13121110, 0x17161514, 6])

    def test_a_pointer_in_workgroup_memory(self):
        self.check(
            2,
            """%p = Select %yes, %at2, %at1 : S<u32>; Store @slot, %p
            %q = Load @slot : S<u32>; %x = Load %q : u32; Store %out, %x""",
            "@slot = Variable Workgroup : ptr<Workgroup, S<u32>>",
        )

    def test_the_index_into_an_array_of_buffers_travels_in_the_tag(self):
        text = module(
            """%p = AccessChain @many, %one, 0u32, 3u32 : S<u32> [NonUniform]
            %q = Select %yes, %p, %at1 : S<u32>; %bytes = Bitcast %q : S<u8>; Store %bytes, 1u8""",
            "@many = Variable StorageBuffer : S<array<@Block>> [DescriptorSet(0), Binding(1)]",
        )
        listing = self.legal_text(text)[1]
        self.assertRegex(listing, r"AccessChain @many, %\w+, 0u32, .*NonUniform")
        self.assertIn("Capability RuntimeDescriptorArray", listing)


class PointersAsData(PointerTest):
    def test_a_linked_list(self):
        self.check(
            321,
            """%a = Variable Function : F<@Link>; %b = Variable Function : F<@Link>
            %c = Variable Function : F<@Link>
            %1 = CompositeConstruct null<@Next>, 1u32 : @Link; Store %a, %1
            %pa = Bitcast %a : @Next; %2 = CompositeConstruct %pa, 2u32 : @Link; Store %b, %2
            %pb = Bitcast %b : @Next; %3 = CompositeConstruct %pb, 3u32 : @Link; Store %c, %3
            %pc = Bitcast %c : @Next
            loop (%p: @Next = %pc, %digits: u32 = 0) {
              %done = PtrEqual %p, null<@Next> : bool; break if %done
              %link = Load %p : @Link; %digit = CompositeExtract %link, 1 : u32
              %tens = IMul %digits, 10u32 : u32; %more = IAdd %tens, %digit : u32
              %next = CompositeExtract %link, 0 : @Next; repeat (%next, %more)
            }
            Store %out, %digits""",
            "@Link = struct { @Next; u32 }\n@Next = G<@Link> [OpTypeForwardPointer(Generic)]",
        )

    def test_a_constant_table_of_pointers(self):
        self.check(
            8,
            """%slot = AccessChain @table, %one : ptr<Private, ptr<Private, u32>>
            %p = Load %slot : ptr<Private, u32>; %x = Load %p : u32; Store %out, %x""",
            """@a = Variable Private, 7u32 : ptr<Private, u32>
            @b = Variable Private, 8u32 : ptr<Private, u32>
            @both = ConstantComposite @a, @b : array<ptr<Private, u32>, 2>
            @table = Variable Private, @both : ptr<Private, array<ptr<Private, u32>, 2>>""",
        )

    def test_a_static_holds_an_address_as_an_integer(self):
        for integer in ("u32", "u64"):
            with self.subTest(integer):
                self.check(
                    9,
                    f"""%n = Load @address : {integer}; %p = ConvertUToPtr %n : G<u32>
                    %x = Load %p : u32; Store %out, %x""",
                    f"""@a = Variable Private, array<u32, 2>(8, 9) : ptr<Private, array<u32, 2>>
                    @second = SpecConstantOp AccessChain @a, 1u32 : ptr<Private, u32>
                    @number = SpecConstantOp ConvertPtrToU @second : {integer}
                    @address = Variable Private, @number : ptr<Private, {integer}>""",
                )

    def test_a_pointer_that_was_filled_with_zeros_is_null(self):
        self.check(
            1,
            """%slot = Variable Function : F<S<u32>>; Store %slot, %at1
            if %yes { %words = Bitcast %slot : F<vec2<u32>>; Store %words, null<vec2<u32>> }
            %p = Load %slot : S<u32>; %none = PtrEqual %p, null<S<u32>> : bool
            %x = Select %none, 1u32, 2u32 : u32; Store %out, %x""",
        )

    def test_null_is_tested_as_an_integer(self):
        self.check(
            7,
            """%p = Select %yes, null<S<u32>>, %at1 : S<u32>; %n = ConvertPtrToU %p : u64
            %zero = ConvertPtrToU null<S<u32>> : u64; %none = IEqual %n, %zero : bool
            %x = Select %none, 7u32, 8u32 : u32; Store %out, %x""",
        )

    def test_an_address_is_aligned_and_tagged_as_an_integer(self):
        for integer in ("u32", "u64"):
            with self.subTest(integer):
                listing = self.check(
                    4,
                    f"""%p = PtrAccessChain %base, 3u32 : S<u32>; %n = ConvertPtrToU %p : {integer}
                    %tagged = BitwiseOr %n, 1{integer} : {integer}
                    %up = IAdd %tagged, 3{integer} : {integer}; %mask = Not 3{integer} : {integer}
                    %aligned = BitwiseAnd %up, %mask : {integer}
                    %q = ConvertUToPtr %aligned : S<u32>; %x = Load %q : u32; Store %out, %x""",
                )
                self.assertNotIn("Int64", listing)

    def test_many_addresses_in_one_table_of_integers(self):
        variables = "".join(
            f"""%v{i} = Variable Function, {100 + i}u32 : F<u32>; %n{i} = ConvertPtrToU %v{i} : u64
            %s{i} = AccessChain %table, {i}u32 : F<u64>; Store %s{i}, %n{i}\n"""
            for i in range(20)
        )
        self.check(
            118,
            f"""%table = Variable Function : F<array<u64, 20>>; {variables}
            %i = IMul %two, 9u32 : u32; %slot = AccessChain %table, %i : F<u64>
            %n = Load %slot : u64
            %p = ConvertUToPtr %n : F<u32>; %x = Load %p : u32; Store %out, %x""",
        )

    def test_a_long_table_of_pointers_into_one_object(self):
        entries = "".join(
            f"""%s{i} = AccessChain %table, {i}u32 : F<S<u32>>
            %p{i} = PtrAccessChain %base, {100 + i}u32 : S<u32>; Store %s{i}, %p{i}\n"""
            for i in range(40)
        )
        self.check(
            102 + 135,
            f"""%table = Variable Function : F<array<S<u32>, 40>>; {entries}
            %slot = AccessChain %table, %two : F<S<u32>>; %p = Load %slot : S<u32>
            %q = Load %s35 : S<u32>; %x = Load %p : u32; %y = Load %q : u32
            %sum = IAdd %x, %y : u32; Store %out, %sum""",
        )

    def test_an_empty_slice_may_dangle(self):
        self.check(
            6,
            """%p = ConvertUToPtr 4u64 : G<u32>
            unless %yes { %x = Load %p : u32; Store %out, %x; return }
            Store %out, 6u32""",
        )

    def test_calls_that_would_double_at_each_level_pass_addresses(self):
        levels = "".join(
            f"""func @f{i}(%p: G<u32>, %on: bool) -> G<u32> {{
              unless %on {{ return %p }}
              %a = call @f{i - 1}(%p, false) : G<u32>; %b = call @f{i - 1}(%a, %on) : G<u32>
              return %b
            }}\n"""
            for i in range(1, 41)
        )
        last = """func @f0(%p: G<u32>, %on: bool) -> G<u32> {
          %by = Select %on, 1u32, 0u32 : u32; %q = PtrAccessChain %p, %by : G<u32>
          Store %q, %by; return %q
        }\n"""
        body = """%a = Variable Function, array<u32, 2>(5, 6) : F<array<u32, 2>>
            %p = Bitcast %a : G<u32>; %q = call @f40(%p, %yes) : G<u32>
            %x = Load %q : u32; Store %out, %x"""
        result = legalize(module(body, last + levels))
        self.assertEqual(interpret(result, groups=1)[0], 1)


class Copies(PointerTest):
    def test_a_copy_of_a_struct_stays_typed(self):
        listing = self.check(
            4,
            """%a = Variable Function, @S(array<f32, 2>(3, 4)) : F<@S>
            %b = Variable Function : F<@S>
            %from = Bitcast %a : F<u8>; %to = Bitcast %b : F<u8>; CopyMemorySized %to, %from, 8u64
            %p = AccessChain %b, 0u32, %one : F<f32>; %x = Load %p : f32
            %n = ConvertFToU %x : u32; Store %out, %n""",
            "@S = struct { array<f32, 2> }",
        )
        self.assertNotIn("Bitcast", listing)

    def test_padding_is_copied_too(self):
        self.check(
            0x11223344,
            """%a = Variable Function : F<@S>; %b = Variable Function : F<@S>
            %c = Variable Function : F<@S>
            %in = Bitcast %a : F<vec2<u32>>; Store %in, vec2<u32>(0x11223344, 0)
            CopyMemorySized %b, %a, 8u32; CopyMemorySized %c, %b, 8u32
            %word = Bitcast %c : F<u32>; %x = Load %word : u32; Store %out, %x""",
            "@S = struct { u8; u32 }",
        )

    def test_a_long_copy_is_a_loop(self):
        listing = self.check(
            0,
            """%far = PtrAccessChain %base, 2000u32 : S<u32>
            CopyMemorySized %far, %at1, 4003u32""",
        )
        self.assertLess(listing.count("\n"), 60)


class FrontEnds(PointerTest):
    def test_an_abort_in_a_loop_of_a_callee_with_a_result(self):
        self.check(
            1,
            """loop (%i: u32 = 0) {
              Store %out, %i
            } continuing {
              %next = call @outer(%i, %one) : u32; %more = ULessThan %next, 9u32 : bool
              repeat (%next) if %more
            }
            Store %out, 99u32""",
            """func @inner(%i: u32, %end: u32) -> u32 {
              %fails = IEqual %i, %end : bool; if %fails { TerminateInvocation }
              %next = IAdd %i, 1u32 : u32; return %next
            }
            func @outer(%i: u32, %end: u32) -> u32 {
              %x = call @inner(%i, %end) : u32; return %x
            }""",
        )

    def test_a_fragment_shader_that_shares_an_aborting_function_still_aborts(self):
        listing = self.legal_text(
            module(
                "call @check(%yes)",
                """EntryPoint Fragment, @shade, "shade"; ExecutionMode @shade, OriginUpperLeft
                func @check(%fails: bool) { if %fails { Kill } }
                func @shade() { call @check(true) }""",
            )
        )[1]
        self.assertEqual(listing.count("Kill"), 1)
        self.assertRegex(listing, r"func @shade\(\) \{[^@]*@check[^}]*Kill")

    def test_one_type_in_a_buffer_and_in_local_memory(self):
        for version in ("1.3", "1.5"):
            with self.subTest(version):
                self.check(
                    6,
                    """%local = Variable Function, @Row(@pair(8, 9)) : F<@Row>
                    %row = AccessChain @buffer, 0u32, %two : S<@Row>
                    CopyMemory @tile, %row; %whole = Load @tile : @Row
                    if %yes { Store %local, %whole }
                    %p = AccessChain %local, 0u32, %one : F<u32>; %x = Load %p : u32
                    %y = IAdd %x, 1u32 : u32; Store %out, %y""",
                    """@pair = distinct array<u32, 2> [ArrayStride(4)]
                    @Row = struct { @pair [Offset(0)] }
                    @rows = distinct array<@Row> [ArrayStride(8)]
                    @Rows = struct [Block] { @rows [Offset(0)] }
                    @tile = Variable Workgroup : ptr<Workgroup, @Row>""",
                    version=version,
                    block="Rows",
                )

    def test_members_without_a_size_go(self):
        listing = self.check(
            2,
            """%all = Variable Function, null<array<@S, 2>> : F<array<@S, 2>>
            %s = CompositeConstruct undef<@None>, %two, undef<array<u32, 0>> : @S
            %p = AccessChain %all, %one : F<@S>; Store %p, %s
            %none = AccessChain %p, 0u32 : F<@None>; %nothing = Load %none : @None
            %again = Load %p : @S; %t = CompositeInsert %nothing, %again, 0 : @S
            %x = CompositeExtract %t, 1 : u32; Store %out, %x""",
            "@None = struct { array<f32, 0> }\n@S = struct { a: @None; x: u32; z: array<u32, 0> }",
        )
        self.assertNotIn("None", listing)

    def test_lifetime_markers_and_unused_parameters_go(self):
        listing = self.check(
            2,
            """%v = Variable Function : F<array<u32, 4>>; LifetimeStart %v, 0
            %p = AccessChain %v, %one : F<u32>; Store %p, %two; %x = Load %p : u32
            LifetimeStop %v, 0; %y = call @outer(%x, 1.0f64) : u32; Store %out, %y""",
            """func @inner(%x: u32, %unused: f64) -> u32 { return %x }
            func @outer(%x: u32, %on: f64) -> u32 { %y = call @inner(%x, %on) : u32; return %y }""",
        )
        self.assertNotRegex(listing, "Lifetime|f64")

    def test_capabilities_and_extensions_are_added(self):
        text = module(
            """%wide = UConvert %one : u64; %square = IMul %wide, %wide : u64
            %d = ConvertUToF %square : f64; %n = ConvertFToU %d : u32
            %sum = GroupNonUniformIAdd 3u32, Reduce, %n : u32; %t = ReadClockKHR 3u32 : vec2<u32>
            %h = UConvert %sum : u16; Store @small, %h""",
            "@small = Variable Workgroup : ptr<Workgroup, u16>\nCapability GenericPointer",
        )
        needs = re.findall("^(?:Capability|Extension) (.*)", self.legal_text(text)[1], re.M)
        self.assertCountEqual(
            needs,
            ["Shader", "Int64", "Float64", "Int16", "GroupNonUniformArithmetic", "ShaderClockKHR"]
            + ['"SPV_KHR_shader_clock"'],
        )

    def test_narrow_numbers_that_are_only_stored_need_no_arithmetic(self):
        text = module(
            """%p = AccessChain @buffer, 0u32, %one : S<u16>; %x = UConvert %two : u16
            Store %p, %x""",
            """@shorts = distinct array<u16> [ArrayStride(2)]
            @Narrow = struct [Block] { @shorts [Offset(0)] }""",
            block="Narrow",
        ).replace(START, "func @main() {\n%one = Load @index : u32\n%two = Not %one : u32\n")
        needs = re.findall("^Capability (.*)", self.legal_text(text)[1], re.M)
        self.assertCountEqual(needs, ["Shader", "StorageBuffer16BitAccess"])

    def test_the_version_suits_the_target_and_the_code(self):
        vote = "%all = GroupNonUniformAll 3u32, %yes : bool; if %all { Store %out, %two }"
        for given in ("1.0", "1.6"):
            with self.subTest(given):
                result = legalize(module(vote, version=given), target_env="vulkan1.1")
                self.assertIn("spirv 1.3\n", support.spvt("lower", stdin=result).decode())

    def test_untyped_pointers_into_a_buffer(self):
        listing = self.check(
            7,
            """%any = Bitcast @buffer : ptr<StorageBuffer>
            %p = UntypedAccessChainKHR @Block, %any, 0u32, 5u32 : ptr<StorageBuffer>
            %q = UntypedPtrAccessChainKHR u32, %p, %two : ptr<StorageBuffer>
            %x = Load %q : u32; Store %out, %x""",
            'Capability UntypedPointersKHR\nExtension "SPV_KHR_untyped_pointers"',
        )
        self.assertNotIn("ntyped", listing)

    def test_an_image_behind_generic_pointers(self):
        text = module(
            """%p = Select %yes, @day, @night : G<@Image>; %image = Load %p : @Image
            %size = ImageQuerySizeLod %image, 0u32 : vec2<u32>
            %x = CompositeExtract %size, 0 : u32; Store %out, %x""",
            """@Image = image<f32, 2D, 0, 0, 0, 1, Unknown>
            @day = Variable UniformConstant : G<@Image> [DescriptorSet(0), Binding(1)]
            @night = Variable UniformConstant : G<@Image> [DescriptorSet(0), Binding(2)]""",
        )
        self.assertEqual(self.legal_text(text)[1].count("ImageQuerySizeLod"), 2)


class Errors(PointerTest):
    def test_each_error_is_reported_with_its_line_and_calls(self):
        message = self.error(
            """#line 20 "lib.rs"
            call @poke(%one)""",
            """String "lib.rs"
            func @poke(%address: u32) {
              %p = ConvertUToPtr %address : S<u32>
              #line 3 "lib.rs"
              Store %p, 1u32
              %wide = Bitcast @buffer : S<u64>; %narrow = Bitcast @buffer : S<u32>
              %old = AtomicIAdd %wide, 1u32, 0u32, 1u64 : u64
              #line 5 "lib.rs"
              %other = AtomicIAdd %narrow, 1u32, 0u32, 1u32 : u32
            }""",
        )
        self.assertRegex(
            message,
            "an address that comes from outside .*\n  from lib.rs:3\n"
            "  in 'poke', called from lib.rs:20\n  in 'main'\n"
            ".*not on a whole number of its own type\n  from lib.rs:5\n",
        )

    def test_a_pointer_from_the_host(self):
        message = self.error(
            "%slot = Bitcast @buffer : S<S<u32>>; %p = Load %slot : S<u32>; Store %p, 1u32"
        )
        self.assertIn("comes from outside the module", message)

    def test_a_store_to_an_input(self):
        self.assertIn(
            "may only be read", self.error("%p = Bitcast @index : G<f32>; Store %p, 1.0f32")
        )

    def test_a_cast_of_a_row_major_matrix(self):
        message = self.error(
            """%p = Bitcast @camera : ptr<Uniform, u32>
            %q = PtrAccessChain %p, %one : ptr<Uniform, u32>
            %x = Load %q : u32; Store %out, %x""",
            """@Camera = struct [Block] { mat4x4<f32> [Offset(0), RowMajor, MatrixStride(16)] }
            @camera = Variable Uniform : ptr<Uniform, @Camera> [DescriptorSet(0), Binding(1)]""",
        )
        self.assertIn("row-major", message)


class Generated(unittest.TestCase):
    def test_programs_compute_what_they_did(self):
        self.assertEqual(generate_pointers.check_seeds(range(40), on_driver=False), [])

    def test_the_driver_agrees(self):
        self.assertEqual(generate_pointers.check_seeds(range(40, 46), on_driver=True), [])
