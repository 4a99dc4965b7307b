// Makes the shadow of an op from those of its operands.
#include "ir/passes/legalize/widths/shadows.h"

#include <spirv/unified1/GLSL.std.450.h>

uint32_t integer_width_of(const Module *m, Value value) {
  Value type = type_of(m, value);
  return opcode_of(m, type) == SpvOpTypeInt && def_of(m, value)->kind != NODE_FUNCTION
             ? type_width(m, type)
             : 0;
}

bool has_odd_width(const Module *m, Value value) {
  uint32_t width = integer_width_of(m, value);
  return width == 8 || width == 16 || width == 64;
}

void shadow_set(Narrower *n, Value value, Shadow shadow) {
  shadow.extensions |= idmap_get(n->extensions_of, value.id);
  PUSH(n->m, n->shadows, shadow);
  idmap_set(n->shadow_of, value.id, n->shadows.count);
}

static Shadow shadow_of_constant(Module *m, uint64_t bits, uint32_t width) {
  bool keeps_sign = sign_extend(bits, MIN(width, 32)) == bits;
  return (Shadow){const_u32(m, (uint32_t)bits), const_u32(m, (uint32_t)(bits >> 32)),
                  (bits <= UINT32_MAX ? ZERO_EXTENDED : 0U) | (keeps_sign ? SIGN_EXTENDED : 0U)};
}

Shadow shadow_of(Narrower *n, Builder *b, Value value) {
  Module *m = n->m;
  uint32_t number = idmap_get(n->shadow_of, value.id), width = integer_width_of(m, value);
  uint64_t bits = 0;
  if (number) return n->shadows.at[number - 1];
  if (value_is_undef(m, value) || const_get_int(m, value, &bits))
    return shadow_of_constant(m, bits, width);
  uint32_t extensions = width == 32  ? ZERO_EXTENDED | SIGN_EXTENDED
                        : width < 32 ? ZERO_EXTENDED
                                     : 0;
  return (Shadow){build_resize(b, type_word(m), value, false), NO_VALUE, extensions};
}

Value shadow_exact_word(Narrower *n, Builder *b, Value value, uint32_t extension) {
  Shadow shadow = shadow_of(n, b, value);
  uint32_t width = integer_width_of(n->m, value);
  if (shadow.extensions & extension) return shadow.low;
  if (width > 32) return NO_VALUE;
  if (extension == ZERO_EXTENDED)
    return build_word_by(b, SpvOpBitwiseAnd, shadow.low,
                         (uint32_t)truncate_bits(UINT64_MAX, width));
  Value raised = build_word_by(b, SpvOpShiftLeftLogical, shadow.low, 32 - width);
  return build_word_by(b, SpvOpShiftRightArithmetic, raised, 32 - width);
}

WordPair shadow_words(Narrower *n, Builder *b, Value value) {
  Module *m = n->m;
  Shadow shadow = shadow_of(n, b, value);
  if (shadow.extensions & ZERO_EXTENDED) return (WordPair){shadow.low, const_u32(m, 0)};
  if (shadow.extensions & SIGN_EXTENDED)
    return (WordPair){shadow.low, build_word_by(b, SpvOpShiftRightArithmetic, shadow.low, 31)};
  if (shadow.high.id) return (WordPair){shadow.low, shadow.high};
  return (WordPair){shadow.low, build_extract(b, build_bits(b, value), 1)};
}

bool gets_high_word(const Narrower *n, Value value) {
  return n->has_high_words && integer_width_of(n->m, value) == 64 &&
         !idmap_get(n->extensions_of, value.id);
}

uint32_t extension_for(uint32_t opcode) {
  switch (opcode) {
  case SpvOpIEqual:
  case SpvOpINotEqual:
  case SpvOpULessThan:
  case SpvOpULessThanEqual:
  case SpvOpUGreaterThan:
  case SpvOpUGreaterThanEqual:
  case SpvOpUDiv:
  case SpvOpUMod:
  case SpvOpUConvert:
  case SpvOpConvertUToF:
  case SpvOpShiftRightLogical: return ZERO_EXTENDED;
  case SpvOpSLessThan:
  case SpvOpSLessThanEqual:
  case SpvOpSGreaterThan:
  case SpvOpSGreaterThanEqual:
  case SpvOpSDiv:
  case SpvOpSRem:
  case SpvOpSMod:
  case SpvOpSConvert:
  case SpvOpConvertSToF:
  case SpvOpShiftRightArithmetic: return SIGN_EXTENDED;
  default: return 0;
  }
}

