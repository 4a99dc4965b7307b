// Seeded random edits, most of them wrong: each run must end in a module or a diagnostic.
#include <spvt/spvt.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

enum { RUNS = 20000, MAX_EDITS = 5 };

static const char program[] = //
    "spvt 1\n"
    "Capability Shader\n"
    "MemoryModel Logical, GLSL450\n"
    "EntryPoint GLCompute, @main, \"main\"\n"
    "@size = SpecConstant 4 : u32\n"
    "@S = struct { array<u32, @size> }\n"
    "@g = Variable Private : ptr<Private, @S>\n"
    "func @f(%p: ptr<Private, u32>, %c: bool) -> u32 {\n"
    "  %v = Variable Function : ptr<Function, u32>\n"
    "  %sum: u32 = loop (%i: u32 = 0) {\n"
    "    %x = Load %p : u32\n"
    "    break (%x) if %c\n"
    "    if %c { Store %v, %i } else { return %x }\n"
    "  } continuing {\n"
    "    %next = IAdd %i, 1u32 : u32\n"
    "    repeat (%next)\n"
    "  }\n"
    "  switch %sum {\n"
    "    case 1 { fallthrough }\n"
    "    case default { Store %p, %sum }\n"
    "  }\n"
    "  return %sum\n"
    "}\n"
    "func @main() {\n"
    "  %p = AccessChain @g, 0u32, 1u32 : ptr<Private, u32>\n"
    "  %r = call @f(%p, true) : u32\n"
    "}\n";

typedef struct {
  spvt_module *m;
  uint64_t state;
} Editor;

static uint32_t below(Editor *e, uint32_t bound) {
  e->state = e->state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(e->state >> 33) % bound;
}

// The bounds are a little above what the program has.
static spvt_value some_value(Editor *e) {
  return (spvt_value){below(e, 34)};
}

static spvt_node some_node(Editor *e) {
  return (spvt_node){below(e, 46)};
}

static spvt_region some_region(Editor *e) {
  return (spvt_region){below(e, 17)};
}

// Makes a jump go through a new block.
static void add_detour(Editor *e, spvt_node jump) {
  spvt_module *m = e->m;
  spvt_node function = spvt_region_first(m, spvt_module_functions(m));
  spvt_region block = spvt_add_block(m, spvt_node_result(m, function));
  spvt_cursor_before(m, jump);
  spvt_build_jump_if(m, spvt_const_bool(m, true), below(e, 2), block, NULL, 0);
  spvt_cursor_at_end(m, block);
  spvt_build_return(m, some_value(e));
  spvt_structurize(m, spvt_node_result(m, function));
}

// The edits and questions of analyses.h and transforms.h.
static void transform(Editor *e, const spvt_value values[3], spvt_node node, spvt_region region) {
  spvt_module *m = e->m;
  const uint32_t opcode = below(e, 260), count = below(e, 3), words[] = {below(e, 3), 0, 1};
  const spvt_value function = spvt_node_function(m, node);
  const spvt_value input = spvt_region_input(m, region, 0);
  const spvt_node *nodes = NULL;
  switch (below(e, 26)) {
  case 0: spvt_node_clone(m, node); break;
  case 1: spvt_region_clone(m, region); break;
  case 2: spvt_region_move(m, region); break;
  case 3: spvt_clone_map_value(m, values[0], values[1]); break;
  case 4: spvt_clone_map_target(m, region, some_region(e)); break;
  case 5: spvt_region_remove_inputs(m, region, &input, input.id != 0); break;
  case 6: spvt_value_set_type(m, values[0], spvt_value_type(m, values[1])); break;
  case 7: spvt_copy_annotations(m, values[0], values[1]); break;
  case 8: spvt_function_repair(m, function); break;
  case 9: spvt_node_set_target(m, node, region); break;
  case 10: spvt_node_set_op(m, node, opcode, values, count, words, words[0]); break;
  case 11: spvt_evaluate(m, opcode, spvt_value_type(m, values[0]), values, count, NULL, 0); break;
  case 12: spvt_node_evaluate(m, node, values, count); break;
  case 13: spvt_value_uses(m, values[0], &nodes, NULL); break;
  case 14: spvt_region_incoming(m, region, &nodes, NULL); break;
  case 15: spvt_value_dominates(m, values[0], node); break;
  case 16: spvt_loop_writes(m, spvt_node_loop(m, node)); break;
  case 17: spvt_function_loops(m, function, &nodes); break;
  case 18: spvt_hold_analyses(m, true); break;
  case 19: spvt_node_properties(m, node); break;
  case 20: spvt_node_can_speculate(m, node); break;
  case 21: spvt_type_measure(m, values[0], words, count, 0, SPVT_MEASURE_SIZE, NULL); break;
  case 22: spvt_add_block(m, function); break;
  case 23: spvt_control_uniformity(m, node); break;
  case 24: spvt_arg_uniformity(m, node, count); break;
  default: spvt_decoration_string(m, values[0], count, 0);
  }
}

