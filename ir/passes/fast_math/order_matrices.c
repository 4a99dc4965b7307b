// Orders chains of matrix products by cost. For 4 by 4 matrices, (A * B) * v takes 80
// multiplications, and A * (B * v) takes 32.
//
// The walk goes from the last op to the first, so it knows all uses of a matrix when it reaches it.
// If these are all products with a vector, and there are few enough, each is rewritten as products
// with the matrix's own factors. The factors are defined earlier, so the walk reaches them later.
#include "ir/analysis/uses.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/passes/fast_math/fast_math.h"

enum { MAX_DIMENSION = 4 };

typedef struct {
  Node *op; // MatrixTimesVector, VectorTimesMatrix, or the extraction of a column
  uint32_t earlier;
} VectorUse;

typedef struct {
  FastMath *f;
  Module *m;
  const Uses *uses;
  NodeVec pending; // ops yet to be visited, the next one last
  VEC(VectorUse) vector_uses;
  IdMap *last_vector_use; // matrix -> index + 1
  IdMap *is_needed;       // value -> whether it has any other use
  bool changed;
} ChainOrderer;

static uint32_t columns_of(const Module *m, Value matrix) {
  return opcode_of(m, type_of(m, matrix)) == SpvOpTypeMatrix
             ? type_member_count(m, type_of(m, matrix))
             : 0;
}

static uint32_t rows_of(const Module *m, Value matrix) {
  return columns_of(m, matrix) ? type_member_count(m, type_member(m, type_of(m, matrix), 0)) : 0;
}

static bool is_matrix(const Module *m, Value value) {
  return columns_of(m, value) >= 2 && columns_of(m, value) <= MAX_DIMENSION &&
         rows_of(m, value) >= 2 && rows_of(m, value) <= MAX_DIMENSION;
}

static const Node *loop_around(const Module *m, const Node *node) {
  while (node->kind != NODE_LOOP && node->kind != NODE_FUNCTION)
    node = region_owner(m, node_parent(m, node));
  return node;
}

// ---- Uses ----

// The matrix of which an op takes no more than one product with a vector, or none. In a loop that
// the matrix is not in, that counts as many.
static Value matrix_used_once(const ChainOrderer *o, const Node *op) {
  bool is_column = op->opcode == SpvOpCompositeExtract && op->literal_count == 1;
  if (!is_column && op->opcode != SpvOpMatrixTimesVector && op->opcode != SpvOpVectorTimesMatrix)
    return NO_VALUE;
  Value matrix = op->args[op->opcode == SpvOpVectorTimesMatrix];
  const Node *def = def_of(o->m, matrix);
  if (!is_matrix(o->m, matrix) || node_is_global(def) || !may_absorb(o->f, op, def))
    return NO_VALUE;
  return SAME(def->parent, op->parent) || loop_around(o->m, def) == loop_around(o->m, op)
             ? matrix
             : NO_VALUE;
}

static void note_uses(ChainOrderer *o, Node *node) {
  Value matrix = matrix_used_once(o, node);
  FOR_EACH (const Value, arg, node_args(node)) {
    if (!SAME(*arg, matrix)) idmap_set(o->is_needed, arg->id, true);
  }
  if (!matrix.id) return;
  PUSH(o->m, o->vector_uses, (VectorUse){node, idmap_get(o->last_vector_use, matrix.id)});
  idmap_set(o->last_vector_use, matrix.id, o->vector_uses.count);
}

// Copies, since rewriting them notes further uses.
static NodeVec vector_uses_of(ChainOrderer *o, Value matrix) {
  NodeVec ops = {0};
  for (uint32_t i = idmap_get(o->last_vector_use, matrix.id); i;
       i = o->vector_uses.at[i - 1].earlier)
    PUSH(o->m, ops, o->vector_uses.at[i - 1].op);
  return ops;
}

// ---- Building ----

// The type of `matrix * vector` for the opcode MatrixTimesVector, and else of `vector * matrix`.
static Value product_type(Module *m, uint32_t opcode, Value matrix) {
  Value column = type_member(m, type_of(m, matrix), 0);
  return opcode == SpvOpMatrixTimesVector
             ? column
             : type_vector(m, type_member(m, column, 0), columns_of(m, matrix));
}

static Inst product(uint32_t opcode, Value matrix, Value vector, Value args[2]) {
  bool is_left = opcode == SpvOpMatrixTimesVector;
  args[!is_left] = matrix;
  args[is_left] = vector;
  return (Inst){opcode, {args, 2}, NO_WORDS};
}

