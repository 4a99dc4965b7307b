// The public API as a front end and a pass use it, and as they misuse it.
#include <spirv/unified1/spirv.h>
#include <spvt/spvt.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

// A module with one empty function `f(n: u32, c: bool) -> u32`, and the cursor in it.
typedef struct {
  spvt_module *m;
  spvt_value u32, f, n, c;
  spvt_region body;
} Fixture;

static const spvt_value none = {0};

static Fixture begin(void) {
  Fixture t = {.m = spvt_module_create()};
  spvt_add_capability(t.m, SpvCapabilityShader);
  spvt_set_memory_model(t.m, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
  t.u32 = spvt_type_int(t.m, 32, false);
  const spvt_value parameters[] = {t.u32, spvt_type_bool(t.m)};
  t.f = spvt_add_function(t.m, spvt_type_function(t.m, t.u32, parameters, 2));
  t.body = spvt_function_body(t.m, t.f);
  t.n = spvt_region_input(t.m, t.body, 0);
  t.c = spvt_region_input(t.m, t.body, 1);
  spvt_set_name(t.m, t.f, "f");
  spvt_set_name(t.m, t.n, "n");
  spvt_set_name(t.m, t.c, "c");
  spvt_cursor_at_end(t.m, t.body);
  return t;
}

static spvt_value number(const Fixture *t, uint32_t bits) {
  return spvt_const_bits(t->m, t->u32, bits);
}

static spvt_value add(const Fixture *t, spvt_value value, uint32_t bits) {
  return spvt_build_binary(t->m, SpvOpIAdd, t->u32, value, number(t, bits));
}

static const char *last_message(const spvt_module *m) {
  size_t count = spvt_diagnostic_count(m);
  return count ? spvt_diagnostic_text(spvt_diagnostic_at(m, count - 1)) : "";
}

static const char *text_of(spvt_module *m) {
  const char *text = NULL;
  size_t size = 0;
  if (spvt_print(m, 0, &text, &size) != SPVT_OK) fail_msg("%s", last_message(m));
  return text;
}

static void assert_holds(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("no '%s' in:\n%s", part, text);
}

// The module prints this, and lifts.
static void end_with_text(const Fixture *t, const char *part) {
  assert_holds(text_of(t->m), part);
  const uint32_t *words = NULL;
  size_t count = 0;
  assert_int_equal(spvt_lift(t->m, &words, &count), SPVT_OK);
  spvt_module_destroy(t->m);
}

static void end_with_error(const Fixture *t, spvt_status status, const char *part) {
  const uint32_t *words = NULL;
  size_t count = 0;
  assert_int_equal(spvt_lift(t->m, &words, &count), status);
  assert_int_equal(spvt_module_status(t->m), status);
  assert_int_equal(spvt_diagnostic_count(t->m), 1);
  assert_holds(last_message(t->m), part);
  spvt_module_destroy(t->m);
}

#define TEST(name) static void name(void **state __attribute__((unused)))

// ---- Building ----

TEST(builds_a_loop) {
  Fixture t = begin();
  spvt_node loop = spvt_build_loop(t.m, &t.n, 1);
  spvt_region merge = spvt_node_merge(t.m, loop), body = spvt_node_first_region(t.m, loop);
  spvt_region continuing = spvt_region_next(t.m, body);
  spvt_build_return(t.m, spvt_region_add_input(t.m, merge, t.u32));
  spvt_value i = spvt_region_input(t.m, body, 0);
  spvt_set_name(t.m, i, "i");
  spvt_cursor_at_end(t.m, body);
  spvt_node exit = spvt_build_jump_if(t.m, t.c, false, merge, &i, 1);
  spvt_build_jump(t.m, continuing, NULL, 0);
  spvt_cursor_at_end(t.m, continuing);
  spvt_value next = add(&t, i, 1);
  spvt_build_jump(t.m, body, &next, 1);
  spvt_node_set_control(t.m, loop, (uint32_t[]){SpvLoopControlUnrollMask}, 1);
  assert_int_equal(spvt_node_kind(t.m, exit), SPVT_KIND_JUMP_UNLESS);
  assert_int_equal(spvt_node_target(t.m, exit).id, merge.id);
  assert_holds(text_of(t.m), "control(Unroll)");
  end_with_text(&t, "break (%i) unless %c");
}

TEST(builds_a_switch) {
  Fixture t = begin();
  spvt_region first = spvt_node_first_region(t.m, spvt_build_switch(t.m, t.n, 2));
  spvt_region second = spvt_region_next(t.m, first);
  spvt_build_unreachable(t.m);
  spvt_case_set_labels(t.m, first, (uint64_t[]){3, 5}, 2, false);
  spvt_case_set_labels(t.m, second, NULL, 0, true);
  spvt_cursor_at_end(t.m, first);
  spvt_build_return(t.m, t.n);
  spvt_cursor_at_end(t.m, second);
  spvt_build_op(t.m, SpvOpKill, none, NULL, 0, NULL, 0);
  assert_int_equal(spvt_case_label(t.m, first, 1), 5);
  assert_true(spvt_case_is_default(t.m, second));
  assert_int_equal(spvt_node_kind(t.m, spvt_region_last(t.m, second)), SPVT_KIND_ABORT);
  end_with_text(&t, "case 3, 5");
}

TEST(builds_a_recursive_type) {
  Fixture t = begin();
  spvt_build_return(t.m, t.n);
  spvt_value list = spvt_type_struct(t.m, (spvt_value[]){t.u32, t.u32}, 2);
  const uint32_t storage = SpvStorageClassPhysicalStorageBuffer;
  spvt_value link = spvt_declare(t.m, SpvOpTypePointer, none, &list, 1, &storage, 1);
  spvt_annotate(t.m, link, SpvOpTypeForwardPointer, NULL, 0, &storage, 1);
  spvt_node_set_arg(t.m, spvt_value_node(t.m, list), 1, link);
  spvt_set_name(t.m, link, "link");
  spvt_set_member_name(t.m, list, 1, "old");
  spvt_set_member_name(t.m, list, 1, "next");
  spvt_decorate_member(t.m, list, 1, SpvDecorationOffset, (uint32_t[]){8}, 1);
  uint32_t offset = 0;
  assert_true(spvt_member_decoration(t.m, list, 1, SpvDecorationOffset, &offset));
  assert_int_equal(offset, 8);
  assert_false(spvt_member_decoration(t.m, list, 0, SpvDecorationOffset, NULL));
  end_with_text(&t, "next: @link [Offset(8)]");
}

TEST(decorates_each_member_of_a_large_struct) {
  enum { MEMBERS = 3000 };
  Fixture t = begin();
  spvt_build_return(t.m, t.n);
  static spvt_value members[MEMBERS];
  for (size_t i = 0; i < MEMBERS; i++) members[i] = t.u32;
  spvt_value large = spvt_type_struct(t.m, members, MEMBERS);
  for (uint32_t i = 0; i < MEMBERS; i++) {
    spvt_decorate_member(t.m, large, i, SpvDecorationOffset, (uint32_t[]){4 * i}, 1);
    if (i == 7) spvt_decorate(t.m, t.n, SpvDecorationRelaxedPrecision, NULL, 0);
  }
  assert_holds(text_of(t.m), "%n: u32 [RelaxedPrecision]");
  assert_holds(text_of(t.m), "[Offset(0)]");
  end_with_text(&t, "[Offset(11996)]");
}

TEST(shares_what_is_equal) {
  Fixture t = begin();
  spvt_value f32 = spvt_type_float(t.m, 32);
  assert_int_equal(spvt_const_float(t.m, f32, 1.5).id, spvt_const_bits(t.m, f32, 0x3FC00000).id);
  assert_int_equal(spvt_type_array(t.m, f32, 4).id, spvt_type_array(t.m, f32, 4).id);
  assert_int_not_equal(spvt_type_struct(t.m, &f32, 1).id, spvt_type_struct(t.m, &f32, 1).id);
  spvt_value set = spvt_import_set(t.m, "GLSL.std.450");
  assert_int_equal(spvt_import_set(t.m, "GLSL.std.450").id, set.id);
  assert_string_equal(spvt_node_string(t.m, spvt_value_node(t.m, set)), "GLSL.std.450");
  const spvt_value args[] = {set, t.n, t.n};
  spvt_build_return(t.m, spvt_build_op(t.m, SpvOpExtInst, t.u32, args, 3, (uint32_t[]){38}, 1));
  end_with_text(&t, "glsl.UMin %n, %n");
}

// ---- Gotos ----

TEST(structurizes_an_irreducible_graph) {
  Fixture t = begin();
  spvt_region blocks[] = {spvt_add_block(t.m, t.f), spvt_add_block(t.m, t.f)};
  spvt_build_jump_if(t.m, t.c, true, blocks[0], &t.n, 1);
  spvt_build_jump(t.m, blocks[1], &t.n, 1);
  for (uint32_t i = 0; i < 2; i++) {
    spvt_cursor_at_end(t.m, blocks[i]);
    spvt_value sum = add(&t, spvt_region_add_input(t.m, blocks[i], t.u32), i + 1);
    spvt_build_jump_if(t.m, t.c, true, blocks[!i], &sum, 1);
    spvt_build_return(t.m, sum);
  }
  assert_int_equal(spvt_structurize(t.m, t.f), SPVT_OK);
  end_with_text(&t, "loop");
}

// `if (c) { goto done; } else { x = n + 1; } goto done; done: return x;`
static void build_skipped_definition(const Fixture *t, bool skips) {
  spvt_region done = spvt_add_block(t->m, t->f);
  spvt_node node = spvt_build_if(t->m, t->c);
  spvt_build_jump(t->m, done, NULL, 0);
  spvt_region then = spvt_node_first_region(t->m, node);
  spvt_cursor_at_end(t->m, then);
  if (skips)
    spvt_build_jump(t->m, done, NULL, 0);
  else
    spvt_build_return(t->m, t->n);
  spvt_cursor_at_end(t->m, spvt_region_next(t->m, then));
  spvt_value x = add(t, t->n, 1);
  spvt_set_name(t->m, x, "x");
  spvt_build_jump(t->m, spvt_node_merge(t->m, node), NULL, 0);
  spvt_cursor_at_end(t->m, done);
  spvt_cursor_set_line(t->m, spvt_add_string(t->m, "a.tiny"), 7, 3);
  spvt_build_return(t->m, x);
}

TEST(a_value_that_dominates_crosses_blocks) {
  Fixture t = begin();
  build_skipped_definition(&t, false);
  spvt_structurize(t.m, t.f);
  end_with_text(&t, "return %x");
}

TEST(a_value_that_does_not_dominate_is_an_error) {
  Fixture t = begin();
  build_skipped_definition(&t, true);
  assert_int_equal(spvt_structurize(t.m, t.f), SPVT_BAD_INPUT);
  assert_int_equal(spvt_diagnostic_line(spvt_diagnostic_at(t.m, 0)), 7);
  end_with_error(&t, SPVT_BAD_INPUT, "'x', which is not defined on every path");
}

TEST(blocks_must_be_structurized) {
  Fixture t = begin();
  build_skipped_definition(&t, false);
  end_with_error(&t, SPVT_BAD_INPUT, "needs spvt_structurize()");
}

// ---- Editing and passes ----

static spvt_status bypass_additions(spvt_module *m, void *count) {
  spvt_region root = spvt_module_functions(m);
  for (spvt_node n = spvt_region_first(m, root); n.id; n = spvt_node_walk(m, n, root)) {
    if (spvt_node_opcode(m, n) != spvt_opcode_named("IAdd")) continue;
    spvt_value_replace(m, spvt_node_result(m, n), spvt_node_arg(m, n, 0));
    spvt_node_erase(m, n);
    ++*(int *)count;
  }
  return SPVT_OK;
}

static spvt_status count_changes(spvt_module *m, const char *pass, bool after, bool changed,
                                 void *count) {
  (void)m, (void)pass;
  *(int *)count += after && changed;
  return SPVT_OK;
}

TEST(runs_a_pass_by_name) {
  Fixture t = begin();
  spvt_build_return(t.m, add(&t, add(&t, t.n, 1), 2));
  int erased = 0, changes = 0;
  spvt_register_pass(t.m, "bypass", bypass_additions, &erased);
  spvt_observe_passes(t.m, count_changes, &changes);
  assert_int_equal(spvt_run_pass(t.m, "bypass"), SPVT_OK);
  assert_int_equal(spvt_run_pass(t.m, "bypass"), SPVT_OK);
  assert_int_equal(erased, 2);
  assert_int_equal(changes, 1);
  end_with_text(&t, "return %n");
}

static spvt_status erase_first(spvt_module *m, void *body) {
  spvt_node_erase(m, spvt_region_first(m, *(spvt_region *)body));
  return SPVT_OK;
}

TEST(what_a_pass_leaves_is_verified) {
  Fixture t = begin();
  spvt_build_return(t.m, add(&t, t.n, 1));
  spvt_register_pass(t.m, "fold", erase_first, &t.body);
  spvt_run_pass(t.m, "fold");
  end_with_error(&t, SPVT_BAD_INPUT, "has been erased, but is still used");
}

TEST(replaces_a_global_by_a_later_one) {
  Fixture t = begin();
  spvt_value size = spvt_declare(t.m, SpvOpSpecConstant, t.u32, NULL, 0, (uint32_t[]){4}, 1);
  spvt_value array =
      spvt_intern(t.m, SpvOpTypeArray, none, (spvt_value[]){t.u32, size}, 2, NULL, 0);
  spvt_add_variable(t.m, SpvStorageClassPrivate, array, none);
  spvt_build_return(t.m, size);
  spvt_value_replace(t.m, size, number(&t, 9));
  spvt_node_erase(t.m, spvt_region_last(t.m, t.body));
  spvt_build_return(t.m, size);
  end_with_text(&t, "array<u32, 9>");
}

TEST(a_module_that_does_not_verify_can_be_mended) {
  Fixture t = begin();
  spvt_value sum = add(&t, t.n, 1);
  spvt_node end = spvt_build_return(t.m, sum);
  spvt_node_move(t.m, spvt_value_node(t.m, sum));
  assert_int_equal(spvt_verify(t.m, SPVT_FORM_OPEN), SPVT_BAD_INPUT);
  spvt_cursor_before(t.m, end);
  spvt_node_move(t.m, spvt_value_node(t.m, sum));
  end_with_text(&t, "IAdd %n, 1u32");
}

// ---- Misuse ----

TEST(a_handle_that_a_pass_has_removed_is_misuse) {
  Fixture t = begin();
  spvt_value unused = add(&t, t.n, 1);
  spvt_build_return(t.m, t.n);
  spvt_run_pass(t.m, "dead-code");
  assert_int_equal(spvt_value_type(t.m, unused).id, 0);
  end_with_error(&t, SPVT_MISUSE, "spvt_value_type: value");
}

TEST(the_first_failure_sticks) {
  Fixture t = begin();
  assert_int_equal(add(&t, (spvt_value){12345}, 1).id, 0);
  assert_int_equal(add(&t, t.n, 1).id, 0);
  end_with_error(&t, SPVT_MISUSE, "spvt_build_binary: this module has no value 12345");
}

TEST(operands_must_fit_the_grammar) {
  Fixture t = begin();
  spvt_build_unary(t.m, SpvOpIAdd, t.u32, t.n);
  end_with_error(&t, SPVT_MISUSE, "do not fit OpIAdd");
}

TEST(a_shared_constant_takes_no_decoration) {
  Fixture t = begin();
  spvt_decorate(t.m, number(&t, 1), SpvDecorationRelaxedPrecision, NULL, 0);
  end_with_error(&t, SPVT_MISUSE, "is shared");
}

TEST(an_erased_function_cannot_be_called) {
  Fixture t = begin();
  spvt_value g = spvt_add_function(t.m, spvt_type_function(t.m, t.u32, NULL, 0));
  spvt_build_return(t.m, spvt_build_call(t.m, g, NULL, 0));
  spvt_node_erase(t.m, spvt_value_node(t.m, g));
  end_with_error(&t, SPVT_BAD_INPUT, "has been erased, but is still used");
}

TEST(a_null_argument_is_misuse) {
  Fixture t = begin();
  spvt_build_return(t.m, t.n);
  assert_string_equal(spvt_diagnostic_text(spvt_diagnostic_at(t.m, 0)), "");
  assert_int_equal(spvt_verify(t.m, SPVT_FORM_OPEN), SPVT_OK);
  spvt_lift(t.m, NULL, NULL);
  end_with_error(&t, SPVT_MISUSE, "no place for the result");
}

TEST(nesting_has_a_limit) {
  Fixture t = begin();
  for (int depth = 0; depth < 100000; depth++) {
    spvt_node scope = spvt_build_scope(t.m);
    spvt_build_unreachable(t.m);
    spvt_cursor_at_end(t.m, spvt_node_first_region(t.m, scope));
  }
  end_with_error(&t, SPVT_BAD_INPUT, "nested over 1023 deep");
}

TEST(a_null_module_has_run_out_of_memory) {
  assert_int_equal(spvt_type_bool(NULL).id, 0);
  assert_int_equal(spvt_node_opcode(NULL, (spvt_node){1}), 0);
  assert_int_equal(spvt_run_pass(NULL, "fold"), SPVT_NO_MEMORY);
  assert_holds(last_message(NULL), "out of memory");

  spvt_module *m = spvt_module_create();
  bool differ = false;
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_diff(NULL, m, 0, 3, &differ, &text, &size), SPVT_NO_MEMORY);
  assert_int_equal(spvt_diff(m, NULL, 0, 3, &differ, &text, &size), SPVT_NO_MEMORY);
  spvt_module_destroy(m);
}