static void edit(Editor *e) {
  spvt_module *m = e->m;
  spvt_value values[3];
  for (size_t i = 0; i < 3; i++) values[i] = some_value(e);
  const uint32_t opcode = below(e, 260), args = below(e, 3), literals = below(e, 3);
  const uint32_t words[] = {below(e, 8), 0};
  spvt_node node = some_node(e);
  spvt_region region = some_region(e);
  spvt_value type = below(e, 3) ? values[2] : (spvt_value){0};
  switch (below(e, 36)) {
  case 0: spvt_node_erase(m, node); break;
  case 1: spvt_value_replace(m, values[0], values[1]); break;
  case 2: spvt_node_set_arg(m, node, args, values[0]); break;
  case 3: spvt_node_add_arg(m, node, values[0]); break;
  case 4: spvt_node_move(m, node); break;
  case 5: spvt_cursor_before(m, node); break;
  case 6: spvt_build_op(m, opcode, type, values, args, words, literals); break;
  case 7: spvt_declare(m, opcode % 80, type, values, args, words, literals); break;
  case 8: spvt_intern(m, opcode % 50, type, values, args, words, literals); break;
  case 9: spvt_annotate(m, values[2], opcode % 76, values, args / 2, words, literals); break;
  case 10: spvt_build_jump_if(m, values[2], true, region, values, args); break;
  case 11: spvt_region_add_input(m, region, values[0]); break;
  case 12: spvt_node_set_control(m, node, words, literals); break;
  case 13: spvt_add_variable(m, words[0], values[0], type); break;
  case 14: spvt_set_name(m, values[0], "x"); break;
  case 15: spvt_node_walk(m, node, region); break;
  case 16: spvt_run_pass(m, spvt_pass_name(opcode % 12)); break;
  case 17: add_detour(e, node); break;
  default: transform(e, values, node, region);
  }
}

// Returns whether the module survived.
static bool run(uint64_t seed) {
  Editor e = {spvt_module_create(), seed};
  assert_int_equal(spvt_parse(e.m, program, strlen(program), "program"), SPVT_OK);
  spvt_region body =
      spvt_node_first_region(e.m, spvt_region_first(e.m, spvt_module_functions(e.m)));
  spvt_cursor_before(e.m, spvt_region_last(e.m, body));
  for (uint32_t edits = 1 + below(&e, MAX_EDITS); edits; edits--) edit(&e);

  const char *text = NULL;
  const uint32_t *words = NULL;
  size_t size = 0;
  if (below(&e, 2)) spvt_print_node(e.m, some_node(&e), &text, &size);
  if (below(&e, 2)) spvt_print_region(e.m, some_region(&e), &text, &size);
  spvt_print(e.m, 0, &text, &size);
  spvt_module *clone = spvt_module_create();
  spvt_module_clone(clone, e.m);
  spvt_lift(clone, &words, &size);
  spvt_module_destroy(clone);
  spvt_module *linked = spvt_module_create();
  spvt_link(linked, &e.m, 1, SPVT_LINK_LIBRARY);
  spvt_run_pass(linked, "legalize");
  spvt_lift(linked, &words, &size);
  spvt_module_destroy(linked);
  spvt_run_pass(e.m, "optimize");
  bool survived = spvt_lift(e.m, &words, &size) == SPVT_OK;
  assert_true(survived || spvt_diagnostic_count(e.m) > 0);
  spvt_module_destroy(e.m);
  return survived;
}

static void random_edits_never_crash(void **state) {
  (void)state;
  unsigned survivors = 0;
  for (uint64_t seed = 0; seed < RUNS; seed++) survivors += run(seed);
  assert_in_range(survivors, RUNS / 20, RUNS / 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_edits_never_crash)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
