// Every row of fold's identities: that it is true by scalar_model.h, and that fold applies it.
#include "ir/passes/fold/identities.h"
#include "ir/api/jobs.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/passes/fold/fold.h"
#include "scalar_model.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// A row, with a class for each of its variables.
typedef struct {
  const Identity *row;
  uint32_t float_width;
  Class result;
  bool is_used[TERM_VARIABLES];
  Class classes[TERM_VARIABLES];
  Scalar values[TERM_VARIABLES];
} Instance;

static uint32_t op_of(const Term *term) {
  return term->glsl ? GLSL_OPS + term->glsl : term->opcode;
}

static Class class_of_operand(const Term *term, int index, Class result) {
  if (term->opcode == SpvOpSelect) return index ? result : BOOL;
  return operand_class(op_of(term));
}

// Returns whether the term can be of that class.
static bool infer(Instance *instance, const Term *term, Class class) {
  if (term->kind < TERM_VARIABLES) {
    if (!instance->is_used[term->kind]) instance->classes[term->kind] = class;
    instance->is_used[term->kind] = true;
    return instance->classes[term->kind] == class;
  }
  if (term->kind != TERM_OP)
    return class == (term->kind == TERM_BOOL ? BOOL : term->kind == TERM_INT ? INT : FLOAT);
  for (int i = 0; i < MAX_TERM_OPERANDS && term->operands[i]; i++) {
    if (!infer(instance, term->operands[i], class_of_operand(term, i, class))) return false;
  }
  return term->opcode == SpvOpSelect || result_class(op_of(term)) == class;
}

// The rows for fast math need only hold for these, and only up to rounding.
static bool is_plain_number(Scalar scalar, uint32_t width) {
  double size = fabs(number_of(scalar.bits, width));
  return scalar.state == DEFINED && size >= 0.05 && size < 4;
}

static bool are_close(uint64_t a, uint64_t b, uint32_t width) {
  return fabs(number_of(a, width) - number_of(b, width)) <= (width == 16 ? 0.1 : 1e-5);
}

// Ops that only those rows have.
static Scalar model_fast(uint32_t op, uint32_t width, const uint64_t bits[3]) {
  double a = number_of(bits[0], width), b = number_of(bits[1], width),
         c = number_of(bits[2], width);
  switch (op) {
  case SpvOpDot: return rounded(a * b, width);
  case GLSL_OP(FMix): return rounded(a + (b - a) * c, width);
  case GLSL_OP(Pow): return a < 0 ? (Scalar){POISON, 0} : rounded(pow(a, b), width);
  case GLSL_OP(Fma): return rounded(a * b + c, width);
  case GLSL_OP(Normalize): return rounded(a / fabs(a), width);
  default: return model_float(op, width, bits);
  }
}

static Scalar compute(uint32_t op, uint32_t float_width, const Scalar operands[3]) {
  if (op == SpvOpSelect)
    return operands[0].state ? operands[0] : operands[operands[0].bits ? 1 : 2];
  for (int i = 0; i < 3; i++) {
    if (operands[i].state) return operands[i];
  }
  const uint64_t bits[] = {operands[0].bits, operands[1].bits, operands[2].bits};
  Scalar result = model_integer(op, (uint8_t)bits[0], (uint8_t)bits[1], (uint8_t)bits[2], 0);
  return result.state == NO_MODEL ? model_fast(op, float_width, bits) : result;
}

static Scalar evaluate(const Instance *instance, const Term *term) {
  switch (term->kind) {
  case TERM_OP: break;
  case TERM_OPERAND: return evaluate(instance, instance->row->pattern->operands[(int)term->number]);
  case TERM_FLOAT: return rounded(term->number, instance->float_width);
  case TERM_BOOL:
  case TERM_INT: return byte((int)term->number);
  default: return instance->values[term->kind];
  }
  Scalar operands[MAX_TERM_OPERANDS] = {0};
  for (int i = 0; i < MAX_TERM_OPERANDS && term->operands[i]; i++)
    operands[i] = evaluate(instance, term->operands[i]);
  return compute(op_of(term), instance->float_width, operands);
}

