// Matches an op against its rows in identities.c, and builds the result of the first row that fits.
#include "ir/analysis/poison.h"
#include "ir/passes/fold/identities.h"
#include "ir/passes/fold/rules.h"

// The operands of the op at hand, in the order in which they are being matched.
typedef struct {
  Module *m;
  Node *op;
  uint32_t fast_flags;
  Shape shape; // of its result
  uint32_t count;
  Value operands[MAX_TERM_OPERANDS];
  const Node *defs[MAX_TERM_OPERANDS];
} Candidate;

typedef struct {
  Value variables[TERM_VARIABLES];
} Bindings;

// ---- Matching ----

static uint32_t scalar_opcode_of(TermKind kind) {
  return kind == TERM_BOOL ? SpvOpTypeBool : kind == TERM_INT ? SpvOpTypeInt : SpvOpTypeFloat;
}

static bool match_leaf(Module *m, const Term *term, Value value, Bindings *bindings) {
  if (term->kind < TERM_VARIABLES) {
    Value *bound = &bindings->variables[term->kind];
    if (bound->id) return SAME(*bound, value);
    *bound = value;
    return term->kind < TERM_J || is_constant(m, value);
  }
  Shape shape;
  uint64_t bits;
  return constant_splat_bits(m, value, &bits) && type_shape(m, type_of(m, value), &shape) &&
         shape.opcode == scalar_opcode_of(term->kind) && bits == term_bits(term, shape.width);
}

static bool match_leaves(Module *m, const Term *term, Values values, bool swaps,
                         Bindings *bindings) {
  for (uint32_t i = 0; i < MAX_TERM_OPERANDS && term->operands[i]; i++) {
    if (i == values.count || !match_leaf(m, term->operands[i], values.at[swaps ? !i : i], bindings))
      return false;
  }
  return true;
}

// Matches the operands from `index` on. An op among them may have to be tried both ways round.
static bool match_from(const Candidate *c, const Term *pattern, uint32_t index,
                       Bindings *bindings) {
  if (index == c->count) return true;
  const Term *term = pattern->operands[index];
  if (term->kind != TERM_OP)
    return match_leaf(c->m, term, c->operands[index], bindings) &&
           match_from(c, pattern, index + 1, bindings);
  const Node *def = look_through(c->m, c->operands[index]);
  if (!def->opcode || glsl_number(c->m, node_inst(def)) != term->glsl) return false;
  Bindings before = *bindings;
  for (int swaps = 0; swaps <= spv_is_commutative(node_entry(def)); swaps++) {
    *bindings = before;
    if (match_leaves(c->m, term, op_operands(def), swaps, bindings) &&
        match_from(c, pattern, index + 1, bindings))
      return true;
  }
  return false;
}

// Most rows fail this test, which looks no further than the opcodes of the operands.
static bool may_match(const Candidate *c, const Term *pattern) {
  for (uint32_t i = 0; i < c->count; i++) {
    const Term *term = pattern->operands[i];
    if (term->kind == TERM_OP ? term->opcode != c->defs[i]->opcode
                              : term->kind >= TERM_J && !node_is_global(c->defs[i]))
      return false;
  }
  return true;
}

// A relaxed shift may drop its operand's high bits, which the first shift had brought down.
static bool shifts_fit(const Candidate *c, const Bindings *bindings) {
  uint64_t j, k;
  return !value_decoration(c->m, c->op->result, SpvDecorationRelaxedPrecision, NULL) &&
         constant_splat_bits(c->m, bindings->variables[TERM_J], &j) &&
         constant_splat_bits(c->m, bindings->variables[TERM_K], &k) && j < c->shape.width &&
         k < c->shape.width - j;
}

bool floats_are_plain(Module *m, uint32_t width) {
  const Facts *facts = module_facts(m);
  return !((facts->float_modes.may_flush | facts->float_modes.may_round_otherwise) & width) &&
         !facts->has_fast_math_default;
}

static bool proviso_holds(const Candidate *c, Proviso proviso, const Bindings *bindings) {
  switch (proviso) {
  case IF_SHIFTS_FIT: return shifts_fit(c, bindings);
  case IF_PLAIN_FLOATS: return floats_are_plain(c->m, c->shape.width);
  case IF_X_IS_NO_POISON:
    return value_poison_risk(c->m, bindings->variables[TERM_X]) == POISON_NEVER;
  case IF_K_IS_MODERATE: return constant_is_moderate(c->m, bindings->variables[TERM_K]);
  default: return true;
  }
}

// ---- The result ----

// None if a constant cannot be evaluated.
static Value term_value(const Candidate *c, const Term *term, const Bindings *bindings) {
  if (term->kind < TERM_VARIABLES) return bindings->variables[term->kind];
  if (term->kind == TERM_OPERAND) return c->operands[(int)term->number];
  if (term->kind != TERM_OP)
    return constant_splat(c->m, type_of(c->m, c->op->result), term_bits(term, c->shape.width));
  Value left = term_value(c, term->operands[0], bindings);
  Value right = term_value(c, term->operands[1], bindings);
  return fold_constant(c->m, (Inst){term->opcode, VALUES(left, right), NO_WORDS},
                       type_of(c->m, left));
}

static Value build_result(const Candidate *c, const Term *result, const Bindings *bindings) {
  if (result->kind != TERM_OP) return term_value(c, result, bindings);
  Value args[MAX_TERM_OPERANDS];
  uint32_t count = 0;
  for (; count < MAX_TERM_OPERANDS && result->operands[count]; count++) {
    args[count] = term_value(c, result->operands[count], bindings);
    // A select may have one condition for all lanes, which another op cannot take.
    Shape shape;
    if (!type_shape(c->m, type_of(c->m, args[count]), &shape) ||
        (shape.lanes != c->shape.lanes && result->opcode != c->op->opcode))
      return NO_VALUE;
  }
  return rewrite(c->m, c->op, result->opcode, (Values){args, count}, NO_WORDS);
}

static Value try_rows(Candidate *c, const Identity *rows) {
  for (const Identity *row = rows; row && row->pattern && (c->fast_flags || !row->needs); row++) {
    if ((row->needs & ~c->fast_flags) || !may_match(c, row->pattern)) continue;
    Bindings bindings = {0};
    if (!match_from(c, row->pattern, 0, &bindings) ||
        !type_shape(c->m, type_of(c->m, c->op->result), &c->shape) ||
        !proviso_holds(c, row->proviso, &bindings))
      continue;
    Value result = build_result(c, row->result, &bindings);
    if (result.id) return result;
  }
  return NO_VALUE;
}

Value apply_identities(Module *m, Node *op, uint32_t fast_flags) {
  const Identity *rows =
      identities_of(op->opcode, op->ext_set == SPV_SET_GLSL ? node_literal(op, 0) : 0);
  const Identity *mirrored = identities_of(spv_instruction(op->opcode)->mirror, 0);
  if (!rows && !mirrored) return NO_VALUE;
  Values operands = op_operands(op);
  Candidate c = {m, op, fast_flags, .count = operands.count};
  for (uint32_t i = 0; i < c.count; i++) {
    c.operands[i] = operands.at[i];
    c.defs[i] = def_of(m, operands.at[i]);
  }
  Value result = try_rows(&c, rows);
  if (result.id || !mirrored) return result;
  c = (Candidate){
      m, op, fast_flags, .count = 2, {c.operands[1], c.operands[0]}, {c.defs[1], c.defs[0]}};
  return try_rows(&c, mirrored);
}