Value build_on_exact_words(Narrower *n, Builder *b, const Node *op, Value type,
                           uint32_t extension) {
  Value words[2];
  for (uint32_t i = 0; i < op->arg_count; i++) {
    words[i] = idmap_get(n->operands_fit, op->result.id) & extension
                   ? shadow_of(n, b, op->args[i]).low
                   : shadow_exact_word(n, b, op->args[i], extension);
    if (!words[i].id) return NO_VALUE;
  }
  return build_folded(b, op->opcode, type, (Values){words, op->arg_count});
}

// ---- Making shadows ----

static Shadow shadow_of_conversion(Narrower *n, Builder *b, const Node *op) {
  uint32_t extension = extension_for(op->opcode), from = integer_width_of(n->m, op->args[0]);
  if (from > integer_width_of(n->m, op->result))
    return (Shadow){shadow_of(n, b, op->args[0]).low, {0}, 0};
  Value word = shadow_exact_word(n, b, op->args[0], extension);
  return (Shadow){word, NO_VALUE, extension | (from < 32 ? SIGN_EXTENDED : 0)};
}

static Shadow shadow_of_wide_shift(Narrower *n, Builder *b, const Node *op) {
  Shadow from = shadow_of(n, b, op->args[0]);
  uint32_t extension = extension_for(op->opcode);
  uint64_t by = 0;
  if (!const_get_int(n->m, op->args[1], &by) || by >= 64) return (Shadow){0};
  if (by < 32 && (from.extensions & extension))
    return (Shadow){build_word_by(b, op->opcode, from.low, (uint32_t)by), NO_VALUE, extension};
  if (!n->has_high_words && extension) return (Shadow){0};
  WordPair words = pair_shift(b, op->opcode, shadow_words(n, b, op->args[0]), (uint32_t)by);
  return (Shadow){words.low, words.high, by >= 32 ? extension : 0};
}

static Shadow shadow_of_shift(Narrower *n, Builder *b, const Node *op) {
  uint32_t extension = extension_for(op->opcode);
  if (integer_width_of(n->m, op->result) == 64) return shadow_of_wide_shift(n, b, op);
  Value from = extension ? shadow_exact_word(n, b, op->args[0], extension)
                         : shadow_of(n, b, op->args[0]).low;
  Value by = integer_width_of(n->m, op->args[1]) == 64
                 ? shadow_of(n, b, op->args[1]).low
                 : shadow_exact_word(n, b, op->args[1], ZERO_EXTENDED);
  return (Shadow){build_word(b, op->opcode, from, by), NO_VALUE, extension};
}

// The low bits of these results depend on no higher ones.
static Shadow shadow_of_low_op(Narrower *n, Builder *b, const Node *op) {
  Shadow x = shadow_of(n, b, op->args[0]), y = shadow_of(n, b, op->args[op->arg_count - 1]);
  Values lows = {(Value[]){x.low, y.low}, op->arg_count};
  Shadow result = {build_folded(b, op->opcode, type_word(n->m), lows), NO_VALUE, 0};
  if (op->opcode == SpvOpBitwiseOr || op->opcode == SpvOpBitwiseXor ||
      op->opcode == SpvOpBitwiseAnd)
    result.extensions = x.extensions & y.extensions;
  if (op->opcode == SpvOpBitwiseAnd)
    result.extensions |= (x.extensions | y.extensions) & ZERO_EXTENDED;
  if (gets_high_word(n, op->result) && !result.extensions) {
    WordPair first = shadow_words(n, b, op->args[0]);
    result.high =
        pair_high_word(b, op->opcode, first, shadow_words(n, b, op->args[op->arg_count - 1]));
  }
  return result;
}

static Shadow shadow_of_select(Narrower *n, Builder *b, const Node *op) {
  Shadow x = shadow_of(n, b, op->args[1]), y = shadow_of(n, b, op->args[2]);
  Shadow result = {build_select(b, op->args[0], x.low, y.low), NO_VALUE,
                   x.extensions & y.extensions};
  if (gets_high_word(n, op->result) && !result.extensions) {
    Value if_true = shadow_words(n, b, op->args[1]).high;
    result.high = build_select(b, op->args[0], if_true, shadow_words(n, b, op->args[2]).high);
  }
  return result;
}

