// Regroups sums and products, so that the terms which change least are combined first. Constants
// come first. Then come the terms that are invariant in the most loops, and among those the uniform
// ones. In a product, scalars are multiplied together before they scale a vector. An expression is
// rebuilt only if that makes it cheaper.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/uses.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/passes/fast_math/fast_math.h"
#include "ir/passes/fold/rules.h"

enum { MAX_TERMS = 16, MAX_WEIGHED_DEPTH = 4 };

// How often a value changes: 0 for a constant, and else 1 if it is uniform and 2 if not, plus 2 for
// each loop that it varies in.
typedef uint32_t Rank;

typedef struct {
  Value value;
  Rank rank;
  bool is_negated; // in a sum
  uint32_t lanes;
} Summand; // or a factor

typedef struct {
  FastMath *f;
  Module *m;
  const Uses *uses;
  IdMap *ranks;
  uint32_t depth; // of loops around the walk
  bool changed;

  // The tree at hand.
  Node *root;
  bool is_sum;
  Summand terms[MAX_TERMS];
  uint32_t count, cost;
} Reassociator;

// ---- Ranks ----

static uint32_t loops_of(Rank rank) {
  return rank ? (rank - 1) / 2 : 0;
}

static Rank varying_rank(const Reassociator *r) {
  return 2 + 2 * r->depth;
}

// Behind its loop, a value changes no more often than the code there runs.
static Rank rank_of(const Reassociator *r, Value value) {
  if (value_is_global(r->m, value)) return !is_constant(r->m, value);
  Rank rank = idmap_get(r->ranks, value.id);
  return rank ? MIN(rank, varying_rank(r)) : varying_rank(r);
}

// `depth` is that of the innermost loop in which the value may change.
static void note_rank(Reassociator *r, Value value, uint32_t depth) {
  bool is_uniform = value_divergence(r->f->uniformity, value).level <= UNIFORM_IN_SUBGROUP;
  idmap_set(r->ranks, value.id, 2 + 2 * depth - is_uniform);
}

static void note_op(Reassociator *r, const Node *op) {
  bool is_fixed_load = op->opcode == SpvOpLoad && pointer_is_read_only(r->m, op->args[0]);
  uint32_t depth = is_fixed_load || op_is_pure(op) ? 0 : r->depth;
  FOR_EACH (const Value, arg, node_args(op)) {
    Rank rank = rank_of(r, *arg);
    depth = MAX(depth, loops_of(rank));
  }
  note_rank(r, op->result, depth);
}

static void note_inputs(Reassociator *r, const Region *region) {
  FOR_EACH (const Value, input, region_inputs(region)) note_rank(r, *input, r->depth);
}

// Counts each loop as four iterations, and uniform work as half.
static uint32_t cost_of(Rank rank, uint32_t lanes) {
  return rank ? lanes * (2 - rank % 2) << 2 * MIN(loops_of(rank), (Rank)MAX_WEIGHED_DEPTH) : 0;
}

// ---- Taking a tree apart ----

static bool is_sum(const Node *op) {
  return op->opcode == SpvOpFAdd || op->opcode == SpvOpFSub;
}

static bool is_product(const Node *op) {
  return op->opcode == SpvOpFMul || op->opcode == SpvOpVectorTimesScalar;
}

// Whether an op is used by its parent in the tree alone.
static bool is_inner(const Reassociator *r, const Node *op, const Node *parent) {
  return (is_sum(parent) ? is_sum(op) : is_product(parent) && is_product(op)) &&
         uses_of(r->uses, op->result).count == 1 && SAME(op->parent, parent->parent) &&
         may_rearrange(r->f, op) && may_rearrange(r->f, parent) &&
         SAME(value_at(r->m, op->result)->attrs, value_at(r->m, parent->result)->attrs);
}

static uint32_t lanes_of(const Module *m, Value value) {
  return MAX(vector_length(m, type_of(m, value)), 1);
}

// `room` is how many terms the op may give.
static void gather(Reassociator *r, const Node *op, bool is_negated, uint32_t room) {
  uint32_t first = r->count;
  r->cost += cost_of(rank_of(r, op->result), lanes_of(r->m, op->result));
  for (uint32_t i = 0; i < 2; i++) {
    Value arg = value_resolve(r->m, op->args[i]);
    bool negates = is_negated != (i == 1 && op->opcode == SpvOpFSub);
    uint32_t left = room - (r->count - first) - (1 - i);
    if (left >= 2 && is_inner(r, def_of(r->m, arg), op))
      gather(r, def_of(r->m, arg), negates, left);
    else
      r->terms[r->count++] = (Summand){arg, rank_of(r, arg), negates, lanes_of(r->m, arg)};
  }
}

