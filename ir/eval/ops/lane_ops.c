// Ops that do the same to each lane. scalars.h gives their bits, and this file works out which of
// those bits are defined.
#include "ir/eval/ops/handlers.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

typedef struct {
  ScalarOp scalar;
  ScalarEvaluator *evaluate;
  uint32_t operand_count;
  CellKind kind, result_kind; // `kind` is that of the first operand
  bool may_poison;
  // What the decorations and the execution modes add.
  Rounding rounding;
  bool has_no_signed_wrap, has_no_unsigned_wrap;
  uint32_t fast_math;
} LaneOp;

Cell select_cell(Cell condition, Cell if_true, Cell if_false) {
  Cell chosen = condition.bits ? if_true : if_false;
  if (condition.undefined) chosen.flags |= (if_true.flags | if_false.flags) & CELL_POISON;
  cell_inherit(&chosen, condition);
  return chosen;
}

Cell float_cell(double number, uint32_t width, Cell from) {
  Cell cell = cell_of(float_encode(isnan(number) ? (double)NAN : number, width));
  if (isnan(number)) cell.flags = CELL_ANY_NAN;
  cell_inherit(&cell, from);
  return cell;
}

// ---- Undefined bits ----

// Whether each bit of the result is a bit of the first operands, in a place that the others decide.
// If so, this gives how many those first ones are.
static uint32_t moved_operands(uint32_t opcode) {
  switch (opcode) {
  case SpvOpShiftLeftLogical:
  case SpvOpShiftRightLogical:
  case SpvOpShiftRightArithmetic:
  case SpvOpBitFieldSExtract:
  case SpvOpBitFieldUExtract:
  case SpvOpBitReverse:
  case SpvOpUConvert:
  case SpvOpSConvert: return 1;
  case SpvOpBitFieldInsert: return 2;
  default: return 0;
  }
}

// Such an op moves the undefined bits in the same way.
static uint64_t move_undefined_bits(const LaneOp *op, const Cell *in) {
  ScalarOp masks = op->scalar;
  uint32_t moved = moved_operands(masks.opcode);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (i >= moved && in[i].undefined) return UINT64_MAX;
    masks.bits[i] = i < moved ? truncate_bits(in[i].undefined, masks.width) : in[i].bits;
  }
  uint64_t bits = 0;
  bool is_moved = moved && !op->rounding.saturates;
  return is_moved && evaluate_scalar(&masks, &bits) == OUTCOME_EXACT ? bits : UINT64_MAX;
}

static uint64_t undefined_bits(const LaneOp *op, const Cell *in) {
  uint64_t a = in[0].undefined, b = in[1].undefined;
  switch (op->scalar.opcode) {
  case SpvOpLogicalAnd:
  case SpvOpBitwiseAnd: return (a & b) | (a & in[1].bits) | (b & in[0].bits);
  case SpvOpLogicalOr:
  case SpvOpBitwiseOr: return (a & b) | (a & ~in[1].bits) | (b & ~in[0].bits);
  case SpvOpNot:
  case SpvOpBitwiseXor: return a | b;
  case SpvOpIAdd:
  case SpvOpISub:
  case SpvOpIMul: return (a | b) | -(a | b); // carries only go up
  default: return move_undefined_bits(op, in);
  }
}

// ---- Promises ----

static bool wraps(const ScalarOp *op, uint64_t result, bool is_signed) {
  uint64_t a = op->bits[0], b = op->bits[1], sign = UINT64_C(1) << (op->width - 1);
  uint64_t extension = is_signed && (result & sign) ? truncate_bits(UINT64_MAX, op->width) : 0;
  switch (op->opcode) {
  case SpvOpIAdd: return is_signed ? (a ^ result) & (b ^ result) & sign : result < a;
  case SpvOpISub: return is_signed ? (a ^ b) & (a ^ result) & sign : a < b;
  case SpvOpSNegate: return is_signed && a == sign;
  case SpvOpShiftLeftLogical:
    if (!is_signed) return result >> b != a;
    return sign_extend(result >> b, op->width - (uint32_t)b) != sign_extend(a, op->width);
  case SpvOpIMul:
    return truncate_bits(multiply_high(a, b, op->width, is_signed), op->width) != extension;
  default: return false;
  }
}

static bool is_excluded(const LaneOp *op, uint64_t bits, uint32_t width) {
  double number = float_decode(bits, width);
  return ((op->fast_math & SpvFPFastMathModeNotNaNMask) && isnan(number)) ||
         ((op->fast_math & SpvFPFastMathModeNotInfMask) && isinf(number));
}

