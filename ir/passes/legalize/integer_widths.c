// Computes in 32 bits what only passes through integers of 8, 16 or 64.
//
// A byte out of a word, an index of type size_t and an address in a u64 would each demand a
// capability, though the code does no arithmetic of that width. So each such value gets a *shadow*:
// a u32 with its low bits. Users that need no more than that take the shadow, and if all do, the
// value itself is dead.
#include "ir/analysis/edges.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/legalize.h"

// How a value and its shadow agree in the bits that only one of them has.
enum { ZERO_EXTENDED = 1, SIGN_EXTENDED = 2 };

typedef struct {
  Value low;
  Value high; // of a 64-bit value whose low word is 0: its high word. LLVM extends signs that way
  uint32_t extensions;
} Shadow;

typedef struct {
  Module *m;
  Node *function;
  VEC(Shadow) shadows;
  IdMap *shadow_of;   // value -> index + 1
  IdMap *variable_of; // phi -> the variable in which its shadow travels
  bool changed;
} Narrower;

// 0 for what is no scalar integer.
static uint32_t width_of(const Module *m, Value value) {
  Value type = type_of(m, value);
  return opcode_of(m, type) == SpvOpTypeInt && def_of(m, value)->kind != NODE_FUNCTION
             ? type_width(m, type)
             : 0;
}

static bool is_odd(const Module *m, Value value) {
  uint32_t width = width_of(m, value);
  return width == 8 || width == 16 || width == 64;
}

static void set_shadow(Narrower *n, Value value, Shadow shadow) {
  PUSH(n->m, n->shadows, shadow);
  idmap_set(n->shadow_of, value.id, n->shadows.count);
}

static Shadow shadow_of_constant(Module *m, uint64_t bits, uint32_t width) {
  bool keeps_sign = sign_extend(bits, MIN(width, 32)) == bits;
  return (Shadow){const_u32(m, (uint32_t)bits),
                  (uint32_t)bits ? NO_VALUE : const_u32(m, (uint32_t)(bits >> 32)),
                  (bits <= UINT32_MAX ? ZERO_EXTENDED : 0U) | (keeps_sign ? SIGN_EXTENDED : 0U)};
}

static Shadow shadow_of(Narrower *n, Builder *b, Value value) {
  Module *m = n->m;
  uint32_t number = idmap_get(n->shadow_of, value.id), width = width_of(m, value);
  uint64_t bits = 0;
  if (number) return n->shadows.at[number - 1];
  if (value_is_undef(m, value) || const_get_int(m, value, &bits))
    return shadow_of_constant(m, bits, width);
  uint32_t extensions = width == 32  ? ZERO_EXTENDED | SIGN_EXTENDED
                        : width < 32 ? ZERO_EXTENDED
                                     : 0;
  return (Shadow){build_resize(b, type_word(m), value, false), NO_VALUE, extensions};
}

// The whole value as a word, extended that way. None if a 64-bit value may not fit.
static Value exact_word(Narrower *n, Builder *b, Value value, uint32_t extension) {
  Shadow shadow = shadow_of(n, b, value);
  uint32_t width = width_of(n->m, value);
  if (shadow.extensions & extension) return shadow.low;
  if (width > 32) return NO_VALUE;
  if (extension == ZERO_EXTENDED)
    return build_word_by(b, SpvOpBitwiseAnd, shadow.low,
                         (uint32_t)truncate_bits(UINT64_MAX, width));
  Value raised = build_word_by(b, SpvOpShiftLeftLogical, shadow.low, 32 - width);
  return build_word_by(b, SpvOpShiftRightArithmetic, raised, 32 - width);
}