static bool proviso_holds(const Instance *instance) {
  const Scalar *values = instance->values;
  for (TermKind i = 0; i < TERM_VARIABLES && instance->row->needs; i++) {
    if (instance->is_used[i] && !is_plain_number(values[i], instance->float_width)) return false;
  }
  if (instance->row->proviso == IF_SHIFTS_FIT) return values[TERM_J].bits + values[TERM_K].bits < 8;
  return instance->row->proviso != IF_X_IS_NO_POISON || values[TERM_X].state == DEFINED;
}

// Anything may stand for poison or undefined behaviour.
static void expect_refines(const Instance *instance, Scalar after) {
  Scalar before = evaluate(instance, instance->row->pattern);
  assert_true(before.state != NO_MODEL && after.state != NO_MODEL);
  bool is_same = instance->result == FLOAT
                     ? same_float(before.bits, after.bits, instance->float_width)
                     : before.bits == after.bits;
  if (instance->row->needs) is_same = are_close(before.bits, after.bits, instance->float_width);
  if (before.state == DEFINED && (after.state != DEFINED || !is_same))
    fail_msg("a row for %s is wrong", spv_instruction(instance->row->pattern->opcode)->name);
}

// Each variable takes all bytes, both bools or all edge values; and unless a constant, poison.
static void for_all_values(Instance *instance, TermKind variable) {
  if (variable == TERM_VARIABLES) {
    if (proviso_holds(instance))
      expect_refines(instance, evaluate(instance, instance->row->result));
    return;
  }
  Class class = instance->classes[variable];
  // Selects of selects only move their values, so a few that differ will do.
  uint32_t numbers = instance->is_used[TERM_W] ? 4 : class == INT ? 256 : EDGE_VALUES;
  uint32_t count = class == BOOL ? 2 : numbers;
  for (uint32_t i = 0; i < (instance->is_used[variable] ? count + (variable < TERM_J) : 1); i++) {
    instance->values[variable] =
        i == count ? (Scalar){POISON, 0}
                   : defined(class == FLOAT ? edge_value(i, instance->float_width) : i);
    for_all_values(instance, variable + 1);
  }
}

typedef void InstanceCheck(Instance *instance, void *context);

static void for_all_instances(InstanceCheck *check, void *context) {
  static const struct {
    Class class;
    uint32_t float_width;
  } types[] = {{BOOL, 32}, {INT, 32}, {FLOAT, 16}, {FLOAT, 32}, {FLOAT, 64}};
  uint32_t rows = 0;
  for (uint32_t op = 0; op < GLSL_OPS + GLSLstd450Count; op++) {
    const Identity *row =
        op < GLSL_OPS ? identities_of(op, 0) : identities_of(SpvOpExtInst, op - GLSL_OPS);
    for (; row && row->pattern; row++, rows++) {
      assert_int_equal(op_of(row->pattern), op);
      uint32_t instances = 0;
      for (size_t i = 0; i < LENGTH(types); i++) {
        Instance instance = {row, types[i].float_width, .result = types[i].class};
        if (!infer(&instance, row->pattern, instance.result)) continue;
        check(&instance, context);
        instances++;
      }
      assert_true(instances > 0);
    }
  }
  assert_true(rows > 80);
}

static void check_truth(Instance *instance, void *unused) {
  (void)unused;
  for_all_values(instance, 0);
}

static void every_row_is_true(void **unused) {
  (void)unused;
  for_all_instances(check_truth, NULL);
}

// ---- Applying the rows ----

typedef struct {
  Builder b;
  Value glsl;
  const Instance *instance;
  Value variables[TERM_VARIABLES];
  uint32_t swaps; // one bit for each op that is built: whether to build its mirror instead
} Bench;

static Value type_for(Bench *bench, Class class) {
  Module *m = bench->b.m;
  if (class == BOOL) return type_bool(m);
  return number_type_intern(m, class == INT ? (NumberType){'u', 8}
                                            : (NumberType){'f', bench->instance->float_width});
}