static bool breaks_promise(const LaneOp *op, uint64_t result) {
  const ScalarOp *scalar = &op->scalar;
  for (uint32_t i = 0; op->fast_math && op->kind == KIND_FLOAT && i < op->operand_count; i++) {
    if (is_excluded(op, scalar->bits[i], scalar->width)) return true;
  }
  return (op->fast_math && op->result_kind == KIND_FLOAT &&
          is_excluded(op, result, scalar->result_width)) ||
         (op->has_no_signed_wrap && wraps(scalar, result, true)) ||
         (op->has_no_unsigned_wrap && wraps(scalar, result, false));
}

// ---- One lane ----

static bool is_division(uint32_t opcode) {
  return opcode == SpvOpUDiv || opcode == SpvOpSDiv || opcode == SpvOpUMod || opcode == SpvOpSRem ||
         opcode == SpvOpSMod;
}

// Constants are evaluated whether or not they are used, so there it is only poison.
static void halt_on_operands(Machine *vm, const LaneOp *op) {
  if (node_is_global(vm->step->node)) return;
  if (!is_division(op->scalar.opcode))
    halt(vm, HALT_UNDEFINED, "a float is converted to an integer type that cannot hold it");
  halt(vm, HALT_UNDEFINED, op->scalar.bits[1] ? "a signed division overflows" : "division by zero");
}

static uint64_t flush_denormal(const Machine *vm, CellKind kind, uint64_t bits, uint32_t width) {
  if (kind != KIND_FLOAT || !(vm->launch.flushed_widths & width)) return bits;
  uint32_t fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
  uint64_t magnitude = truncate_bits(bits, width - 1);
  return magnitude >> fraction_bits ? bits : bits - magnitude;
}

// A quotient may become a product with the inverse, which rounds even where the quotient does not.
// Equal results get equal errors, so that code which computes a number twice sees only one.
static uint64_t add_noise(const Machine *vm, const ScalarOp *op, Outcome outcome, uint64_t bits) {
  if (outcome != OUTCOME_ONE_OF && op->opcode != SpvOpFDiv) return bits;
  uint64_t error = hash_bytes(&bits, sizeof bits, vm->noise) % (2 * ROUNDING_NOISE + 1);
  uint64_t noisy = bits + error - ROUNDING_NOISE;
  bool is_ordinary = isfinite(float_decode(bits, op->result_width)) &&
                     truncate_bits(bits, op->result_width - 1) > ROUNDING_NOISE;
  return is_ordinary && isfinite(float_decode(noisy, op->result_width)) ? noisy : bits;
}

// Unless its entry point says otherwise, a shader may be compiled as if this never happened.
static bool leaves_finite_numbers(const Machine *vm, const LaneOp *op, uint64_t bits) {
  const ScalarOp *scalar = &op->scalar;
  for (uint32_t i = 0; op->kind == KIND_FLOAT && i < op->operand_count; i++) {
    if (!isfinite(float_decode(scalar->bits[i], scalar->width))) return false;
  }
  return !isfinite(float_decode(bits, scalar->result_width)) &&
         !(vm->launch.preserved_widths & scalar->result_width);
}

static Outcome evaluate_lane(const Machine *vm, LaneOp *op, const Cell *in, uint64_t *bits) {
  ScalarOp *scalar = &op->scalar;
  for (uint32_t i = 0; i < op->operand_count; i++) scalar->bits[i] = in[i].bits;
  uint32_t floats = scalar->glsl == GLSLstd450Ldexp ? 1 : op->operand_count;
  for (uint32_t i = 0; vm->launch.flushed_widths && i < floats; i++)
    scalar->bits[i] = flush_denormal(vm, op->kind, in[i].bits, scalar->width);
  bool is_noisy = op->result_kind == KIND_FLOAT && (vm->noisy_widths & scalar->result_width);
  if (is_noisy) scalar->modes.may_round_otherwise = vm->noisy_widths; // to learn what is exact
  Rounding rounding = op->rounding;
  if (op->result_kind == KIND_FLOAT && (vm->launch.truncated_widths & scalar->result_width) &&
      !rounding.has_mode)
    rounding = (Rounding){.has_mode = true, .mode = SpvFPRoundingModeRTZ};
  bool has_rules = rounding.has_mode || rounding.saturates;
  Outcome outcome = has_rules ? evaluate_rounded(scalar, rounding, bits) : OUTCOME_UNKNOWN;
  if (outcome == OUTCOME_UNKNOWN) outcome = op->evaluate(scalar, bits);
  *bits = truncate_bits(*bits, scalar->result_width);
  if (is_noisy && leaves_finite_numbers(vm, op, *bits)) return OUTCOME_POISON;
  if (is_noisy) *bits = add_noise(vm, scalar, outcome, *bits);
  *bits = flush_denormal(vm, op->result_kind, *bits, scalar->result_width);
  return outcome;
}

