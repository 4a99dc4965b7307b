// The analyses: their answers, and that each is kept until an edit makes it stale.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/edges.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/loops.h"
#include "ir/analysis/references.h"
#include "ir/analysis/summary.h"
#include "ir/analysis/uses.h"
#include "ir/api/jobs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const char program[] = "spvt 1\n"
                              "Capability Geometry\n"
                              "MemoryModel Logical, GLSL450\n"
                              "@shared = Variable Workgroup : ptr<Workgroup, u32>\n"
                              "func @main(%x: u32, %c: bool) {\n"
                              "  %twice = IAdd %x, %x : u32\n"
                              "  loop {\n"
                              "    break if %c\n"
                              "    %late = IMul %twice, %x : u32\n"
                              "    loop { Store @shared, %late\n if %c { return }\n break }\n"
                              "    break if %c\n"
                              "    repeat\n"
                              "  }\n"
                              "  call @leaf()\n"
                              "  call @leaf()\n"
                              "}\n"
                              "func @leaf() {}\n";

static Node *main_of(const Module *m) {
  return node_at(m, m->functions->first);
}

// The first node of a kind in @main.
static Node *find(const Module *m, NodeKind kind, uint32_t opcode) {
  const Region *body = first_region(m, main_of(m));
  FOR_TREE (m, node, body) {
    if (node->kind == kind && node->opcode == opcode) return node;
  }
  abort();
}

static void uses_follow_edits(Module *m, void *unused) {
  (void)unused;
  Node *sum = find(m, NODE_OP, SpvOpIAdd), *product = find(m, NODE_OP, SpvOpIMul);
  Value x = sum->args[0];
  UseList uses = uses_of(function_uses(m, main_of(m)), x);
  assert_int_equal(uses.count, 3);
  assert_true(SAME(uses.at[2].user, product->self) && uses.at[2].arg == 1);
  node_set_arg(m, product, 1, const_u32(m, 3));
  assert_int_equal(uses_of(function_uses(m, main_of(m)), x).count, 2);
}

static void edges_outlive_edits_of_ops_but_not_of_jumps(Module *m, void *unused) {
  (void)unused;
  RegionId merge = find(m, NODE_LOOP, 0)->merge;
  assert_int_equal(jumps_into(function_edges(m, main_of(m)), merge), 2);
  uint64_t revision = m->analyses->answers[ANALYSIS_EDGES].revision;
  node_remove(m, find(m, NODE_OP, SpvOpStore));
  function_edges(m, main_of(m));
  assert_int_equal(m->analyses->answers[ANALYSIS_EDGES].revision, revision);
  node_remove(m, find(m, NODE_JUMP_IF, 0));
  assert_int_equal(jumps_into(function_edges(m, main_of(m)), merge), 1);
}

static void dominance_follows_edits(Module *m, void *unused) {
  (void)unused;
  Value late = find(m, NODE_OP, SpvOpIMul)->result;
  const Node *call = find(m, NODE_OP, SpvOpFunctionCall);
  assert_true(
      value_dominates(function_dominators(m, main_of(m)), late, find(m, NODE_OP, SpvOpStore)));
  assert_false(value_dominates(function_dominators(m, main_of(m)), late, def_of(m, late)));
  assert_false(value_dominates(function_dominators(m, main_of(m)), late, call));
  node_remove(m, find(m, NODE_JUMP_IF, 0));
  assert_true(value_dominates(function_dominators(m, main_of(m)), late, call));
}

static void a_loop_writes_what_those_within_it_do(Module *m, void *unused) {
  (void)unused;
  const Node *outer = find(m, NODE_LOOP, 0);
  const Loop *loop = loop_of(function_loops(m, main_of(m)), outer);
  assert_int_equal(loop->writes, 1 << SPACE_WORKGROUP);
  assert_int_equal(loop->first_inner, 0);
  uint32_t size = loop->size;
  node_remove(m, find(m, NODE_OP, SpvOpStore));
  loop = loop_of(function_loops(m, main_of(m)), outer);
  assert_int_equal(loop->writes, 0);
  assert_int_equal(loop->size, size - 1);
}

static void a_summary_counts_returns(Module *m, void *unused) {
  (void)unused;
  FunctionSummary summary = function_summary(m, main_of(m));
  assert_int_equal(summary.extent.height, 3);
  assert_int_equal(summary.returns, 2);
  assert_int_equal(summary.returns_from_loops, 2);
  assert_true(summary.returns_early && !summary.aborts);
}

static void references_count_calls(Module *m, void *unused) {
  (void)unused;
  References references = references_of(module_references(m), main_of(m)->result);
  assert_int_equal(references.count, 2);
  assert_true(references.at[0].escapes && references.at[1].calls == 2);
  node_remove(m, find(m, NODE_OP, SpvOpFunctionCall));
  assert_int_equal(references_of(module_references(m), main_of(m)->result).at[1].calls, 1);
}

static void facts_follow_the_header(Module *m, void *unused) {
  (void)unused;
  assert_true(module_has_capability(m, SpvCapabilityMatrix)); // by way of Shader
  Value bytes = type_vector(m, type_int(m, 8, false), 4);
  assert_false(type_is_computable(m, bytes));
  Builder b = builder_at_end(m, m->header);
  build_op(&b, SpvOpCapability, NO_VALUE, NO_VALUES, WORDS(SpvCapabilityInt8));
  assert_true(type_is_computable(m, bytes));
}

static void run_on_program(void **job) {
  Module *m = spvt_module_create();
  assert_int_equal(spvt_parse(m, program, sizeof program - 1, "program"), SPVT_OK);
  assert_int_equal(module_change(m, **(Job ***)job, NULL), SPVT_OK);
  spvt_module_destroy(m);
}

// clang-format off
#define PROGRAM_TEST(job) {#job, run_on_program, NULL, NULL, &(Job *){job}}
// clang-format on

int main(void) {
  const struct CMUnitTest tests[] = {
      PROGRAM_TEST(uses_follow_edits),
      PROGRAM_TEST(edges_outlive_edits_of_ops_but_not_of_jumps),
      PROGRAM_TEST(dominance_follows_edits),
      PROGRAM_TEST(a_loop_writes_what_those_within_it_do),
      PROGRAM_TEST(a_summary_counts_returns),
      PROGRAM_TEST(references_count_calls),
      PROGRAM_TEST(facts_follow_the_header),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
