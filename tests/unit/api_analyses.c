// The questions of analyses.h, and the lists of decorations.
#include "api_support.h"

#include "ir/analysis/cache.h"

static const char effects[] = HEAD //
    "@own = Variable Private : ptr<Private, u32>\n"
    "@in = Variable Input : ptr<Input, u32>\n"
    "@shaky = Variable Workgroup : ptr<Workgroup, u32> [Volatile]\n"
    "func @f(%x: u32, %y: f32, %c: bool) {\n"
    "  %sum = IAdd %x, %x : u32\n"
    "  %promised = IAdd %x, %x : u32 [NoSignedWrap]\n"
    "  %quotient = UDiv %x, %x : u32\n"
    "  %slope = DPdx %y : f32\n"
    "  %first = GroupNonUniformBroadcastFirst 3u32, %x : u32\n"
    "  %copy = CopyObject @own : ptr<Private, u32>\n"
    "  %loaded = Load %copy : u32\n"
    "  %fixed = Load @in : u32\n"
    "  %again = Load @shaky : u32\n"
    "  %result: u32 = if %c {\n"
    "    Store @own, %x\n"
    "    yield (%x)\n"
    "  } else { yield (%x) }\n"
    "}\n";

TEST_ON(effects, properties_tell_loads_derivatives_and_divisions_apart) {
  const struct {
    const char *name;
    uint32_t properties, reads, writes;
    bool can_speculate;
  } cases[] = {
      {"sum", SPVT_PROPERTY_COMMUTATIVE | SPVT_PROPERTY_LANEWISE, 0, 0, true},
      {"promised", SPVT_PROPERTY_COMMUTATIVE | SPVT_PROPERTY_LANEWISE, 0, 0, false},
      {"quotient", SPVT_PROPERTY_PARTIAL | SPVT_PROPERTY_LANEWISE, 0, 0, false},
      {"slope", SPVT_PROPERTY_CONVERGENT | SPVT_PROPERTY_DERIVATIVE, 0, 0, false},
      {"first", SPVT_PROPERTY_CONVERGENT, 0, 0, false},
      {"loaded", SPVT_PROPERTY_READS, SPVT_SPACE_PRIVATE, 0, false},
      {"fixed", SPVT_PROPERTY_READS, 0, 0, false},
      {"result", SPVT_PROPERTY_CONTROL | SPVT_PROPERTY_WRITES, 0, SPVT_SPACE_PRIVATE, false},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    spvt_node op = node(m, cases[i].name);
    assert_int_equal(spvt_node_properties(m, op), cases[i].properties);
    assert_int_equal(spvt_node_reads(m, op), cases[i].reads);
    assert_int_equal(spvt_node_writes(m, op), cases[i].writes);
    assert_int_equal(spvt_node_can_speculate(m, op), cases[i].can_speculate);
  }
  assert_true(spvt_node_writes(m, node(m, "again")) & SPVT_SPACE_WORKGROUP);
  assert_true(spvt_node_has_effect(m, node(m, "again")));
  assert_false(spvt_node_has_effect(m, node(m, "loaded")));
  assert_same(spvt_pointer_root(m, value(m, "copy")), value(m, "own"));
  spvt_decorate(m, value(m, "own"), SpvDecorationVolatile, NULL, 0);
  assert_true(spvt_node_has_effect(m, node(m, "loaded")));
}

TEST_ON(counting, uses_come_in_order_and_follow_edits) {
  const spvt_node *users = NULL;
  const uint32_t *args = NULL;
  assert_int_equal(spvt_value_uses(m, value(m, "i"), &users, &args), 4);
  const char *names[] = {"more", "twice", "twice", "step"};
  for (size_t i = 0; i < 4; i++) {
    assert_same(users[i], node(m, names[i]));
    assert_int_equal(args[i], i == 2);
  }
  spvt_value_replace(m, value(m, "i"), value(m, "n"));
  assert_int_equal(spvt_value_uses(m, value(m, "i"), NULL, NULL), 0);
  assert_int_equal(spvt_value_uses(m, value(m, "n"), NULL, NULL), 5);

  assert_int_equal(spvt_value_uses(m, value(m, "g"), &users, NULL), 2);
  assert_same(users[1], node(m, "seen"));
  spvt_node_erase(m, users[1]);
  assert_int_equal(spvt_value_uses(m, value(m, "g"), NULL, NULL), 1);
  assert_int_equal(spvt_value_uses(m, value(m, "f"), &users, NULL), 1);
  assert_same(users[0], node(m, "r"));
  assert_int_equal(spvt_value_uses(m, u32(m, 12345), NULL, NULL), 0);
}