static Value build_step(ChainOrderer *o, Node *use, Inst inst, Value type) {
  Builder b = builder_before(o->m, use);
  Value result = build_op(&b, inst.opcode, type, inst.args, inst.literals);
  if (value_decoration(o->m, use->result, SpvDecorationRelaxedPrecision, NULL))
    value_set_attrs(o->m, result, attrs_for_phi(o->m, value_at(o->m, use->result)->attrs));
  note_uses(o, def_of(o->m, result));
  return result;
}

static void become(ChainOrderer *o, Node *use, Inst inst) {
  node_set_inst(o->m, use, inst);
  note_uses(o, use);
  o->changed = true;
}

static Value vector_of(const Node *product_op) {
  return product_op->args[product_op->opcode == SpvOpMatrixTimesVector];
}

// ---- Products ----

// What each use costs beyond what it does now, against what the product does.
static bool expanding_pays(const Module *m, NodeVec uses, Value left, uint32_t columns) {
  int32_t r = (int32_t)rows_of(m, left), k = (int32_t)columns_of(m, left), c = (int32_t)columns;
  int64_t added = 0;
  FOR_EACH (Node *, use, uses)
    added += (*use)->opcode == SpvOpCompositeExtract ? r * k : r * k + k * c - r * c;
  return added < r * k * c;
}

static void expand_use(ChainOrderer *o, Node *use, Value left, Value right) {
  Module *m = o->m;
  Value args[2], inner;
  if (use->opcode == SpvOpCompositeExtract) {
    inner = build_step(o, use, (Inst){use->opcode, VALUES(right), node_literals(use)},
                       type_member(m, type_of(m, right), 0));
    become(o, use, product(SpvOpMatrixTimesVector, left, inner, args));
    return;
  }
  Value first = use->opcode == SpvOpMatrixTimesVector ? right : left,
        second = SAME(first, right) ? left : right;
  inner = build_step(o, use, product(use->opcode, first, vector_of(use), args),
                     product_type(m, use->opcode, first));
  become(o, use, product(use->opcode, second, inner, args));
}

static bool expand_product(ChainOrderer *o, const Node *op, NodeVec uses) {
  Value left = op->args[0], right = op->args[1];
  if (!is_matrix(o->m, left) || !is_matrix(o->m, right) ||
      !expanding_pays(o->m, uses, left, columns_of(o->m, right)))
    return false;
  FOR_EACH (Node *, use, uses) expand_use(o, *use, left, right);
  return true;
}

static bool are_all_products(NodeVec uses) {
  FOR_EACH (Node *, use, uses) {
    if ((*use)->opcode == SpvOpCompositeExtract) return false;
  }
  return true;
}

// Two in a row are left to fold, since each link of a chain would rewrite all the uses again.
static bool expand_transpose(ChainOrderer *o, const Node *op, NodeVec uses) {
  if (!are_all_products(uses) || !is_matrix(o->m, op->args[0]) ||
      opcode_of(o->m, op->args[0]) == SpvOpTranspose)
    return false;
  FOR_EACH (Node *, use, uses) {
    Value args[2];
    uint32_t other =
        (*use)->opcode == SpvOpMatrixTimesVector ? SpvOpVectorTimesMatrix : SpvOpMatrixTimesVector;
    become(o, *use, product(other, op->args[0], vector_of(*use), args));
  }
  return true;
}

// A matrix whose columns are A * x, A * y and so on is A * matrix(x, y, ...).
static bool expand_columns(ChainOrderer *o, Node *op, NodeVec uses) {
  Module *m = o->m;
  Value left = node_arg(def_of(m, op->args[0]), 0);
  Value columns[MAX_DIMENSION] = {0};
  for (uint32_t i = 0; i < op->arg_count; i++) {
    const Node *column = def_of(m, op->args[i]);
    if (column->opcode != SpvOpMatrixTimesVector || !SAME(column->args[0], left) ||
        !may_absorb(o->f, op, column) || idmap_get(o->is_needed, column->result.id) ||
        uses_of(o->uses, column->result).count > 1)
      return false;
    columns[i] = column->args[1];
  }
  if (!is_matrix(m, left) || opcode_of(m, type_of(m, columns[0])) != SpvOpTypeVector ||
      !expanding_pays(m, uses, left, op->arg_count))
    return false;
  Builder b = builder_before(m, op);
  Value type = global_intern(
      m, (Inst){SpvOpTypeMatrix, VALUES(type_of(m, columns[0])), WORDS(op->arg_count)}, NO_VALUE);
  Value right =
      build_op(&b, SpvOpCompositeConstruct, type, (Values){columns, op->arg_count}, NO_WORDS);
  PUSH(m, o->pending, def_of(m, right));
  FOR_EACH (Node *, use, uses) expand_use(o, *use, left, right);
  return true;
}

