"""`lower --divergence`. In each case, the comments are the marks that it must print."""

import re
import textwrap
import unittest

from support import compile_shader, spvt

HEAD = """\
spvt 1
Capability Shader
Capability Linkage
MemoryModel Logical, GLSL450
EntryPoint GLCompute, @main, "main", @index, @group, @global
ExecutionMode @main, LocalSize(64, 1, 1)
@Data = struct [Block] {
  n: u32 [Offset(0)]
}
@Pair = struct {
  a: u32
  b: u32
}
@data = Variable StorageBuffer : ptr<StorageBuffer, @Data> [DescriptorSet(0), Binding(0)]
@index = Variable Input : ptr<Input, u32> [BuiltIn(LocalInvocationIndex)]
@group = Variable Input : ptr<Input, vec3<u32>> [BuiltIn(WorkgroupId)]
@global = Variable Input : ptr<Input, vec3<u32>> [BuiltIn(GlobalInvocationId)]
@shared = Variable Workgroup : ptr<Workgroup, u32>
@own = Variable Private : ptr<Private, u32>
func @main() {
  %v = Variable Function : ptr<Function, u32>
  %w = Variable Function : ptr<Function, u32>
  %pair = Variable Function : ptr<Function, @Pair>
  %at = AccessChain @data, 0u32 : ptr<StorageBuffer, u32>
  %n = Load %at : u32
  %same = IEqual %n, 0u32 : bool
  %id = Load @index : u32  // divergent
  %some = IEqual %id, 0u32 : bool  // divergent
"""


def marks(text):
    """Each comment behind the first word of its line, which is mostly the value's name."""
    return re.findall(r"^ *(?:func )?([^\s(:]+).*?  // (.*)$", text, re.M)