TEST_ON(counting, edges_dominance_and_loops) {
  spvt_node loop = node(m, "total");
  spvt_region body = spvt_node_first_region(m, loop);
  const spvt_node *nodes = NULL;
  const uint32_t *first_args = NULL;
  assert_int_equal(spvt_region_incoming(m, body, &nodes, &first_args), 2);
  assert_same(nodes[0], loop);
  assert_same(nodes[1], spvt_region_last(m, spvt_region_next(m, body)));
  assert_int_equal(spvt_region_incoming(m, spvt_node_merge(m, loop), &nodes, &first_args), 1);
  assert_same(spvt_node_arg(m, nodes[0], first_args[0]), value(m, "acc"));

  spvt_node end = spvt_node_next(m, loop);
  assert_true(spvt_value_dominates(m, value(m, "more"), end));
  assert_true(spvt_value_dominates(m, value(m, "picked"), node(m, "step")));
  assert_true(spvt_value_dominates(m, value(m, "g"), end));
  assert_false(spvt_value_dominates(m, value(m, "picked"), end));
  assert_false(spvt_value_dominates(m, value(m, "twice"), node(m, "step")));
  assert_false(spvt_value_dominates(m, value(m, "more"), node(m, "more")));
  assert_false(spvt_value_dominates(m, value(m, "n"), node(m, "seen")));

  assert_int_equal(spvt_function_loops(m, value(m, "f"), &nodes), 1);
  assert_same(nodes[0], loop);
  assert_int_equal(spvt_loop_size(m, loop), 10);
  assert_int_equal(spvt_loop_writes(m, loop), SPVT_SPACE_PRIVATE);
  assert_same(spvt_node_loop(m, node(m, "twice")), loop);
  assert_same(spvt_node_function(m, node(m, "twice")), value(m, "f"));
  assert_true(spvt_node_contains(m, loop, node(m, "twice")));
  assert_false(spvt_node_contains(m, loop, loop));
  assert_in_range(value(m, "seen").id, 1, spvt_value_bound(m) - 1);
  assert_in_range(end.id, 1, spvt_node_bound(m) - 1);
  assert_in_range(body.id, 1, spvt_region_bound(m) - 1);
}

static uint64_t revision_of_uses(const spvt_module *m) {
  return m->analyses->answers[ANALYSIS_USES].revision;
}

TEST_ON(counting, a_hold_spares_new_analyses) {
  spvt_hold_analyses(m, true);
  assert_int_equal(spvt_value_uses(m, value(m, "twice"), NULL, NULL), 2);
  uint64_t revision = revision_of_uses(m);
  spvt_node_erase(m, spvt_node_next(m, node(m, "twice")));
  spvt_cursor_after(m, node(m, "twice"));
  spvt_value type = spvt_value_type(m, value(m, "twice"));
  spvt_value negated = spvt_build_unary(m, SpvOpSNegate, type, value(m, "twice"));
  assert_int_equal(spvt_value_uses(m, value(m, "twice"), NULL, NULL), 1);
  assert_int_equal(revision_of_uses(m), revision);

  spvt_build_unary(m, SpvOpNot, type, negated);
  assert_int_equal(spvt_value_uses(m, negated, NULL, NULL), 1);
  spvt_build_unary(m, SpvOpNot, type, value(m, "twice"));
  spvt_hold_analyses(m, false);
  assert_int_equal(spvt_value_uses(m, value(m, "twice"), NULL, NULL), 3);
}

TEST_ON(counting, a_function_without_a_terminator_is_not_analysed) {
  spvt_node_erase(m, spvt_node_next(m, node(m, "total")));
  assert_int_equal(spvt_value_uses(m, value(m, "i"), NULL, NULL), 0);
  assert_misuse(m, "spvt_value_uses: a region of the function ends without a terminator");
}

static const char declarations[] = HEAD //
    "@align = SpecConstant 16 : u32\n"
    "@S = struct [Block] {\n"
    "  scale: f32 [Offset(0), UserSemantic(\"SCALE\")]\n"
    "  m: mat2x3<f32> [Offset(16), RowMajor, MatrixStride(32)]\n"
    "}\n"
    "@v = Variable Uniform : ptr<Uniform, @S> [LinkageAttributes(\"v\", Import), "
    "AlignmentId(@align)]\n";

static uint64_t measured(spvt_module *m, spvt_layout layout, spvt_measure measure, size_t depth) {
  uint64_t bytes = 0;
  const uint32_t path[] = {1, 1, 2, 0};
  return spvt_type_measure(m, value(m, "S"), path, depth, layout, measure, &bytes) ? bytes : 999;
}

