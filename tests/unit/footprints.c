// The whole footprint of each kind of type, under both sets of rules and each addressing model.
#include "ir/analysis/layout.h"
#include "ir/api/jobs.h"
#include "ir/core/types.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

typedef struct {
  const char *declarations; // the last is the type in question
  LayoutRules rules;
  Footprint footprint;
  const char *addressing; // null for Logical
} FootprintRow;

#define EXPLICIT LAYOUT_EXPLICIT
#define NATURAL LAYOUT_NATURAL
#define UNKNOWN .footprint = {.flags = FOOTPRINT_UNKNOWN}
#define ABSTRACT FOOTPRINT_ABSTRACT
#define UNDECORATED FOOTPRINT_UNDECORATED
#define HALF_OF_THE_LIMIT "@half = array<array<u8, 0x1000000>, 0x800000>\n"

// clang-format off
static const FootprintRow rows[] = {
  // Size, stride, the scalar, base and extended alignments, depth and flags.
  {"@t = bool",                            EXPLICIT, {1, 0, 1, 1, 1, 0, ABSTRACT}, NULL},
  {"@t = u8",                              EXPLICIT, {1, 0, 1, 1, 1, 0, 0}, NULL},
  {"@t = f64",                             EXPLICIT, {8, 0, 8, 8, 8, 0, 0}, NULL},
  {"@t = TypeInt 128, 0",                  EXPLICIT, {16, 0, 16, 16, 16, 0, 0}, NULL},
  {"@t = TypeInt 256, 0",                  EXPLICIT, UNKNOWN},
  {"@t = TypeInt 24, 0",                   EXPLICIT, UNKNOWN},
  {"@t = TypeInt 4, 0",                    EXPLICIT, UNKNOWN},
  {"@t = sampler",                         EXPLICIT, {8, 0, 8, 8, 8, 0, ABSTRACT}, NULL},
  {"@t = TypeEvent",                       NATURAL,  {8, 0, 8, 8, 8, 0, ABSTRACT}, NULL},
  {"@t = TypeQueue",                       NATURAL,  UNKNOWN},
  {"@t = ptr<Function, u8>",               EXPLICIT, {8, 0, 8, 8, 8, 0, ABSTRACT}, NULL},
  {"@t = ptr<Function, u8>",               NATURAL,  {4, 0, 4, 4, 4, 0, 0}, "Physical32"},
  {"@t = ptr<Function, u8>",               NATURAL,  {8, 0, 8, 8, 8, 0, 0}, "Physical64"},
  {"@t = ptr<PhysicalStorageBuffer, u8>",  EXPLICIT, {8, 0, 8, 8, 8, 0, 0}, NULL},
  {"@t = vec2<u16>",                       EXPLICIT, {4, 2, 2, 4, 4, 1, 0}, NULL},
  {"@t = vec3<f32>",                       EXPLICIT, {12, 4, 4, 16, 16, 1, 0}, NULL},
  {"@t = vec3<f32>",                       NATURAL,  {16, 4, 16, 16, 16, 1, 0}, NULL},
  {"@t = TypeVector u8, 1024",             EXPLICIT, {1024, 1, 1, 1024, 1024, 1, 0}, NULL},
  {"@t = TypeVector u8, 1025",             EXPLICIT, UNKNOWN},
  {"@t = TypeVector u8, 0",                EXPLICIT, UNKNOWN},
  {"@t = TypeVector vec2<u8>, 2",          EXPLICIT, UNKNOWN},
  {"@t = mat3x2<f32>",                     EXPLICIT, {24, 8, 4, 8, 16, 2, UNDECORATED}, NULL},
  {"@t = mat3x2<f32>",                     NATURAL,  {24, 8, 8, 8, 16, 2, 0}, NULL},
  {"@t = TypeMatrix vec2<u8>, 1024",       NATURAL,  {2048, 2, 2, 2, 16, 2, 0}, NULL},
  {"@t = TypeMatrix vec2<u8>, 1025",       NATURAL,  UNKNOWN},
  {"@t = TypeMatrix vec2<u8>, 0",          NATURAL,  UNKNOWN},
  {"@t = TypeMatrix f32, 2",               NATURAL,  UNKNOWN},
  {"@t = array<u16, 3>",                   EXPLICIT, {6, 2, 2, 2, 16, 1, UNDECORATED}, NULL},
  {"@t = array<u16, 3> [ArrayStride(8)]",  EXPLICIT, {18, 8, 2, 2, 16, 1, 0}, NULL},
  {"@t = array<u16, 3> [ArrayStride(8)]",  NATURAL,  {6, 2, 2, 2, 16, 1, 0}, NULL},
  {"@t = array<u16>",                      NATURAL,  {0, 2, 2, 2, 16, 1, FOOTPRINT_UNSIZED}, NULL},
  {"@q = TypeQueue\n@t = array<@q, 2>",    NATURAL,  UNKNOWN},
  {"@t = struct { }",                      NATURAL,  {0, 0, 1, 1, 16, 1, 0}, NULL},
  {"@q = TypeQueue\n@t = struct { @q }",   NATURAL,  UNKNOWN},
  {"@t = struct { vec2<u16> [Offset(8)]\nu8 [Offset(0)] }",
                                           EXPLICIT, {12, 0, 2, 4, 16, 2, 0}, NULL},
  {"@t = struct { vec2<u16> [Offset(8)]\nu8 [Offset(0)] }",
                                           NATURAL,  {8, 0, 4, 4, 16, 2, 0}, NULL},
  {"@t = struct { vec2<f32> [Offset(0), RowMajor, MatrixStride(16)] }",
                                           EXPLICIT, {8, 0, 4, 8, 16, 2, 0}, NULL},
  {"@t = struct { mat3x2<f32> [Offset(0), RowMajor] }",
                                           EXPLICIT, {24, 0, 4, 8, 16, 3, UNDECORATED}, NULL},
  {"@t = struct { mat3x2<f32> [Offset(0), RowMajor, MatrixStride(32)] }",
                                           EXPLICIT, {44, 0, 4, 16, 16, 3, 0}, NULL},
  {"@one = array<mat2x2<f32>, 1> [ArrayStride(64)]\n@two = array<@one, 1> [ArrayStride(64)]\n"
   "@t = struct { @two [Offset(0), MatrixStride(32)] }",
                                           EXPLICIT, {40, 0, 4, 8, 16, 5, 0}, NULL},
  {HALF_OF_THE_LIMIT "@t = struct { @half\n@half }",
                                           NATURAL,  {MAX_TYPE_BYTES, 0, 1, 1, 16, 3, 0}, NULL},
  {HALF_OF_THE_LIMIT "@t = struct { @half\n@half\nu8 }",
                                           NATURAL,  UNKNOWN},
};
// clang-format on