// Scalars first, then by rank. Equal terms keep their order.
static void sort_terms(Reassociator *r) {
  for (uint32_t i = 1; i < r->count; i++) {
    Summand term = r->terms[i];
    uint32_t j = i;
    for (; j && (r->terms[j - 1].lanes != term.lanes ? r->terms[j - 1].lanes > term.lanes
                                                     : r->terms[j - 1].rank > term.rank);
         j--)
      r->terms[j] = r->terms[j - 1];
    r->terms[j] = term;
  }
}

// ---- Putting it together ----

static Inst combination(const Reassociator *r, Summand a, Summand b, Value args[2]) {
  bool swaps = r->is_sum ? a.is_negated && !b.is_negated : a.lanes < b.lanes;
  args[swaps] = a.value;
  args[!swaps] = b.value;
  uint32_t sum = a.is_negated == b.is_negated ? SpvOpFAdd : SpvOpFSub;
  return (Inst){r->is_sum            ? sum
                : a.lanes == b.lanes ? SpvOpFMul
                                     : SpvOpVectorTimesScalar,
                {args, 2},
                NO_WORDS};
}

// With a builder, builds the op. Without, adds its cost, which is prohibitive for constants whose
// combination overflows or underflows.
static Summand combine(Reassociator *r, Builder *b, Summand x, Summand y, uint32_t *cost) {
  if (!x.lanes) return y;
  if (!y.lanes) return x;
  Module *m = r->m;
  Value args[2], type = type_of(m, r->root->result);
  Inst inst = combination(r, x, y, args);
  Summand both = {NO_VALUE, MAX(x.rank, y.rank), x.is_negated && y.is_negated,
                  MAX(x.lanes, y.lanes)};
  if (both.lanes == 1) type = vector_element(m, type);
  *cost += cost_of(both.rank, both.lanes);
  if (!both.rank) {
    both.value = fold_constant(m, inst, type);
    uint64_t bits = 1;
    bool is_zero_sum = r->is_sum && constant_splat_bits(m, both.value, &bits) && !bits;
    if (!is_zero_sum && !constant_is_moderate(m, both.value)) *cost += r->cost;
  } else if (b) {
    both.value = build_op(b, inst.opcode, type, inst.args, NO_WORDS);
    value_set_attrs(m, both.value, value_at(m, r->root->result)->attrs);
    idmap_set(r->ranks, both.value.id, both.rank);
  }
  return both;
}

static Summand combine_all(Reassociator *r, Builder *b, uint32_t *cost) {
  Summand scalar = {0}, vector = {0};
  for (uint32_t i = 0; i < r->count; i++) {
    Summand *so_far = r->terms[i].lanes == 1 ? &scalar : &vector;
    *so_far = combine(r, b, *so_far, r->terms[i], cost);
  }
  return combine(r, b, scalar, vector, cost);
}

static void regroup(Reassociator *r, Node *root) {
  UseList uses = uses_of(r->uses, root->result);
  if (!may_rearrange(r->f, root) ||
      (uses.count == 1 && is_inner(r, root, node_at(r->m, uses.at[0].user))))
    return;
  r->root = root;
  r->is_sum = is_sum(root);
  r->count = r->cost = 0;
  gather(r, root, false, MAX_TERMS);
  if (r->count < 3) return;
  sort_terms(r);
  uint32_t cost = 0;
  if (combine_all(r, NULL, &cost).lanes != lanes_of(r->m, root->result) || cost >= r->cost) return;
  Builder b = builder_before(r->m, root);
  Value result = combine_all(r, &b, &cost).value;
  if (!value_is_global(r->m, result))
    value_at(r->m, result)->name = value_at(r->m, root->result)->name;
  node_replace(r->m, root, result);
  r->changed = true;
}

static void walk(Reassociator *r, const Region *region) {
  Module *m = r->m;
  note_inputs(r, region);
  FOR_NODES (m, node, region) {
    node_resolve(m, node);
    if (node->kind == NODE_OP && node->result.id) note_op(r, node);
    if (is_sum(node) || is_product(node)) regroup(r, node);
    if (!node_is_control(node)) continue;
    r->depth += node->kind == NODE_LOOP;
    FOR_REGIONS (m, inner, node) walk(r, inner);
    r->depth -= node->kind == NODE_LOOP;
    note_inputs(r, node_merge(m, node));
  }
}

bool reassociate(FastMath *f) {
  Reassociator r = {f, f->m, function_uses(f->m, f->function), .ranks = idmap_take(f->m)};
  walk(&r, first_region(f->m, f->function));
  idmap_return(r.ranks);
  return r.changed;
}