// Tells the host what is done with its inputs, and lets an integer remember which it came from.
static void follow_inputs(Machine *vm, const LaneOp *op, const Cell *in, Cell *result) {
  uint32_t opcode = op->scalar.opcode;
  if (op->operand_count == 2 && op->kind != KIND_BOOL &&
      (op->result_kind == KIND_BOOL || opcode == SpvOpBitwiseAnd)) {
    machine_note_use(vm, INPUT_COMPARED, in[0], in[1].bits);
    machine_note_use(vm, INPUT_COMPARED, in[1], in[0].bits);
  }
  if (is_division(opcode)) machine_note_use(vm, INPUT_AS_DIVISOR, in[1], 0);
  if (opcode == SpvOpUDiv || opcode == SpvOpSDiv)
    machine_note_use(vm, INPUT_AS_DIVIDEND, in[0], in[1].bits);
  if (opcode == SpvOpShiftRightLogical || opcode == SpvOpShiftRightArithmetic)
    machine_note_use(vm, INPUT_AS_DIVIDEND, in[0], UINT64_C(1) << in[1].bits % 64);
  if (op->kind != KIND_INT || op->result_kind != KIND_INT) return;
  result->tag = in[0].tag ? in[0].tag : in[1].tag;
  result->flags |= op->operand_count > 1 ? CELL_DERIVED : in[0].flags & CELL_DERIVED;
}

// Of 0.0 and -0.0, a minimum or a maximum may give either.
static bool may_give_either_zero(const LaneOp *op, const Cell *in) {
  uint32_t glsl = op->scalar.glsl;
  bool chooses = glsl == GLSLstd450FMin || glsl == GLSLstd450FMax || glsl == GLSLstd450NMin ||
                 glsl == GLSLstd450NMax;
  return chooses && in[0].bits != in[1].bits &&
         !truncate_bits(in[0].bits | in[1].bits, op->scalar.width - 1);
}

static Cell compute_on_undefined(Machine *vm, const LaneOp *op, const Cell *in, Cell result,
                                 Outcome outcome) {
  uint64_t undefined = undefined_bits(op, in);
  result.undefined = truncate_bits(undefined, op->scalar.result_width);
  // Other bits in the operands might have made it poison.
  bool is_moved = moved_operands(op->scalar.opcode) && !in[op->operand_count - 1].undefined;
  bool may_poison = (op->may_poison && !is_moved) || op->fast_math || op->has_no_signed_wrap ||
                    op->has_no_unsigned_wrap;
  if (may_poison && vm->policy == UNDEFINED_SPREADS) return cell_poison();
  return outcome == OUTCOME_POISON && is_moved ? cell_poison() : result;
}

// `in` has MAX_SCALAR_OPERANDS cells.
static Cell compute_lane(Machine *vm, LaneOp *op, const Cell *in) {
  Cell result = {0}, all = {0};
  for (uint32_t i = 0; i < op->operand_count; i++) cell_inherit(&all, in[i]);
  Outcome outcome = evaluate_lane(vm, op, in, &result.bits);
  if (in[0].tag | in[1].tag) follow_inputs(vm, op, in, &result);
  bool divides = is_division(op->scalar.opcode) && !node_is_global(vm->step->node);
  if (divides) machine_decide(vm, in[1], "division by");
  if (outcome == OUTCOME_UNDEFINED && (!all.undefined || (divides && !in[1].bits)))
    halt_on_operands(vm, op);
  if (all.flags & CELL_POISON) return cell_poison();
  if (all.undefined) return compute_on_undefined(vm, op, in, result, outcome);
  if (outcome >= OUTCOME_POISON || breaks_promise(op, result.bits)) return cell_poison();
  if (outcome == OUTCOME_ONE_OF && op->result_kind == KIND_FLOAT) {
    if (cell_is_nan(result, op->scalar.result_width)) result.flags |= CELL_ANY_NAN;
    if (vm->policy == UNDEFINED_SPREADS && may_give_either_zero(op, in))
      result.undefined = UINT64_C(1) << (op->scalar.width - 1);
  }
  return result;
}

static Cell compute_pair(Machine *vm, ScalarOp scalar, const CellFormat *format, Cell a, Cell b) {
  require_types(vm, format_is_number(format));
  bool compares = spv_instruction(scalar.opcode)->opposite;
  scalar.width = format->width;
  scalar.result_width = compares ? 1 : format->width;
  LaneOp op = {.scalar = scalar, .evaluate = evaluate_scalar, .operand_count = 2};
  op.kind = format->kind;
  op.result_kind = compares ? KIND_BOOL : format->kind;
  return compute_lane(vm, &op, (Cell[MAX_SCALAR_OPERANDS]){a, b});
}