static Value last_type(const Module *m) {
  return node_at(m, m->globals->last)->result;
}

static void check_row(Module *m, void *context) {
  const FootprintRow *row = context;
  LaidType laid = {.type = last_type(m), .rules = row->rules};
  Footprint a = layout_footprint(module_layouts(m), laid), b = row->footprint;
  if (a.size != b.size || a.stride != b.stride || a.alignment != b.alignment ||
      a.base_alignment != b.base_alignment || a.extended_alignment != b.extended_alignment ||
      a.depth != b.depth || a.flags != b.flags)
    fail_msg("%s under the rules %d", row->declarations, row->rules);

  LaidMember member;
  if (b.flags & FOOTPRINT_UNKNOWN || !b.depth)
    assert_false(layout_member(module_layouts(m), laid, 0, &member));
  if (b.stride) {
    assert_true(layout_member(module_layouts(m), laid, MAX_TYPE_BYTES / b.stride, &member));
    assert_false(layout_member(module_layouts(m), laid, MAX_TYPE_BYTES / b.stride + 1, &member));
  }
}

static void run_on(const char *addressing, const char *declarations, Job *job, void *context) {
  char text[512];
  int size = snprintf(text, sizeof text, "spvt 1\nCapability Shader\nMemoryModel %s, GLSL450\n%s\n",
                      addressing ? addressing : "Logical", declarations);
  assert_in_range(size, 1, sizeof text - 1);
  spvt_module *m = spvt_module_create();
  if (spvt_parse(m, text, (size_t)size, "row") != SPVT_OK) fail_msg("cannot parse %s", text);
  assert_int_equal(module_read(m, job, context), SPVT_OK);
  spvt_module_destroy(m);
}

static void each_type_has_its_footprint(void **unused) {
  (void)unused;
  for (size_t i = 0; i < LENGTH(rows); i++) {
    FootprintRow row = rows[i];
    run_on(row.addressing, row.declarations, check_row, &row);
  }
}

// Gives the strides of a pointer under both sets of rules, or 0 for one that is unknown.
static void find_strides(Module *m, void *context) {
  uint64_t *strides = context;
  assert_int_equal(module_layout_rules(m), LAYOUT_EXPLICIT);
  for (LayoutRules rules = LAYOUT_EXPLICIT; rules <= LAYOUT_NATURAL; rules++) {
    LaidType pointee = {.type = type_pointee(m, last_type(m)), .rules = rules};
    uint64_t stride = 99;
    bool is_known = layout_pointer_stride(module_layouts(m), last_type(m), pointee, &stride);
    strides[rules] = is_known ? stride : 0;
  }
}

static void assert_strides(const char *pointer, uint64_t if_explicit, uint64_t if_natural) {
  uint64_t strides[2];
  run_on(NULL, pointer, find_strides, strides);
  assert_int_equal(strides[LAYOUT_EXPLICIT], if_explicit);
  assert_int_equal(strides[LAYOUT_NATURAL], if_natural);
}

static void a_pointer_steps_as_through_an_array(void **unused) {
  (void)unused;
  assert_strides("@t = ptr<Workgroup, vec3<f32>>", 12, 16);
  assert_strides("@t = ptr<Workgroup, vec3<f32>> [ArrayStride(32)]", 32, 16);
  assert_strides("@t = ptr<Workgroup, array<u32>>", 0, 0);
  assert_strides("@t = ptr<Workgroup, void>", 0, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_type_has_its_footprint),
      cmocka_unit_test(a_pointer_steps_as_through_an_array),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
