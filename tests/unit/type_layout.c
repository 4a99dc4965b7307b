// Sizes, offsets and strides, against numbers worked out from the Vulkan and OpenCL specifications.
#include "ir/analysis/layout.h"
#include "ir/api/jobs.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char source[] =
    "spvt 1\nspirv 1.3\nCapability Shader\nMemoryModel Physical32, GLSL450\n"
    "@n = SpecConstant 5 : u32\n"
    "@rows = array<mat2x3<f32>, 2> [ArrayStride(48)]\n"
    "@tail = array<u16> [ArrayStride(8)]\n"
    "@Block = struct {\n"
    "  a: vec3<f32> [Offset(0)]\n"
    "  b: @rows [Offset(16), RowMajor, MatrixStride(16)]\n"
    "  c: mat2x3<f32> [Offset(112), ColMajor, MatrixStride(16)]\n"
    "  d: @tail [Offset(144)]\n}\n"
    "@Plain = struct {\n  a: u8\n  b: vec3<f32>\n  c: ptr<Function, u8>\n  d: u8\n}\n"
    "@Packed = struct [CPacked] {\n  a: u8\n  b: u32\n}\n"
    "@Open = struct {\n  a: array<u32, @n>\n  b: u32\n}\n";

static LaidType named(Module *m, const char *name, LayoutRules rules) {
  FOR_NODES (m, node, m->globals) {
    if (!strcmp(str_text(m, value_at(m, node->result)->name), name))
      return (LaidType){.type = node->result, .rules = rules};
  }
  fail();
  return (LaidType){0};
}

static Footprint footprint(Module *m, LaidType laid) {
  return layout_footprint(module_layouts(m), laid);
}

static uint64_t offset_of(Layouts *layouts, LaidType laid, Words path) {
  uint64_t offset = 0;
  FOR_EACH (const uint32_t, index, path) {
    LaidMember member;
    assert_true(layout_member(layouts, laid, *index, &member));
    laid = member.laid;
    offset += member.offset;
  }
  return offset;
}

static void decorations_place_the_parts(Module *m, void *unused) {
  (void)unused;
  LaidType block = named(m, "Block", LAYOUT_EXPLICIT);
  assert_int_equal(offset_of(module_layouts(m), block, WORDS(1, 1, 1, 2)), 16 + 48 + 4 + 2 * 16);
  assert_int_equal(offset_of(module_layouts(m), block, WORDS(2, 1, 2)), 112 + 16 + 2 * 4);
  assert_int_equal(offset_of(module_layouts(m), block, WORDS(3, 10)), 144 + 80);
  Footprint whole = footprint(m, block);
  assert_int_equal(whole.size, 144);
  assert_int_equal(whole.flags, FOOTPRINT_UNSIZED);
  assert_int_equal(whole.alignment, 4);
  assert_int_equal(whole.base_alignment, 16);
  LaidMember rows;
  assert_true(layout_member(module_layouts(m), block, 1, &rows));
  assert_int_equal(footprint(m, rows.laid).size, 48 + 2 * 16 + 8);
  assert_int_equal(footprint(m, rows.laid).base_alignment, 8);
  assert_int_equal(footprint(m, rows.laid).extended_alignment, 16);
  assert_false(layout_member(module_layouts(m), block, 4, &rows));
}

static void undecorated_parts_follow_each_other(Module *m, void *unused) {
  (void)unused;
  LaidType natural = named(m, "Plain", LAYOUT_NATURAL), scalar = named(m, "Plain", LAYOUT_EXPLICIT);
  assert_int_equal(offset_of(module_layouts(m), natural, WORDS(3)), 36);
  assert_int_equal(footprint(m, natural).size, 48);
  assert_int_equal(offset_of(module_layouts(m), scalar, WORDS(3)), 20);
  assert_int_equal(footprint(m, scalar).flags, FOOTPRINT_UNDECORATED);
  assert_int_equal(footprint(m, named(m, "Packed", LAYOUT_NATURAL)).size, 5);
}

static void a_specialized_length_must_be_given(Module *m, void *unused) {
  (void)unused;
  LaidType open = named(m, "Open", LAYOUT_NATURAL);
  assert_int_equal(footprint(m, open).flags, FOOTPRINT_UNKNOWN);
  IdMap *lengths = idmap_take(m);
  idmap_set(lengths, named(m, "n", LAYOUT_NATURAL).type.id, 5);
  assert_int_equal(offset_of(&(Layouts){.m = m, .lengths = lengths}, open, WORDS(1)), 20);
}

static Value nest_arrays(Module *m, uint32_t depth, uint32_t length) {
  Value type = type_int(m, 32, false);
  for (uint32_t i = 0; i < depth; i++)
    type = global_intern(m, (Inst){SpvOpTypeArray, VALUES(type, const_u32(m, length)), NO_WORDS},
                         NO_VALUE);
  return type;
}

static void huge_and_senseless_types_are_safe(Module *m, void *unused) {
  (void)unused;
  assert_int_equal(footprint(m, (LaidType){.type = nest_arrays(m, 100000, 1)}).depth, 100000);
  const Value unknown[] = {nest_arrays(m, 3, UINT32_MAX),
                           type_void(m),
                           type_int(m, 0, false),
                           type_vector(m, type_bool(m), UINT32_MAX),
                           const_u32(m, 1),
                           NO_VALUE};
  for (size_t i = 0; i < LENGTH(unknown); i++)
    assert_int_equal(footprint(m, (LaidType){.type = unknown[i]}).flags, FOOTPRINT_UNKNOWN);
}

static void run_on_source(void **job) {
  spvt_module *m = spvt_module_create();
  assert_int_equal(spvt_parse(m, source, sizeof source - 1, "source"), SPVT_OK);
  assert_int_equal(module_guard(m, *(Job **)*job, NULL), SPVT_OK);
  spvt_module_destroy(m);
}

// clang-format off
#define LAYOUT_TEST(job) {#job, run_on_source, NULL, NULL, &(Job *){job}}
// clang-format on

int main(void) {
  const struct CMUnitTest tests[] = {
      LAYOUT_TEST(decorations_place_the_parts),
      LAYOUT_TEST(undecorated_parts_follow_each_other),
      LAYOUT_TEST(a_specialized_length_must_be_given),
      LAYOUT_TEST(huge_and_senseless_types_are_safe),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
