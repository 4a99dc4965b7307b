// vectorize: where a vector is constructed from the same op on scalars, computes it with one vector
// op instead. This is a simple form of SLP vectorization.
//
//   construct(a0 + b0, a1 + b1, a2 + b2)   becomes   construct(a0, a1, a2) + construct(b0, b1, b2)
//
// A part may also be a shorter vector, as in construct(min(a.xy, b.xy), min(a.z, b.z)).
// Each lane gets exactly the operations that it had, so floats stay bit-exact. The scalar ops must
// have no other use, so the rewrite never adds an instruction. The new constructions fold into
// constants or shuffles, or are vectorized in turn. Lanes and rows that were extracted one by one
// are likewise taken as whole vectors. dead-code removes what is no longer used.
#include "ir/analysis/facts.h"
#include "ir/analysis/positions.h"
#include "ir/analysis/uses.h"
#include "ir/core/builder.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"

enum { MAX_WIDTH = 4, MAX_ARGS = 4 };

typedef struct {
  Module *m;
  const Uses *uses; // as they were before the pass
  const Positions *positions;
  IdMap *added_uses; // by local value; it wraps around where more have gone than come
  IdMap *gathered;   // scalar op -> the last new construction that it is the first lane of
  NodeVec pending;
  bool changed;
} Vectorizer;

static uint32_t uses_now(const Vectorizer *v, Value value) {
  return uses_of(v->uses, value).count + idmap_get(v->added_uses, value.id);
}

static bool is_lanewise(const Module *m, const Node *op) {
  if (value_is_decorated(m, op->result, DECORATION_UNKNOWN)) return false;
  if (op->opcode != SpvOpBitcast) return op_is(op, OP_LANEWISE);
  return type_width(m, type_of(m, op->args[0])) == type_width(m, type_of(m, op->result));
}

// The number of lanes of a scalar or vector that can be joined with others, and else 0.
static uint32_t joinable_lanes(Module *m, Value value) {
  Shape shape;
  Value type = type_of(m, value);
  return type_shape(m, type, &shape) && type_is_computable(m, type) ? shape.lanes : 0;
}

static Value lane_type_of(const Module *m, Value value) {
  Shape shape;
  return type_shape(m, type_of(m, value), &shape) ? shape.lane : NO_VALUE;
}

static uint32_t first_operand(const Node *op) {
  return op->opcode == SpvOpExtInst;
}

static bool are_alike(Module *m, const Node *a, const Node *b) {
  if (a->opcode != b->opcode || a->arg_count != b->arg_count || !SAME(a->parent, b->parent) ||
      a->ext_set != b->ext_set || !words_equal(node_literals(a), node_literals(b)) ||
      !SAME(lane_type_of(m, a->result), lane_type_of(m, b->result)) ||
      !SAME(value_at(m, a->result)->attrs, value_at(m, b->result)->attrs))
    return false;
  for (uint32_t i = first_operand(a); i < a->arg_count; i++) {
    if (!SAME(lane_type_of(m, a->args[i]), lane_type_of(m, b->args[i])) ||
        joinable_lanes(m, b->args[i]) != joinable_lanes(m, b->result))
      return false;
  }
  return true;
}

// How many of a construction's first parts are like ops that only it uses.
static uint32_t count_alike(const Vectorizer *v, const Node *construct) {
  Module *m = v->m;
  const Node *first = def_of(m, node_arg(construct, 0));
  if (!is_lanewise(m, first) || first->arg_count > MAX_ARGS ||
      !SAME(first->parent, construct->parent))
    return 0;
  uint32_t count = 0, room = MAX_WIDTH;
  FOR_EACH (const Value, part, node_args(construct)) {
    uint32_t lanes = joinable_lanes(m, *part);
    if (!lanes || lanes > room || uses_now(v, *part) != 1 || !are_alike(m, first, def_of(m, *part)))
      return count;
    room -= lanes;
    count++;
  }
  return count;
}

static void count_uses(Vectorizer *v, Values values, uint32_t change) {
  FOR_EACH (const Value, value, values) {
    if (!value_is_global(v->m, *value))
      idmap_set(v->added_uses, value->id, idmap_get(v->added_uses, value->id) + change);
  }
}

// The last of these values' ops, if they all stand in one region.
static Node *last_of_one_region(const Vectorizer *v, Values lanes) {
  Node *last = def_of(v->m, lanes.at[0]);
  FOR_EACH (const Value, lane, lanes) {
    Node *def = def_of(v->m, *lane);
    uint32_t position = position_of(v->positions, def);
    if (!position || !SAME(def->parent, last->parent)) return NULL;
    if (position > position_of(v->positions, last)) last = def;
  }
  return last;
}

