// The containers and edits that every pass builds on.
#include "ir/api/jobs.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/globals.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void equal_things_are_interned_once(Module *m, void *unused) {
  (void)unused;
  for (uint32_t i = 0; i < 1000; i++) assert_int_equal(const_u32(m, i).id, const_u32(m, i).id);
  assert_int_not_equal(const_u32(m, 1).id, const_scalar(m, type_int(m, 32, true), 1).id);
  assert_int_equal(str_intern(m, "main!", 4).id, str_intern(m, "main", 4).id);
  assert_string_equal(str_text(m, str_intern(m, "main!", 4)), "main");
}

static void narrow_signed_constants_are_sign_extended(Module *m, void *unused) {
  (void)unused;
  Value minus_one = const_scalar(m, type_int(m, 8, true), 0xFF);
  assert_int_equal(node_literal(def_of(m, minus_one), 0), 0xFFFFFFFF);
  uint64_t bits = 0;
  assert_true(const_get_int(m, minus_one, &bits));
  assert_int_equal(bits, 0xFF);
}

static void equal_array_declarations_stay_apart(Module *m, void *unused) {
  (void)unused;
  Inst array = {SpvOpTypeArray, VALUES(type_bool(m), const_u32(m, 2)), NO_WORDS};
  const Node *first = global_declare(m, array, NO_VALUE, NO_VALUE, false);
  assert_ptr_not_equal(first, global_declare(m, array, NO_VALUE, NO_VALUE, false));
  const Node *named = global_declare(m, (Inst){.opcode = SpvOpTypeBool}, NO_VALUE, NO_VALUE, true);
  assert_int_equal(named->result.id, type_bool(m).id);
}

static void literals_survive_changes_to_args(Module *m, void *unused) {
  (void)unused;
  Node *node = node_create(m, NODE_SWITCH, (Inst){0, NO_VALUES, WORDS(7, 8, 9)});
  for (uint32_t i = 1; i <= 100; i++) node_add_arg(m, node, (Value){i});
  node_insert_arg(m, node, 0, (Value){500});
  assert_int_equal(node->args[100].id, 100);
  node_truncate_args(m, node, 2);
  node_add_arg(m, node, (Value){600});
  assert_true(values_equal(node_args(node), VALUES({500}, {1}, {600})));
  assert_true(words_equal(node_literals(node), WORDS(7, 8, 9)));
}

static void replacements_chain_and_never_cycle(Module *m, void *unused) {
  (void)unused;
  Value first = value_create(m, NO_VALUE);
  Value last = first;
  for (int i = 0; i < 100000; i++) {
    Value next = value_create(m, NO_VALUE);
    value_replace(m, last, next);
    last = next;
  }
  value_replace(m, last, first);
  assert_int_equal(value_resolve(m, first).id, last.id);
}

static void a_returned_side_table_comes_back_empty(Module *m, void *unused) {
  (void)unused;
  IdMap *map = idmap_take(m);
  idmap_set(map, 3, 30);
  idmap_set(map, 1000000, 40);
  assert_int_equal(idmap_get(map, 3), 30);
  idmap_return(map);
  map = idmap_take(m);
  assert_int_equal(idmap_get(map, 3) + idmap_get(map, 1000000) + idmap_get(map, UINT32_MAX), 0);
}

static void run_on_new_module(void **job) {
  Module *m = spvt_module_create();
  assert_int_equal(module_change(m, **(Job ***)job, NULL), SPVT_OK);
  spvt_module_destroy(m);
}

// clang-format off
#define MODULE_TEST(job) {#job, run_on_new_module, NULL, NULL, &(Job *){job}}
// clang-format on

int main(void) {
  const struct CMUnitTest tests[] = {
      MODULE_TEST(equal_things_are_interned_once),
      MODULE_TEST(narrow_signed_constants_are_sign_extended),
      MODULE_TEST(equal_array_declarations_stay_apart),
      MODULE_TEST(literals_survive_changes_to_args),
      MODULE_TEST(replacements_chain_and_never_cycle),
      MODULE_TEST(a_returned_side_table_comes_back_empty),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