// ---- The upper left corner of a product, as in mat3(A * B) ----

// The matrix whose column `index` a vector is the first lanes of, or none.
static Value whole_of_column(const Module *m, Value vector, uint32_t index) {
  const Node *shuffle = def_of(m, vector), *column = def_of(m, node_arg(shuffle, 0));
  if (shuffle->opcode != SpvOpVectorShuffle || column->opcode != SpvOpCompositeExtract ||
      !words_equal(node_literals(column), WORDS(index)))
    return NO_VALUE;
  for (uint32_t i = 0; i < shuffle->literal_count; i++) {
    if (node_literal(shuffle, i) != i) return NO_VALUE;
  }
  return is_matrix(m, column->args[0]) && shuffle->literal_count <= rows_of(m, column->args[0])
             ? column->args[0]
             : NO_VALUE;
}

// The vector is padded with zeros, and the result cut short. Drivers drop the work on both.
static void widen_use(ChainOrderer *o, Node *use, Value whole) {
  static const uint32_t first_lanes[MAX_DIMENSION] = {0, 1, 2, 3};
  Module *m = o->m;
  Value column = type_member(m, type_of(m, whole), 0), scalar = type_member(m, column, 0);
  Value vector = vector_of(use), args[2];
  uint32_t lanes = use->opcode == SpvOpMatrixTimesVector ? columns_of(m, whole) : rows_of(m, whole);
  Value zero = const_scalar(m, scalar, 0), parts[] = {vector, zero, zero};
  uint32_t missing = MIN(lanes - type_member_count(m, type_of(m, vector)), 2U);
  if (missing)
    vector = build_step(o, use, (Inst){SpvOpCompositeConstruct, {parts, 1 + missing}, NO_WORDS},
                        type_vector(m, scalar, lanes));
  Value wide = build_step(o, use, product(use->opcode, whole, vector, args),
                          product_type(m, use->opcode, whole));
  become(o, use,
         (Inst){SpvOpVectorShuffle,
                VALUES(wide, wide),
                {first_lanes, MIN(type_member_count(m, type_of(m, use->result)), MAX_DIMENSION)}});
}

static bool expand_corner(ChainOrderer *o, const Node *op, NodeVec uses) {
  Module *m = o->m;
  Value whole = whole_of_column(m, op->args[0], 0);
  for (uint32_t i = 1; i < op->arg_count; i++) {
    if (!SAME(whole_of_column(m, op->args[i], i), whole)) return false;
  }
  if (opcode_of(m, whole) != SpvOpMatrixTimesMatrix || !may_absorb(o->f, op, def_of(m, whole)) ||
      !are_all_products(uses))
    return false;
  FOR_EACH (Node *, use, uses) widen_use(o, *use, whole);
  return true;
}

// ---- The walk ----

// Returns whether no use of a matrix is left.
static bool expand(ChainOrderer *o, Node *op) {
  NodeVec uses = vector_uses_of(o, op->result);
  bool is_done = false;
  if (op->opcode == SpvOpMatrixTimesMatrix) is_done = expand_product(o, op, uses);
  if (op->opcode == SpvOpTranspose) is_done = expand_transpose(o, op, uses);
  if (op->opcode == SpvOpCompositeConstruct && op->arg_count == columns_of(o->m, op->result))
    is_done = expand_columns(o, op, uses) || expand_corner(o, op, uses);
  VEC_FREE(uses);
  return is_done;
}

static void visit(ChainOrderer *o, Node *node) {
  bool is_only_multiplied = op_is_pure(node) && !idmap_get(o->is_needed, node->result.id);
  if (is_only_multiplied && (!idmap_get(o->last_vector_use, node->result.id) || expand(o, node)))
    return;
  note_uses(o, node);
}

bool order_matrices(FastMath *f) {
  Module *m = f->m;
  ChainOrderer o = {f, m, function_uses(m, f->function), .last_vector_use = idmap_take(m),
                    .is_needed = idmap_take(m)};
  const Region *body = first_region(m, f->function);
  FOR_TREE (m, node, body) {
    if (!op_is_debug(node)) PUSH(m, o.pending, node);
  }
  while (o.pending.count) visit(&o, POP(o.pending));
  VEC_FREE(o.pending);
  VEC_FREE(o.vector_uses);
  idmap_return(o.is_needed);
  idmap_return(o.last_vector_use);
  return o.changed;
}