// A vector of these scalars or shorter vectors, for `user`. It stands as early as it can, for all
// who need it.
static Value gather(Vectorizer *v, Values lanes, Node *user) {
  Module *m = v->m;
  Inst inst = {SpvOpCompositeConstruct, lanes, NO_WORDS};
  Node *construct = node_at(m, (NodeId){idmap_get(v->gathered, lanes.at[0].id)});
  if (!construct || !inst_equal(node_inst(construct), inst)) {
    Node *last = last_of_one_region(v, lanes);
    Builder b = last ? builder_after(m, last) : builder_before(m, user);
    uint32_t width = 0;
    FOR_EACH (const Value, part, lanes) width += joinable_lanes(m, *part);
    Value type = type_vector(m, lane_type_of(m, lanes.at[0]), width);
    construct = def_of(m, build_op(&b, inst.opcode, type, lanes, NO_WORDS));
    count_uses(v, lanes, 1);
    if (fold_op(m, construct)) return value_resolve(m, construct->result);
    if (last) idmap_set(v->gathered, lanes.at[0].id, construct->self.id);
  }
  PUSH(m, v->pending, construct); // once more if it is shared: its lanes have lost uses
  return construct->result;
}

static bool are_all_same(Values values) {
  return values_equal(values_from(values, 1), (Values){values.at, values.count - 1});
}

// The operands of like ops, by operand and then by lane.
typedef struct {
  Value at[MAX_ARGS][MAX_WIDTH];
} Columns;

// How many of the columns take an instruction to become a vector.
static uint32_t count_constructions(const Module *m, const Columns *columns, const Node *op,
                                    uint32_t width) {
  uint32_t count = 0;
  for (uint32_t arg = first_operand(op); arg < op->arg_count; arg++) {
    bool is_free = true;
    for (uint32_t lane = 0; lane < width; lane++) is_free &= is_constant(m, columns->at[arg][lane]);
    count += !is_free;
  }
  return count;
}

static Inst vector_inst(Vectorizer *v, Node *user, const Node *op, const Columns *columns,
                        uint32_t width, Value args[MAX_ARGS]) {
  for (uint32_t side = 0; side < 2 && op->opcode == SpvOpFMul; side++) {
    if (!are_all_same((Values){columns->at[side], width}) ||
        joinable_lanes(v->m, columns->at[side][0]) != 1)
      continue;
    args[0] = gather(v, (Values){columns->at[!side], width}, user);
    args[1] = columns->at[side][0];
    count_uses(v, VALUES(args[1]), 1);
    return (Inst){SpvOpVectorTimesScalar, {args, 2}, NO_WORDS};
  }
  args[0] = op->args[0];
  for (uint32_t i = first_operand(op); i < op->arg_count; i++)
    args[i] = gather(v, (Values){columns->at[i], width}, user);
  return (Inst){op->opcode, {args, op->arg_count}, node_literals(op)};
}

// Makes the first parts of a construction one part.
static void split_off(Vectorizer *v, Node *construct, uint32_t width) {
  Value parts[MAX_WIDTH];
  Values lanes = {construct->args, width};
  count_uses(v, lanes, -1u);
  parts[0] = gather(v, lanes, construct);
  uint32_t rest = construct->arg_count - width;
  copy_array(parts, 1, construct->args + width, rest, sizeof *parts);
  node_set_inst(v->m, construct, (Inst){construct->opcode, {parts, 1 + rest}, NO_WORDS});
}

static void join_ops(Vectorizer *v, Node *construct) {
  Module *m = v->m;
  uint32_t width = count_alike(v, construct);
  if (width < 2) return;
  const Node *op = def_of(m, construct->args[0]);
  Columns columns;
  for (uint32_t lane = 0; lane < width; lane++) {
    for (uint32_t i = 0; i < op->arg_count; i++)
      columns.at[i][lane] = def_of(m, construct->args[lane])->args[i];
  }
  const ValueData *result = value_at(m, construct->result);
  Attrs attrs = value_at(m, op->result)->attrs;
  bool is_partial = width < construct->arg_count;
  if (count_constructions(m, &columns, op, width) + is_partial > width ||
      (result->attrs.id && !SAME(result->attrs, attrs)))
    return;
  v->changed = true;
  if (is_partial) {
    split_off(v, construct, width);
    return;
  }
  FOR_EACH (const Value, lane, node_args(construct))
    count_uses(v, node_args(def_of(m, *lane)), -1u);
  Value args[MAX_ARGS];
  node_set_inst(m, construct, vector_inst(v, construct, op, &columns, width, args));
  value_set_attrs(m, construct->result, attrs);
  construct->place = op->place;
}

// ---- Lanes that are extracted ----

static Words path_to_parent(const Node *extract) {
  return (Words){node_literals(extract).at, extract->literal_count - 1u};
}

