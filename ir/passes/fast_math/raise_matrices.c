// Recognizes a matrix-vector product that is written as a sum of scaled columns, as Rust-GPU does:
//
//   m.x * v0 + m.y * v1 + m.z * v2 + m.w  ->  matrix(m.x, m.y, m.z, m.w) * (v0, v1, v2, 1)
//
// It applies where the columns are members of one composite, or are themselves products with one
// matrix. order_matrices.c can then see the chain of products.
#include "ir/analysis/uses.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/passes/fast_math/fast_math.h"
#include "ir/support/float_bits.h"

enum { MAX_COLUMNS = 4 };

typedef struct {
  Value columns[MAX_COLUMNS];
  Value factors[MAX_COLUMNS]; // none for 1
  uint32_t count, unscaled;
} Combination;

static bool is_sum(const FastMath *f, const Node *op) {
  return op->opcode == SpvOpFAdd && opcode_of(f->m, type_of(f->m, op->result)) == SpvOpTypeVector &&
         may_rearrange(f, op);
}

static bool add_terms(const FastMath *f, const Uses *uses, const Node *sum, Combination *c,
                      uint32_t depth) {
  FOR_EACH (const Value, term, node_args(sum)) {
    const Node *def = def_of(f->m, *term);
    if (depth < MAX_COLUMNS && uses_of(uses, *term).count == 1 && is_sum(f, def) &&
        may_absorb(f, sum, def)) {
      if (!add_terms(f, uses, def, c, depth + 1)) return false;
      continue;
    }
    if (c->count == MAX_COLUMNS) return false;
    bool is_scaled = def->opcode == SpvOpVectorTimesScalar && may_absorb(f, sum, def);
    c->columns[c->count] = is_scaled ? def->args[0] : *term;
    c->factors[c->count++] = is_scaled ? def->args[1] : NO_VALUE;
    c->unscaled += !is_scaled;
  }
  return true;
}

// Matrices that this step has built are not shared yet.
static bool are_equal(const Module *m, Value a, Value b) {
  return SAME(a, b) || (opcode_of(m, a) == SpvOpCompositeConstruct &&
                        inst_equal(node_inst(def_of(m, a)), node_inst(def_of(m, b))));
}

static bool belong_together(const Module *m, const Combination *c) {
  const Node *first = def_of(m, c->columns[0]);
  if (first->opcode != SpvOpCompositeExtract && first->opcode != SpvOpMatrixTimesVector)
    return false;
  for (uint32_t i = 0; i < c->count; i++) {
    const Node *def = def_of(m, c->columns[i]);
    if (def->opcode != first->opcode || !are_equal(m, def->args[0], first->args[0]) ||
        !SAME(type_of(m, def->result), type_of(m, first->result)))
      return false;
  }
  return true;
}

static void become_product(Module *m, Node *sum, Combination *c) {
  Builder b = builder_before(m, sum);
  Value column = type_of(m, sum->result), scalar = type_member(m, column, 0);
  for (uint32_t i = 0; i < c->count; i++) {
    if (!c->factors[i].id)
      c->factors[i] = const_scalar(m, scalar, float_encode(1, type_width(m, scalar)));
  }
  Value type = global_intern(m, (Inst){SpvOpTypeMatrix, VALUES(column), WORDS(c->count)}, NO_VALUE);
  Value matrix =
      build_op(&b, SpvOpCompositeConstruct, type, (Values){c->columns, c->count}, NO_WORDS);
  Value vector = build_op(&b, SpvOpCompositeConstruct, type_vector(m, scalar, c->count),
                          (Values){c->factors, c->count}, NO_WORDS);
  node_set_inst(m, sum, (Inst){SpvOpMatrixTimesVector, VALUES(matrix, vector), NO_WORDS});
}

// Whether a sum is only the start of a longer one that is a product too.
static bool goes_on(const FastMath *f, const Uses *uses, const Node *sum) {
  UseList list = uses_of(uses, sum->result);
  const Node *user = list.count == 1 ? node_at(f->m, list.at[0].user) : NULL;
  Combination longer = {0};
  return user && is_sum(f, user) && add_terms(f, uses, user, &longer, 1) && longer.unscaled <= 1 &&
         belong_together(f->m, &longer);
}

bool raise_matrices(FastMath *f) {
  Module *m = f->m;
  const Uses *uses = function_uses(m, f->function);
  const Region *body = first_region(m, f->function);
  bool changed = false;
  FOR_TREE (m, node, body) {
    Combination c = {0};
    if (!is_sum(f, node) || type_member_count(m, type_of(m, node->result)) > MAX_COLUMNS ||
        !add_terms(f, uses, node, &c, 1) || c.unscaled > 1 || c.count - c.unscaled < 2 ||
        !belong_together(m, &c) || goes_on(f, uses, node))
      continue;
    become_product(m, node, &c);
    changed = true;
  }
  return changed;
}