TEST_ON(declarations, a_matrix_takes_its_layout_from_its_struct) {
  assert_int_equal(measured(m, SPVT_LAYOUT_OF_MODULE, SPVT_MEASURE_OFFSET, 3), 16 + 4 + 2 * 32);
  assert_int_equal(measured(m, SPVT_LAYOUT_OF_MODULE, SPVT_MEASURE_SIZE, 0), 16 + 2 * 32 + 8);
  assert_int_equal(measured(m, SPVT_LAYOUT_EXPLICIT, SPVT_MEASURE_STRIDE, 2), 32);
  assert_int_equal(measured(m, SPVT_LAYOUT_EXPLICIT, SPVT_MEASURE_ALIGNMENT, 0), 4);
  assert_int_equal(measured(m, SPVT_LAYOUT_EXPLICIT, SPVT_MEASURE_BASE_ALIGNMENT, 0), 8);
  assert_int_equal(measured(m, SPVT_LAYOUT_EXPLICIT, SPVT_MEASURE_EXTENDED_ALIGNMENT, 0), 16);
  assert_int_equal(measured(m, SPVT_LAYOUT_NATURAL, SPVT_MEASURE_SIZE, 0), 48);
  assert_int_equal(measured(m, SPVT_LAYOUT_EXPLICIT, SPVT_MEASURE_OFFSET, 4), 999);
  assert_false(spvt_type_measure(m, value(m, "S"), (uint32_t[]){1, 2}, 2, 0, 0, NULL));
  assert_false(spvt_type_measure(m, spvt_type_bool(m), NULL, 0, 0, SPVT_MEASURE_SIZE, NULL));
}

TEST_ON(declarations, decorations_are_listed_with_their_strings_and_ids) {
  spvt_value type = value(m, "S"), variable = value(m, "v");
  uint32_t member = 9;
  assert_int_equal(spvt_decoration_count(m, type), 6);
  assert_int_equal(spvt_decoration_kind(m, type, 0), SpvDecorationBlock);
  assert_false(spvt_decoration_member(m, type, 0, &member));
  assert_string_equal(spvt_decoration_string(m, type, 2, 0), "SCALE");
  assert_null(spvt_decoration_string(m, type, 2, 1));
  assert_true(spvt_decoration_member(m, type, 5, &member));
  assert_int_equal(member, 1);
  assert_int_equal(spvt_decoration_literal(m, type, 5, 0), 32);
  assert_string_equal(spvt_member_name(m, type, 1), "m");

  assert_string_equal(spvt_decoration_string(m, variable, 0, 0), "v");
  assert_int_equal(spvt_decoration_literal_count(m, variable, 0), 1);
  assert_int_equal(spvt_decoration_literal(m, variable, 0, 0), SpvLinkageTypeImport);
  assert_same(spvt_decoration_arg(m, variable, 1, 0), value(m, "align"));
  for (uint32_t i = 0; i < 2; i++) {
    spvt_decorate(m, variable, SpvDecorationBinding + i, &i, 1);
    assert_int_equal(spvt_decoration_count(m, variable), 3 + i);
    assert_int_equal(spvt_decoration_kind(m, variable, 2 + i), SpvDecorationBinding + i);
  }
}

static void enumerants_have_names(void **state) {
  (void)state;
  const struct {
    const char *kind, *name;
    uint32_t number;
  } cases[] = {{"StorageClass", "Uniform", 2}, {"BuiltIn", "Position", 0},
               {"Scope", "Subgroup", 3},       {"LoopControl", "DontUnroll", 2},
               {"ImageFormat", "R32f", 3},     {"GLSL.std.450", "Sqrt", 31}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    uint32_t number = 99;
    assert_true(spvt_enumerant_named(cases[i].kind, cases[i].name, &number));
    assert_int_equal(number, cases[i].number);
    assert_string_equal(spvt_enumerant_name(cases[i].kind, number), cases[i].name);
  }
  assert_false(spvt_enumerant_named("Scope", "Uniform", NULL));
  assert_false(spvt_enumerant_named("Nothing", "Uniform", NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(properties_tell_loads_derivatives_and_divisions_apart),
      cmocka_unit_test(uses_come_in_order_and_follow_edits),
      cmocka_unit_test(edges_dominance_and_loops),
      cmocka_unit_test(a_hold_spares_new_analyses),
      cmocka_unit_test(a_function_without_a_terminator_is_not_analysed),
      cmocka_unit_test(a_matrix_takes_its_layout_from_its_struct),
      cmocka_unit_test(decorations_are_listed_with_their_strings_and_ids),
      cmocka_unit_test(enumerants_have_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