Cell compute_core(Machine *vm, uint32_t opcode, const CellFormat *format, Cell a, Cell b) {
  return compute_pair(vm, (ScalarOp){.opcode = opcode}, format, a, b);
}

Cell compute_glsl(Machine *vm, uint32_t number, const CellFormat *format, Cell a, Cell b) {
  return compute_pair(vm, (ScalarOp){.opcode = SpvOpExtInst, .glsl = number}, format, a, b);
}

// ---- The step ----

static void read_decorations(const Module *m, Value result, LaneOp *op) {
  FOR_ATTRS (m, attr, attrs_digest(m, value_at(m, result)->attrs)) {
    if (attr.opcode != SpvOpDecorate) continue;
    switch (attr.literals.at[0]) {
    case SpvDecorationFPRoundingMode:
      op->rounding.has_mode = true;
      op->rounding.mode = (SpvFPRoundingMode)attr.literals.at[1];
      break;
    case SpvDecorationSaturatedConversion: op->rounding.saturates = true; break;
    case SpvDecorationNoSignedWrap: op->has_no_signed_wrap = true; break;
    case SpvDecorationNoUnsignedWrap: op->has_no_unsigned_wrap = true; break;
    case SpvDecorationFPFastMathMode:
      op->fast_math =
          attr.literals.at[1] & SpvFPFastMathModeFastMask ? UINT32_MAX : attr.literals.at[1];
      break;
    default: break;
    }
  }
}

static ScalarOp scalar_op_of(const Step *step) {
  bool scales = step->opcode == SpvOpVectorTimesScalar || step->opcode == SpvOpMatrixTimesScalar;
  uint32_t product = step->result.format->kind == KIND_INT ? SpvOpIMul : SpvOpFMul;
  return (ScalarOp){
      .opcode = scales ? product : step->opcode,
      .glsl = step->set == SPV_SET_GLSL ? step->number : 0,
      .opencl = step_number_in(step, SPV_SET_OPENCL),
      .width = step->operands[0].format->width,
      .second_width = step->operands[step->args.count > 1].format->width,
      .result_width = step->result.format->width,
  };
}

static void run_lanes(Machine *vm) {
  const Step *step = vm->step;
  Cells result = step_result(vm), operands[MAX_SCALAR_OPERANDS];
  LaneOp op = {.scalar = scalar_op_of(step), .evaluate = step->evaluate};
  op.operand_count = step->args.count;
  op.kind = step->operands[0].format->kind;
  op.result_kind = result.format->kind;
  op.may_poison = op_is(step->node, OP_MAY_POISON);
  if (value_at(vm->m, step->node->result)->attrs.id)
    read_decorations(vm->m, step->node->result, &op);
  for (uint32_t i = 0; i < op.operand_count; i++) operands[i] = step_operand(vm, i);
  Cell in[MAX_SCALAR_OPERANDS] = {0};
  for (uint32_t lane = 0; lane < result.format->cells; lane++) {
    for (uint32_t i = 0; i < op.operand_count; i++) in[i] = cells_lane(operands[i], lane);
    result.at[lane] = compute_lane(vm, &op, in);
  }
}

static Outcome evaluate_saturated(const ScalarOp *op, uint64_t *result) {
  return evaluate_rounded(op, (Rounding){0}, result);
}

static bool is_lanewise(const Step *step) {
  const CellFormat *result = step->result.format;
  if (!format_is_number(result) || !step->args.count || step->args.count > MAX_SCALAR_OPERANDS)
    return false;
  for (uint32_t i = 0; i < step->args.count; i++) {
    const CellFormat *operand = step->operands[i].format;
    if (!format_is_number(operand) || (operand->cells != 1 && operand->cells != result->cells))
      return false;
  }
  return true;
}

// An op is of this family if one of the evaluators knows it.
StepHandler *lane_handler(Machine *vm, Step *step) {
  static ScalarEvaluator *const evaluators[] = {
      evaluate_scalar,         evaluate_math,         evaluate_saturated,
      evaluate_opencl_integer, evaluate_opencl_float,
  };
  (void)vm;
  if (!is_lanewise(step)) return NULL;
  ScalarOp probe = scalar_op_of(step);
  for (size_t i = 0; i < LENGTH(evaluators); i++) {
    step->evaluate = evaluators[i];
    if (step->evaluate(&probe, &(uint64_t){0}) != OUTCOME_UNKNOWN) return run_lanes;
  }
  return NULL;
}