static Shadow shadow_of_bitcast(Narrower *n, Builder *b, Value from) {
  Module *m = n->m;
  if (integer_width_of(m, from)) return shadow_of(n, b, from);
  if (!SAME(type_of(m, from), type_vector(m, type_word(m), 2))) return (Shadow){0};
  Value low = build_extract(b, from, 0);
  return (Shadow){low, build_extract(b, from, 1), 0};
}

// The one signed quotient that does not fit is that of the least word by -1.
static Shadow shadow_of_division(Narrower *n, Builder *b, const Node *op) {
  uint32_t extension = extension_for(op->opcode);
  uint64_t divisor = UINT64_MAX;
  const_get_int(n->m, op->args[1], &divisor);
  if (op->opcode == SpvOpUMod && divisor - 1 < UINT32_MAX && !(divisor & (divisor - 1))) {
    Value low = shadow_of(n, b, op->args[0]).low;
    return (Shadow){build_word_by(b, SpvOpUMod, low, (uint32_t)divisor), NO_VALUE, ZERO_EXTENDED};
  }
  if (extension == SIGN_EXTENDED && integer_width_of(n->m, op->result) == 64 &&
      divisor == UINT64_MAX)
    return (Shadow){0};
  return (Shadow){build_on_exact_words(n, b, op, type_word(n->m), extension), NO_VALUE, extension};
}

// A minimum, a maximum or a clamp gives one of its operands.
static Shadow shadow_of_bound(Narrower *n, Builder *b, const Node *op) {
  uint32_t number = node_literal(op, 0);
  bool is_signed =
      number == GLSLstd450SMin || number == GLSLstd450SMax || number == GLSLstd450SClamp;
  if (!is_signed && number != GLSLstd450UMin && number != GLSLstd450UMax &&
      number != GLSLstd450UClamp)
    return (Shadow){0};
  uint32_t extension = is_signed ? SIGN_EXTENDED : ZERO_EXTENDED;
  Value word = type_word(n->m), args[4] = {op->args[0]};
  for (uint32_t i = 1; i < op->arg_count; i++) {
    args[i] = shadow_exact_word(n, b, op->args[i], extension);
    if (!args[i].id) return (Shadow){0};
  }
  return (Shadow){build_op(b, SpvOpExtInst, word, (Values){args, op->arg_count}, WORDS(number)),
                  NO_VALUE, extension};
}

Shadow shadow_make(Narrower *n, Builder *b, const Node *op) {
  Module *m = n->m;
  if (op->opcode == SpvOpSelect) return shadow_of_select(n, b, op);
  if (op->opcode == SpvOpBitcast || op->opcode == SpvOpCopyObject)
    return shadow_of_bitcast(n, b, op->args[0]);
  if ((op->opcode == SpvOpConvertFToU || op->opcode == SpvOpConvertFToS) &&
      integer_width_of(m, op->result) < 32)
    return (Shadow){build_folded(b, op->opcode, type_word(m), node_args(op)), NO_VALUE, 0};
  FOR_EACH (const Value, arg, op_operands(op)) {
    if (!has_odd_width(m, *arg) && integer_width_of(m, *arg) != 32) return (Shadow){0};
  }
  if (op->ext_set == SPV_SET_GLSL) return shadow_of_bound(n, b, op);
  switch (op->opcode) {
  case SpvOpUConvert:
  case SpvOpSConvert: return shadow_of_conversion(n, b, op);
  case SpvOpShiftLeftLogical:
  case SpvOpShiftRightLogical:
  case SpvOpShiftRightArithmetic: return shadow_of_shift(n, b, op);
  case SpvOpIAdd:
  case SpvOpISub:
  case SpvOpIMul:
  case SpvOpSNegate:
  case SpvOpNot:
  case SpvOpBitwiseAnd:
  case SpvOpBitwiseOr:
  case SpvOpBitwiseXor: return shadow_of_low_op(n, b, op);
  default:
    return extension_for(op->opcode) && op->arg_count == 2 ? shadow_of_division(n, b, op)
                                                           : (Shadow){0};
  }
}