// How an op takes its operands if it depends on all their bits, and else 0.
static uint32_t extension_for(uint32_t opcode) {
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

// The op on exact words, or none.
static Value build_exact(Narrower *n, Builder *b, const Node *op, Value type, uint32_t extension) {
  Value words[2];
  for (uint32_t i = 0; i < op->arg_count; i++) {
    words[i] = exact_word(n, b, op->args[i], extension);
    if (!words[i].id) return NO_VALUE;
  }
  return build_folded(b, op->opcode, type, (Values){words, op->arg_count});
}

// ---- Making shadows ----

static Shadow shadow_of_conversion(Narrower *n, Builder *b, const Node *op) {
  uint32_t extension = extension_for(op->opcode), from = width_of(n->m, op->args[0]);
  if (from > width_of(n->m, op->result)) return (Shadow){shadow_of(n, b, op->args[0]).low, {0}, 0};
  Value word = exact_word(n, b, op->args[0], extension);
  return (Shadow){word, NO_VALUE, extension | (from < 32 ? SIGN_EXTENDED : 0)};
}

static Shadow shadow_of_wide_shift(Narrower *n, Builder *b, const Node *op) {
  Shadow from = shadow_of(n, b, op->args[0]);
  uint32_t extension = extension_for(op->opcode);
  uint64_t by = 0;
  if (!const_get_int(n->m, op->args[1], &by) || by >= 64) return (Shadow){0};
  uint32_t rest = (uint32_t)by % 32;
  if (!extension && by >= 32)
    return (Shadow){const_u32(n->m, 0), build_word_by(b, op->opcode, from.low, rest), 0};
  if (!extension) return (Shadow){build_word_by(b, op->opcode, from.low, rest), NO_VALUE, 0};
  if (from.high.id && by >= 32)
    return (Shadow){build_word_by(b, op->opcode, from.high, rest), NO_VALUE, extension};
  if (from.high.id && by)
    return (Shadow){build_word_by(b, SpvOpShiftLeftLogical, from.high, 32 - rest), NO_VALUE, 0};
  if (by >= 32 || !(from.extensions & extension)) return (Shadow){0};
  return (Shadow){build_word_by(b, op->opcode, from.low, rest), NO_VALUE, extension};
}

static Shadow shadow_of_shift(Narrower *n, Builder *b, const Node *op) {
  uint32_t extension = extension_for(op->opcode);
  if (width_of(n->m, op->result) == 64) return shadow_of_wide_shift(n, b, op);
  Value from =
      extension ? exact_word(n, b, op->args[0], extension) : shadow_of(n, b, op->args[0]).low;
  Value by = width_of(n->m, op->args[1]) == 64 ? shadow_of(n, b, op->args[1]).low
                                               : exact_word(n, b, op->args[1], ZERO_EXTENDED);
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
  if (op->opcode == SpvOpIMul && (x.high.id || y.high.id))
    result.high = build_word(b, SpvOpIMul, x.high.id ? x.high : x.low, x.high.id ? y.low : y.high);
  else if (x.high.id && y.high.id && op->arg_count == 2)
    result.high = build_word(b, op->opcode, x.high, y.high);
  return result;
}

static Shadow shadow_of_select(Narrower *n, Builder *b, const Node *op) {
  Shadow x = shadow_of(n, b, op->args[1]), y = shadow_of(n, b, op->args[2]);
  return (Shadow){build_select(b, op->args[0], x.low, y.low), NO_VALUE,
                  x.extensions & y.extensions};
}

static Shadow shadow_of_bitcast(Narrower *n, Builder *b, Value from) {
  Module *m = n->m;
  if (width_of(m, from)) return shadow_of(n, b, from);
  if (!SAME(type_of(m, from), type_vector(m, type_word(m), 2))) return (Shadow){0};
  return (Shadow){build_extract(b, from, 0), NO_VALUE, 0};
}

// The one signed quotient that does not fit is that of the least word by -1.
static Shadow shadow_of_division(Narrower *n, Builder *b, const Node *op) {
  uint32_t extension = extension_for(op->opcode);
  uint64_t divisor = UINT64_MAX;
  const_get_int(n->m, op->args[1], &divisor);
  if (extension == SIGN_EXTENDED && width_of(n->m, op->result) == 64 && divisor == UINT64_MAX)
    return (Shadow){0};
  return (Shadow){build_exact(n, b, op, type_word(n->m), extension), NO_VALUE, extension};
}

// get_global_id() with a dimension that is no constant.
static Shadow shadow_of_lane(Narrower *n, Builder *b, const Node *op) {
  const Node *vector = def_of(n->m, op->args[0]);
  if (vector->opcode != SpvOpCompositeConstruct || vector->arg_count != lanes_of(n->m, op->args[0]))
    return (Shadow){0};
  Shadow result = shadow_of(n, b, vector->args[0]);
  Value index = shadow_of(n, b, op->args[1]).low;
  for (uint32_t i = 1; i < vector->arg_count; i++) {
    Shadow lane = shadow_of(n, b, vector->args[i]);
    Value is_this = build_test(b, SpvOpIEqual, index, const_u32(n->m, i));
    result = (Shadow){build_select(b, is_this, lane.low, result.low), NO_VALUE,
                      lane.extensions & result.extensions};
  }
  return result;
}

static Shadow make_shadow(Narrower *n, Builder *b, const Node *op) {
  Module *m = n->m;
  if (op->opcode == SpvOpSelect) return shadow_of_select(n, b, op);
  if (op->opcode == SpvOpVectorExtractDynamic) return shadow_of_lane(n, b, op);
  if (op->opcode == SpvOpBitcast || op->opcode == SpvOpCopyObject)
    return shadow_of_bitcast(n, b, op->args[0]);
  if ((op->opcode == SpvOpConvertFToU || op->opcode == SpvOpConvertFToS) &&
      width_of(m, op->result) < 32)
    return (Shadow){build_folded(b, op->opcode, type_word(m), node_args(op)), NO_VALUE, 0};
  FOR_EACH (const Value, arg, node_args(op)) {
    if (!is_odd(m, *arg) && width_of(m, *arg) != 32) return (Shadow){0};
  }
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

// ---- Using them ----

static bool has_shadow(const Narrower *n, Value value) {
  return is_odd(n->m, value) && (idmap_get(n->shadow_of, value.id) || is_constant(n->m, value));
}

static Value word_for(Narrower *n, Builder *b, Value value, uint32_t extension) {
  return width_of(n->m, value) == 64 ? shadow_of(n, b, value).low
                                     : exact_word(n, b, value, extension);
}

// An index or a count of bits is small, whatever its type.
static void narrow_operands(Narrower *n, Builder *b, Node *op, uint32_t first, uint32_t extension) {
  for (uint32_t i = first; i < op->arg_count; i++) {
    if (!has_shadow(n, op->args[i])) continue;
    node_set_arg(n->m, op, i, word_for(n, b, op->args[i], extension));
    n->changed = true;
  }
}

// What stands for an op whose result is no odd integer itself, or none.
static Value replacement_for(Narrower *n, Builder *b, const Node *op) {
  Module *m = n->m;
  Value type = type_of(m, op->result), first = node_arg(op, 0);
  uint32_t extension = extension_for(op->opcode);
  const Node *whole = def_of(m, first);
  if (op->opcode == SpvOpCompositeExtract && !node_literal(op, 0) &&
      whole->opcode == SpvOpBitcast && width_of(m, op->result) == 32 &&
      has_shadow(n, whole->args[0]))
    return build_bitcast(b, type, shadow_of(n, b, whole->args[0]).low);
  if (!extension || !has_shadow(n, first) || !has_shadow(n, op->args[op->arg_count - 1]))
    return NO_VALUE;
  if (op->opcode == SpvOpUConvert || op->opcode == SpvOpSConvert)
    return width_of(m, op->result) == 32 ? build_bitcast(b, type, word_for(n, b, first, extension))
                                         : NO_VALUE;
  Value result = build_exact(n, b, op, type, extension);
  // Signs extend without changing any order or equality.
  return result.id || op->arg_count == 1 ? result : build_exact(n, b, op, type, SIGN_EXTENDED);
}

static void visit_op(Narrower *n, Node *op) {
  Module *m = n->m;
  Builder b = builder_before(m, op);
  if (!op_is_pure(op) ||
      value_is_decorated(m, op->result, DECORATION_CHANGES_RESULT | DECORATION_UNKNOWN))
    return;
  if (op_is(op, OP_ACCESS_CHAIN) &&
      type_storage_class(m, type_of(m, op->result)) != SpvStorageClassPhysicalStorageBuffer)
    narrow_operands(n, &b, op, 1, SIGN_EXTENDED);
  if (op->opcode == SpvOpVectorExtractDynamic || op->opcode == SpvOpVectorInsertDynamic)
    narrow_operands(n, &b, op, op->arg_count - 1, ZERO_EXTENDED);
  if (is_odd(m, op->result)) {
    Shadow shadow = make_shadow(n, &b, op);
    if (!shadow.low.id) return;
    shadow.low = build_bitcast(&b, type_word(m), shadow.low);
    set_shadow(n, op->result, shadow);
    return;
  }
  Value replacement = replacement_for(n, &b, op);
  if (!replacement.id) return;
  build_replacement(&b, op->result, replacement);
  node_remove(m, op);
  n->changed = true;
}

// ---- Phis ----

// All ways into a merge have been seen by now, but not those into a loop.
static void shadow_phis(Narrower *n, const Edges *edges, const Region *region) {
  Module *m = n->m;
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value phi = region->inputs[i];
    if (!is_odd(m, phi) || !edge_into(edges, region->self)) continue;
    uint32_t extensions = region->kind == REGION_MERGE ? ZERO_EXTENDED | SIGN_EXTENDED : 0;
    FOR_EDGES (edges, edge, region) {
      Value given = edge_arg(edge, i);
      extensions &= has_shadow(n, given) ? shadow_of(n, NULL, given).extensions : 0;
    }
    Value variable = build_variable(m, n->function, type_word(m));
    idmap_set(n->variable_of, phi.id, variable.id);
    Builder b = builder_at_inputs(m, region);
    set_shadow(n, phi, (Shadow){build_load(&b, variable), NO_VALUE, extensions});
  }
}

static void visit_region(Narrower *n, const Edges *edges, const Region *region) {
  Module *m = n->m;
  FOR_NODES (m, node, region) {
    node_resolve(m, node);
    if (node->kind == NODE_OP) visit_op(n, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) {
      shadow_phis(n, edges, inner);
      visit_region(n, edges, inner);
    }
    shadow_phis(n, edges, node_merge(m, node));
  }
}

static void feed_shadows(Narrower *n, const Edge *edge) {
  const Region *region = region_at(n->m, edge->to);
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value variable = {idmap_get(n->variable_of, region->inputs[i].id)};
    if (!variable.id) continue;
    Builder b = builder_on_edge(n->m, edge->node);
    build_store(&b, variable, shadow_of(n, &b, edge_arg(edge, i)).low);
  }
}

bool function_narrow_integers(Legalizer *l, Node *function) {
  Module *m = l->m;
  Narrower n = {m, function, .shadow_of = idmap_take(m), .variable_of = idmap_take(m)};
  const Edges *edges = function_edges(m, function);
  visit_region(&n, edges, first_region(m, function));
  FOR_EACH (const Edge, edge, edges->all) feed_shadows(&n, edge);
  bool changed = n.changed || n.shadows.count;
  VEC_FREE(n.shadows);
  idmap_return(n.variable_of);
  idmap_return(n.shadow_of);
  return changed;
}