static Value build_term(Bench *bench, const Term *term, Class class) {
  Module *m = bench->b.m;
  Value type = type_for(bench, class);
  if (term->kind < TERM_J) {
    Value *variable = &bench->variables[term->kind];
    if (!variable->id) *variable = region_add_input(m, bench->b.region, type);
    return *variable;
  }
  uint64_t bits = evaluate(bench->instance, term).bits;
  if (term->kind != TERM_OP)
    return class == BOOL ? const_bool(m, bits) : const_scalar(m, type, bits);
  Value args[1 + MAX_TERM_OPERANDS] = {bench->glsl};
  uint32_t count = 0, opcode = term->opcode;
  for (; count < MAX_TERM_OPERANDS && term->operands[count]; count++)
    args[1 + count] =
        build_term(bench, term->operands[count], class_of_operand(term, (int)count, class));
  if (term->glsl)
    return build_op(&bench->b, opcode, type, (Values){args, 1 + count}, WORDS(term->glsl));
  uint32_t mirror = bench->swaps % 2 ? spv_instruction(opcode)->mirror : 0;
  bench->swaps /= 2;
  if (mirror) return build_op(&bench->b, mirror, type, VALUES(args[2], args[1]), NO_WORDS);
  return build_op(&bench->b, opcode, type, (Values){args + 1, count}, NO_WORDS);
}

static Scalar run(const Bench *bench, Value value) {
  const Module *m = bench->b.m;
  uint64_t bits = 0;
  bool truth = false;
  value = value_resolve(m, value);
  for (TermKind i = 0; i < TERM_J; i++) {
    if (SAME(value, bench->variables[i])) return bench->instance->values[i];
  }
  if (const_get_bool(m, value, &truth)) return defined(truth);
  if (const_get_scalar(m, value, &bits)) return defined(bits);
  const Node *op = def_of(m, value);
  Scalar operands[MAX_TERM_OPERANDS] = {0};
  for (uint32_t i = 0; i < op_operands(op).count; i++)
    operands[i] = run(bench, op_operands(op).at[i]);
  return compute(op->ext_set ? GLSL_OPS + node_literal(op, 0) : op->opcode,
                 bench->instance->float_width, operands);
}

static void check_application(Instance *instance, void *context) {
  enum { WAYS_TO_SWAP = 4, SAMPLES = 200 };
  for (uint32_t swaps = 0; swaps < WAYS_TO_SWAP; swaps++) {
    Bench bench = *(Bench *)context;
    bench.instance = instance;
    bench.swaps = swaps;
    instance->values[TERM_J] = defined(5);
    instance->values[TERM_K] =
        instance->result == FLOAT ? rounded(3, instance->float_width) : defined(2);
    Value value = build_term(&bench, instance->row->pattern, instance->result);
    Node *op = def_of(bench.b.m, value);
    uint32_t needs = instance->row->needs;
    if (needs) {
      assert_false(apply_identities(bench.b.m, op, FAST_ALL & ~(needs & -needs)).id);
      value = apply_identities(bench.b.m, op, needs);
      assert_true(value.id);
    } else { // a parameter may be poison
      assert_int_equal(fold_op(bench.b.m, op), instance->row->proviso != IF_X_IS_NO_POISON);
    }
    for (uint32_t sample = 0, random = 1; sample < SAMPLES; sample++) {
      for (TermKind i = 0; i < TERM_J; i++) {
        uint32_t number = (random = random * 1103515245 + 12345) >> 16;
        Class class = instance->classes[i];
        instance->values[i] =
            defined(class == FLOAT ? edge_value(number % EDGE_VALUES, instance->float_width)
                                   : number % (class == INT ? 256 : 2));
      }
      if (!needs || proviso_holds(instance)) expect_refines(instance, run(&bench, value));
    }
  }
}

static void apply_all_rows(Module *m, void *unused) {
  (void)unused;
  Bench bench = {builder_at_end(m, m->header), .swaps = 0};
  build_op(&bench.b, SpvOpCapability, NO_VALUE, NO_VALUES, WORDS(SpvCapabilityInt8));
  build_op(&bench.b, SpvOpCapability, NO_VALUE, NO_VALUES, WORDS(SpvCapabilityFloat16));
  bench.glsl = build_op(&bench.b, SpvOpExtInstImport, NO_VALUE, NO_VALUES,
                        str_words(m, str_intern(m, "GLSL.std.450", 12)));
  bench.b =
      builder_at_end(m, first_region(m, function_create(m, NO_VALUE, type_void(m), NO_VALUE, 0)));
  for_all_instances(check_application, &bench);
}

static void fold_applies_every_row_both_ways_round(void **unused) {
  (void)unused;
  spvt_module *module = spvt_module_create();
  assert_int_equal(module_edit(module, apply_all_rows, NULL), SPVT_OK);
  spvt_module_destroy(module);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_row_is_true),
      cmocka_unit_test(fold_applies_every_row_both_ways_round),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
