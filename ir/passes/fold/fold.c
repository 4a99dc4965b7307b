// fold: constant folding and algebraic simplification, in one forward walk.
//
// An op's operands have been simplified before the op is reached, so each rule needs to look only a
// short way back. No rule increases the number of ops. An op that loses its last use is left for
// dead-code to remove.
#include "ir/analysis/aliasing.h"
#include "ir/core/attrs.h"
#include "ir/passes/fold/identities.h"
#include "ir/passes/fold/rules.h"
#include "ir/passes/manager.h"

// How often one op is rewritten before the walk moves on.
enum { MAX_REWRITES = 8 };

// What an op's decorations leave a folder free to do.
typedef enum { MAY_NOTHING, MAY_EVALUATE, MAY_REWRITE } Freedom;

static Freedom freedom_of(const Module *m, Value value) {
  uint32_t decorations = attrs_decorations(m, value_at(m, value)->attrs);
  if (!(decorations &
        ~(uint32_t)(DECORATION_KNOWN | DECORATION_INFORMS | DECORATION_FOLLOWS_VALUE)))
    return MAY_REWRITE;
  return decorations & (DECORATION_CHANGES_RESULT | DECORATION_UNKNOWN) ? MAY_NOTHING
                                                                        : MAY_EVALUATE;
}

const Node *look_through(const Module *m, Value value) {
  Node *def = def_of(m, value);
  if (def->arg_count > MAX_MEMBERS || freedom_of(m, value) != MAY_REWRITE)
    return def_of(m, NO_VALUE);
  node_resolve(m, def);
  return def;
}

Value rewrite(Module *m, Node *op, uint32_t opcode, Values args, Words literals) {
  Inst inst = {opcode, args, literals};
  if (inst_equal(inst, node_inst(op))) return NO_VALUE;
  node_set_inst(m, op, inst);
  return op->result;
}

static Value fold_access_chain(Module *m, Node *op) {
  if (op->arg_count == 1) return op->args[0];
  const Node *base = look_through(m, op->args[0]);
  uint32_t count = base->arg_count + op->arg_count - 1;
  if (!is_access_chain(base) || count > MAX_INDICES ||
      !value_can_stand_for(m, op->result, base->result))
    return NO_VALUE;
  Value args[MAX_INDICES];
  copy_array(args, 0, base->args, base->arg_count, sizeof *args);
  copy_array(args, base->arg_count, op->args + 1, op->arg_count - 1, sizeof *args);
  uint32_t opcode = op->opcode == base->opcode ? op->opcode : SpvOpAccessChain;
  return rewrite(m, op, opcode, (Values){args, count}, NO_WORDS);
}

static Value fold_copy(Module *m, Node *op) {
  (void)m;
  return op->args[0];
}

static Value fold_undef(Module *m, Node *op) {
  return const_undef(m, type_of(m, op->result));
}

static Value fold_image(Module *m, Node *op) {
  const Node *pair = look_through(m, op->args[0]);
  return pair->opcode == SpvOpSampledImage ? pair->args[0] : NO_VALUE;
}

// What is tried before the identities.
static Rule *rule_for(uint32_t opcode) {
  switch (opcode) {
  case SpvOpBitwiseAnd:
  case SpvOpIEqual:
  case SpvOpINotEqual:
  case SpvOpULessThan:
  case SpvOpULessThanEqual:
  case SpvOpUGreaterThan:
  case SpvOpUGreaterThanEqual:
  case SpvOpSLessThan:
  case SpvOpSLessThanEqual:
  case SpvOpSGreaterThan:
  case SpvOpSGreaterThanEqual: return fold_by_known_bits;
  case SpvOpLogicalAnd:
  case SpvOpLogicalOr:
  case SpvOpLogicalEqual:
  case SpvOpLogicalNotEqual: return fold_logical_pair;
  case SpvOpLogicalNot: return fold_not;
  case SpvOpFMul: return fold_vector_product;
  case SpvOpMatrixTimesScalar: return fold_matrix_product;
  case SpvOpUConvert:
  case SpvOpSConvert: return fold_integer_conversion;
  case SpvOpTranspose: return fold_transpose;
  case SpvOpCopyLogical: return fold_logical_copy;
  case SpvOpBitcast: return fold_bitcast;
  case SpvOpSelect: return fold_select;
  case SpvOpCompositeExtract: return fold_extract;
  case SpvOpCompositeInsert: return fold_insert;
  case SpvOpCompositeConstruct: return fold_construct;
  case SpvOpVectorShuffle: return fold_lanes;
  case SpvOpVectorExtractDynamic:
  case SpvOpVectorInsertDynamic: return fold_dynamic_index;
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain: return fold_access_chain;
  case SpvOpCopyObject: return fold_copy;
  case SpvOpUndef: return fold_undef;
  case SpvOpImage: return fold_image;
  default: return NULL;
  }
}