// The type of the one vector that all these scalars are extracted from, or NO_VALUE.
static Value common_vector_type(const Module *m, Values scalars) {
  const Node *first = def_of(m, scalars.at[0]);
  FOR_EACH (const Value, scalar, scalars) {
    const Node *def = def_of(m, *scalar);
    if (def->opcode != SpvOpCompositeExtract || !def->literal_count ||
        value_at(m, *scalar)->attrs.id || !SAME(def->args[0], first->args[0]) ||
        !words_equal(path_to_parent(def), path_to_parent(first)))
      return NO_VALUE;
  }
  Value type = type_of(m, first->args[0]);
  FOR_EACH (const uint32_t, index, path_to_parent(first)) type = type_member(m, type, *index);
  return opcode_of(m, type) == SpvOpTypeVector ? type : NO_VALUE;
}

// Makes a construction of such scalars a shuffle of their vector.
static void shuffle_from_source(Vectorizer *v, Node *construct) {
  Module *m = v->m;
  const Node *first = def_of(m, construct->args[0]);
  Builder b = builder_before(m, construct);
  Value source = build_op(&b, SpvOpCompositeExtract, common_vector_type(m, node_args(construct)),
                          node_args(first), path_to_parent(first));
  uint32_t lanes[MAX_WIDTH];
  for (uint32_t i = 0; i < construct->arg_count; i++)
    lanes[i] = LAST(node_literals(def_of(m, construct->args[i])));
  node_set_inst(m, construct,
                (Inst){SpvOpVectorShuffle, VALUES(source, source), {lanes, construct->arg_count}});
  fold_op(m, def_of(m, source));
  fold_op(m, construct);
  v->changed = true;
}

static bool are_used_once(const Vectorizer *v, Values values) {
  FOR_EACH (const Value, value, values) {
    if (uses_now(v, *value) != 1) return false;
  }
  return true;
}

// Makes a matrix whose rows are extracted from vectors the transpose of a matrix of those.
static void transpose_rows(Vectorizer *v, Node *matrix) {
  Module *m = v->m;
  uint32_t width = matrix->arg_count, height = def_of(m, matrix->args[0])->arg_count;
  if (height < 2 || height > MAX_WIDTH || !are_used_once(v, node_args(matrix))) return;
  Columns rows;
  for (uint32_t i = 0; i < width; i++) {
    const Node *column = def_of(m, matrix->args[i]);
    if (column->opcode != SpvOpCompositeConstruct || column->arg_count != height) return;
    for (uint32_t j = 0; j < height; j++) rows.at[j][i] = column->args[j];
  }
  for (uint32_t j = 0; j < height; j++) {
    if (!common_vector_type(m, (Values){rows.at[j], width}).id) return;
  }
  Builder b = builder_before(m, matrix);
  Value row_type = type_vector(m, type_of(m, rows.at[0][0]), width), parts[MAX_WIDTH];
  for (uint32_t j = 0; j < height; j++) {
    parts[j] =
        build_op(&b, SpvOpCompositeConstruct, row_type, (Values){rows.at[j], width}, NO_WORDS);
    shuffle_from_source(v, def_of(m, parts[j]));
  }
  Value type = global_intern(m, (Inst){SpvOpTypeMatrix, VALUES(row_type), WORDS(height)}, NO_VALUE);
  Value flipped = build_op(&b, SpvOpCompositeConstruct, type, (Values){parts, height}, NO_WORDS);
  fold_op(m, def_of(m, flipped));
  node_set_inst(m, matrix, (Inst){SpvOpTranspose, VALUES(flipped), NO_WORDS});
}

static void vectorize(Vectorizer *v, Node *construct) {
  Module *m = v->m;
  if (construct->opcode != SpvOpCompositeConstruct || construct->arg_count < 2 ||
      construct->arg_count > MAX_WIDTH || value_at(m, construct->result)->replacement.id)
    return;
  uint32_t kind = opcode_of(m, type_of(m, construct->result));
  if (kind == SpvOpTypeMatrix) transpose_rows(v, construct);
  if (kind != SpvOpTypeVector) return;
  if (common_vector_type(m, node_args(construct)).id && are_used_once(v, node_args(construct)))
    shuffle_from_source(v, construct);
  else
    join_ops(v, construct);
}

bool pass_vectorize(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Vectorizer v = {.m = m};
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    if (node->opcode == SpvOpCompositeConstruct) PUSH(m, v.pending, node);
  }
  if (!v.pending.count) return false;
  v.uses = function_uses(m, function);
  v.positions = function_positions(m, function);
  v.added_uses = idmap_take(m);
  v.gathered = idmap_take(m);
  while (v.pending.count) vectorize(&v, POP(v.pending));
  VEC_FREE(v.pending);
  idmap_return(v.gathered);
  idmap_return(v.added_uses);
  return v.changed;
}