class DivergenceTest(unittest.TestCase):
    def expect(self, body, functions=""):
        text = HEAD + textwrap.dedent(body) + "}\n" + textwrap.dedent(functions)
        marked = spvt("lower", "--divergence", stdin=text).decode()
        self.assertEqual(marks(marked), marks(text), marked)

    def test_inputs_memory_and_group_operations(self):
        self.expect("""
            %g = Load @group : vec3<u32>  // uniform in a workgroup
            %all = Load @global : vec3<u32>  // divergent
            %x = CompositeExtract %all, 0 : u32  // divergent
            %y = CompositeExtract %all, 1 : u32  // uniform in a workgroup
            %s = Load @shared : u32  // uniform in a workgroup
            %racy = Load %at, Volatile : u32  // may diverge
            %old = AtomicIAdd %at, 1u32, 0u32, 1u32 : u32  // divergent
            %first = GroupNonUniformBroadcastFirst 3u32, %id : u32  // uniform in a subgroup
            %hint = GroupNonUniformBroadcastFirst 3u32, %n : u32
            %who = GroupNonUniformBallot 3u32, true : vec4<u32>  // uniform in a subgroup
            %sum = GroupNonUniformIAdd 3u32, Reduce, 1u32 : u32  // uniform in a subgroup
            %scan = GroupNonUniformIAdd 3u32, InclusiveScan, 1u32 : u32  // divergent
            """)

    def test_a_result_depends_on_the_branches_within_its_node_alone(self):
        self.expect("""
            %outer: u32 = if %some {  // %outer: divergent, branch: divergent
              %inner: u32 = if %same {
                yield (1)
              } else {
                yield (2)
              }
              yield (%inner)
            } else {
              yield (3)
            }
            """)

    def test_a_fallthrough_is_a_way_of_its_own(self):
        self.expect("""
            switch %id {  // branch: divergent
              case 0 {
                Store %v, 1u32
                fallthrough (1u32)
              }
              default (%in: u32 = 0) {  // %in: divergent
                %seen = Load %v : u32  // divergent
              }
            }
            """)

    def test_a_counter_is_uniform_within_a_loop_that_invocations_leave_apart(self):
        for leave in ["break if %done", "break 'out if %done"]:
            self.expect(f"""
                'out: scope {{
                  loop (%i: u32 = 0) {{
                    Store %v, %i
                    %inside = Load %v : u32
                    %fixed = IAdd 1u32, 2u32 : u32
                    %done = IEqual %i, %id : bool  // divergent
                    {leave}  // branch: divergent
                    %next = IAdd %i, 1u32 : u32
                    continue (%next)
                  }}
                }}
                %last = IAdd %i, 0u32 : u32  // divergent
                %stored = Load %v : u32  // divergent
                %still = IAdd %fixed, 0u32 : u32
                """)

    def test_a_divergent_continue_does_not_part_the_iterations(self):
        self.expect("""
            loop (%i: u32 = 0) {
              %done = IEqual %i, %n : bool
              break if %done
              %before = Load %v : u32  // divergent
              continue if %some  // branch: divergent
              Store %v, 1u32
            } continuing {
              %next = IAdd %i, 1u32 : u32
              repeat (%next)
            }
            %last = IAdd %i, 0u32 : u32
            """)

    def test_a_load_sees_only_the_stores_that_can_reach_it(self):
        self.expect("""
            Store %v, %n
            %early = Load %v : u32
            if %some {  // branch: divergent
              Store %v, 1u32
              %within = Load %v : u32
            }
            %joined = Load %v : u32  // divergent
            Store %v, %n
            if %same {
              Store %v, 2u32
            }
            %anew = Load %v : u32
            """)

    def test_a_store_comes_around_every_loop(self):
        self.expect("""
            loop {
              Store %w, 0u32
              loop {
                %outer = Load %v : u32  // divergent
                %inner = Load %w : u32
                Store %w, %n
                break if %same
              }
              Store %v, %id
              Store %w, %id
              break if %same
            }
            """)

    def test_members_are_told_apart(self):
        self.expect(
            """
            %made = CompositeConstruct %n, %id : @Pair  // divergent
            Store %pair, %made
            %a = call @first(%pair) : u32
            %to = AccessChain %pair, 1u32 : ptr<Function, u32>
            %b = Load %to : u32  // divergent
            Store %to, %n
            %whole = Load %pair : @Pair
            %mixed = CompositeInsert %id, %whole, 0 : @Pair  // divergent
            %kept = CompositeExtract %mixed, 1 : u32
            """,
            """
            func @first(%p: ptr<Function, @Pair>) -> u32 {
              %member = AccessChain %p, 0u32 : ptr<Function, u32>
              %value = Load %member : u32
              return %value
            }
            """,
        )

    def test_a_divergent_index_makes_the_access_divergent(self):
        self.expect("""
            %list = Variable Function : ptr<Function, array<u32, 64>>
            Store %list, null<array<u32, 64>>
            %mine = AccessChain %list, %id : ptr<Function, u32>  // divergent
            %first = AccessChain %list, 0u32 : ptr<Function, u32>
            %before = Load %first : u32
            %read = Load %mine : u32  // divergent
            Store %mine, 1u32
            %after = Load %first : u32  // divergent
        """)

    def test_each_call_has_its_own_result(self):
        self.expect(
            """
            %a = call @copy(%n, %v) : u32
            %b = call @copy(%id, %w) : u32  // divergent
            %c = Load %v : u32
            %d = Load %w : u32  // divergent
            """,
            """
            func @copy(%x: u32, %to: ptr<Function, u32>) -> u32 {  // %x: divergent
              Store %to, %x
              return %x
            }
            """,
        )

    def test_the_last_of_many_parameters_counts(self):
        parameters = ", ".join(f"%p{i}: u32" for i in range(70))
        self.expect(
            f"%last = call @wide({'%n, ' * 69}%id) : u32  // divergent\n",
            f"func @wide({parameters}) -> u32 {{  // %p69: divergent\n  return %p69\n}}\n",
        )

    def test_one_return_from_a_loop_is_many_ways(self):
        self.expect(
            "%found = call @search(%id) : u32  // divergent\n",
            """
            func @search(%x: u32) -> u32 {  // %x: divergent
              loop (%i: u32 = 0) {
                %hit = IEqual %i, %x : bool  // divergent
                if %hit {  // branch: divergent
                  return %i
                }
                %next = IAdd %i, 1u32 : u32
                continue (%next)
              }
              unreachable
            }
            """,
        )

    def test_a_global_takes_on_the_control_flow_of_the_callers_that_write_it(self):
        self.expect(
            """
            if %some {  // branch: divergent
              call @set()
            }
            %seen = call @get() : u32  // divergent
            """,
            """
            func @set() {
              Store @own, 1u32
            }
            func @get() -> u32 {
              %value = Load @own : u32  // divergent
              return %value
            }
            """,
        )

    def test_what_cannot_be_followed_may_diverge(self):
        self.expect(
            """
            %either = Select %same, %v, %v : ptr<Function, u32>
            %escaped = Load %v : u32  // may diverge
            %imported = call @import() : u32  // may diverge
            %known = call @export(%n) : u32
            call @alias(%w, %w)
            %aliased = Load %w : u32  // may diverge
            %recursive = call @again() : u32  // may diverge
            """,
            """
            func @import() -> u32 [LinkageAttributes("import", Import)]
            func @export(%x: u32) -> u32 [LinkageAttributes("export", Export)] {  // %x: may diverge
              return %x
            }
            func @alias(%p: ptr<Function, u32>, %q: ptr<Function, u32>) {
              Store %p, 1u32
            }
            func @again() -> u32 {
              %more = call @again() : u32  // may diverge
              return %more
            }
            """,
        )

    def test_an_argument_escapes_if_the_callee_does_not_follow_its_pointee(self):
        self.expect(
            """
            call @write(%v)
            %escaped = Load %v : u32  // may diverge
            """,
            """
            func @write(%p: ptr<Generic, u32>) {
              Store %p, 1u32
            }
            """,
        )

    def test_a_far_jump_counts_the_branches_around_its_target_too(self):
        def mark(depth):
            jump = "scope {\n" * depth + "break 'far (1u32) if %same\n" + "}\n" * depth
            body = f"if %some {{\n%r: u32 = 'far: scope {{\n{jump}yield (2u32) }} }} }}"
            return dict(marks(spvt("lower", "--divergence", stdin=HEAD + body).decode())).get("%r")

        self.assertEqual([mark(15), mark(16)], [None, "%r: divergent"])

    def test_marks_change_no_code(self):
        shader = compile_shader(
            "#version 450\nlayout(location = 0) in float x; layout(location = 0) out float y;\n"
            "void main() { for (float f = x; f < 9.0; f *= 2.0) y += f; }",
            "-g",
            stage="frag",
        )
        marked = spvt("lower", "--divergence", stdin=shader)
        self.assertIn(b"  // branch: divergent\n", marked)
        self.assertEqual(spvt("lift", stdin=marked), spvt("opt", stdin=shader))
        self.assertNotIn(b"divergent", spvt("lower", stdin=shader))