static Value simplify(Module *m, Node *op, Freedom freedom) {
  // What is evaluated, at once or through a select, has one arg or a constant at either end.
  bool may_evaluate = op->arg_count == 1 || is_constant(m, node_arg(op, 0)) ||
                      is_constant(m, node_arg(op, op->arg_count - 1));
  Value result = may_evaluate ? fold_constant(m, node_inst(op), type_of(m, op->result)) : NO_VALUE;
  if (result.id || freedom != MAY_REWRITE) return result;
  Rule *rule = rule_for(op->opcode);
  if (rule) result = rule(m, op);
  if (!result.id) result = apply_identities(m, op, 0);
  return result.id || !may_evaluate ? result : fold_through_select(m, op);
}

// Integer ops may give another signedness than they take.
static bool differ_in_sign(const Module *m, Value a, Value b) {
  Shape one, other;
  return type_shape(m, a, &one) && type_shape(m, b, &other) && one.opcode == SpvOpTypeInt &&
         other.opcode == SpvOpTypeInt && one.width == other.width && one.lanes == other.lanes;
}

Value fold_with_args(Module *m, const Node *op, Values args) {
  if (freedom_of(m, op->result) == MAY_NOTHING) return NO_VALUE;
  return fold_constant(m, (Inst){op->opcode, args, node_literals(op)}, type_of(m, op->result));
}

bool fold_known(Module *m, IdMap *known, const Node *op) {
  enum { MAX_KNOWN_ARGS = 8 };
  Value args[MAX_KNOWN_ARGS];
  if (!op->result.id || !op_is_pure(op) || op->arg_count > MAX_KNOWN_ARGS) return false;
  for (uint32_t i = 0; i < op->arg_count; i++) {
    args[i] = known_constant(m, known, op->args[i]);
    if (!args[i].id) return false;
  }
  Value result = fold_with_args(m, op, (Values){args, op->arg_count});
  if (result.id) idmap_set(known, op->result.id, result.id);
  return result.id;
}

bool fold_op(Module *m, Node *op) {
  node_resolve(m, op);
  if (op->kind != NODE_OP || !op->result.id || !op_is_pure(op)) return false;
  Value type = type_of(m, op->result);
  Freedom freedom = freedom_of(m, op->result);
  if (freedom == MAY_NOTHING || !type_is_computable(m, type)) return false;
  for (int rewrites = 0; rewrites < MAX_REWRITES; rewrites++) {
    Value result = simplify(m, op, freedom);
    if (!result.id) return rewrites > 0;
    if (SAME(result, op->result)) continue;
    bool fits = SAME(type_of(m, result), type);
    if (fits && value_can_stand_for(m, result, op->result)) {
      node_replace(m, op, result);
      return true;
    }
    if (!fits && !differ_in_sign(m, type_of(m, result), type)) return rewrites > 0;
    if (!rewrite(m, op, fits ? SpvOpCopyObject : SpvOpBitcast, VALUES(result), NO_WORDS).id)
      return rewrites > 0;
  }
  return true;
}

bool pass_fold(PassManager *pm, Node *function) {
  Module *m = pm->m;
  bool changed = false;
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) changed |= fold_op(m, node);
  function_note_resolved(m);
  return changed;
}