TEST(a_diff_or_a_report_needs_a_place_for_its_result) {
  spvt_module *m = spvt_module_create();
  spvt_pass_report *report = spvt_pass_report_create();
  bool differ = false;
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_diff(m, m, 0, 3, NULL, &text, &size), SPVT_MISUSE);
  assert_int_equal(spvt_diff(m, m, 0, 3, &differ, NULL, &size), SPVT_MISUSE);
  assert_int_equal(spvt_diff(m, m, 0, 3, &differ, &text, NULL), SPVT_MISUSE);
  assert_holds(last_message(m), "no place for the result");
  assert_int_equal(spvt_pass_report_html(report, NULL, &size), SPVT_MISUSE);
  assert_int_equal(spvt_pass_report_html(report, &text, NULL), SPVT_MISUSE);
  assert_int_equal(spvt_pass_report_html(report, &text, &size), SPVT_OK);
  spvt_pass_report_destroy(report);
  spvt_module_destroy(m);
}

TEST(a_null_report_has_run_out_of_memory) {
  spvt_module *m = spvt_module_create();
  const char *text = NULL;
  size_t size = 0;
  spvt_observe_passes(m, spvt_pass_report_observe, NULL);
  assert_int_equal(spvt_run_pass(m, "fold"), SPVT_NO_MEMORY);
  assert_int_equal(spvt_pass_report_html(NULL, &text, &size), SPVT_NO_MEMORY);
  spvt_module_destroy(m);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(builds_a_loop),
      cmocka_unit_test(builds_a_switch),
      cmocka_unit_test(builds_a_recursive_type),
      cmocka_unit_test(decorates_each_member_of_a_large_struct),
      cmocka_unit_test(shares_what_is_equal),
      cmocka_unit_test(structurizes_an_irreducible_graph),
      cmocka_unit_test(a_value_that_dominates_crosses_blocks),
      cmocka_unit_test(a_value_that_does_not_dominate_is_an_error),
      cmocka_unit_test(blocks_must_be_structurized),
      cmocka_unit_test(runs_a_pass_by_name),
      cmocka_unit_test(what_a_pass_leaves_is_verified),
      cmocka_unit_test(replaces_a_global_by_a_later_one),
      cmocka_unit_test(a_module_that_does_not_verify_can_be_mended),
      cmocka_unit_test(a_handle_that_a_pass_has_removed_is_misuse),
      cmocka_unit_test(the_first_failure_sticks),
      cmocka_unit_test(operands_must_fit_the_grammar),
      cmocka_unit_test(a_shared_constant_takes_no_decoration),
      cmocka_unit_test(an_erased_function_cannot_be_called),
      cmocka_unit_test(a_null_argument_is_misuse),
      cmocka_unit_test(nesting_has_a_limit),
      cmocka_unit_test(a_null_module_has_run_out_of_memory),
      cmocka_unit_test(a_diff_or_a_report_needs_a_place_for_its_result),
      cmocka_unit_test(a_null_report_has_run_out_of_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
