#include "ir/analysis/ranges.h"

#include "ir/analysis/conditions.h"
#include "ir/analysis/summary.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"

enum {
  MAX_HOPEFUL_WALKS = 4,   // after these, a loop's inputs may be anything
  MAX_NARROWINGS_SEEN = 8, // of one value, in one query
  MAX_CONDITION_DEPTH = 4,
};

// A value's range, where its stretch dominates.
typedef struct {
  IntRange range;
  uint32_t stretch; // 0 for everywhere
  uint32_t earlier; // another of the same value, as an index + 1
} KnownRange;

struct RangeFinder {
  Module *m;
  RangeVisitor visitor;
  Dominance dominance;
  VEC(KnownRange) known;
  IdMap *latest;     // value -> its last KnownRange + 1; none if nothing is known
  IdMap *is_reached; // by region
  bool is_live;      // some value can reach the place where the walk is

  // These last from walk to walk.
  VEC(IntRange) assumed;
  IdMap *assumed_for; // a loop's input -> its index + 1
  bool is_hopeful, has_widened;
};

uint32_t range_width(const Module *m, Value value) {
  const Node *type = def_of(m, type_of(m, value));
  if (type->opcode == SpvOpTypeBool) return 1;
  uint32_t width = type->opcode == SpvOpTypeInt ? node_literal(type, 0) : 0;
  return width >= 8 && width <= 64 ? width : 0;
}

IntRange range_here(const RangeFinder *f, Value value) {
  uint32_t index = idmap_get(f->latest, value.id);
  for (int seen = 0; index && seen < MAX_NARROWINGS_SEEN; seen++) {
    const KnownRange *known = &f->known.at[index - 1];
    if (!known->stretch || dominance_on_path(&f->dominance, known->stretch)) return known->range;
    index = known->earlier;
  }
  uint64_t bits;
  bool truth;
  if (const_get_int(f->m, value, &bits)) return (IntRange){bits, bits};
  if (const_get_bool(f->m, value, &truth)) return (IntRange){truth, truth};
  return range_of_all(range_width(f->m, value));
}

static void note_range(RangeFinder *f, Value value, IntRange range, uint32_t stretch) {
  PUSH(f->m, f->known, (KnownRange){range, stretch, idmap_get(f->latest, value.id)});
  idmap_set(f->latest, value.id, f->known.count);
}

// A relaxed value may be computed in 16 bits.
static bool is_exact(const Module *m, Value value) {
  return !value_at(m, value)->attrs.id ||
         (!value_decoration(m, value, SpvDecorationRelaxedPrecision, NULL) &&
          !value_is_decorated(m, value, DECORATION_CHANGES_RESULT | DECORATION_UNKNOWN));
}

// The ranges of an op's operands. False unless they are all integers or bools, with the widths that
// the op's rule counts on.
static bool read_operands(const RangeFinder *f, const Node *op, IntRange ranges[3]) {
  Values operands = op_operands(op);
  if (!operands.count || operands.count > 3 || !is_exact(f->m, op->result)) return false;
  for (uint32_t i = 0; i < 3; i++) {
    if (i < operands.count && !range_width(f->m, operands.at[i])) return false;
    ranges[i] = i < operands.count ? range_here(f, operands.at[i]) : (IntRange){0};
  }
  return true;
}

static void visit_op(RangeFinder *f, Node *op) {
  uint32_t width = range_width(f->m, op->result);
  IntRange operands[3];
  if (!width || !op_is_pure(op) || !read_operands(f, op, operands)) return;
  IntRange range = range_of_op(op, operands, range_width(f->m, op_operands(op).at[0]), width);
  if (range.low || range.high < range_of_all(width).high) note_range(f, op->result, range, 0);
  f->visitor.visit(f, op, NULL, f->visitor.context);
}

// ---- Branches ----

static void narrow(RangeFinder *f, Value value, IntRange range) {
  if (!value_is_global(f->m, value) && f->dominance.current)
    note_range(f, value, range, f->dominance.current);
}

// Narrows what follows from a condition's value, for all that the current stretch dominates.
static void assume(RangeFinder *f, Value condition, bool truth, int depth) {
  const Node *def = def_of(f->m, condition);
  const SpvEntry *entry = spv_instruction(def->opcode);
  IntRange operands[3];
  if (depth == MAX_CONDITION_DEPTH || range_width(f->m, condition) != 1 || !op_is_pure(def) ||
      !read_operands(f, def, operands))
    return;
  uint32_t width = range_width(f->m, def->args[0]);
  if (entry->opposite && width > 1) {
    uint32_t holds = truth ? def->opcode : entry->opposite;
    narrow(f, def->args[0], range_where(holds, operands[0], operands[1], width));
    narrow(f, def->args[1],
           range_where(spv_instruction(holds)->mirror, operands[1], operands[0], width));
  }
  Value parts[2];
  uint32_t count = condition_parts(f->m, def, truth, parts);
  for (uint32_t i = 0; i < count; i++)
    assume(f, parts[i], truth != (def->opcode == SpvOpLogicalNot), depth + 1);
}

static bool may_be(const RangeFinder *f, Value condition, bool truth) {
  IntRange range = range_here(f, condition);
  return range.low <= truth && truth <= range.high;
}

// ---- Inputs ----

static IntRange join(IntRange a, IntRange b) {
  return (IntRange){MIN(a.low, b.low), MAX(a.high, b.high)};
}

// A counter gets there in one step, and is then held back by the loop's test.
static IntRange widen(IntRange assumed, IntRange seen, uint32_t width) {
  uint64_t greatest = range_of_all(width).high;
  uint64_t high = seen.high <= greatest / 2 ? greatest / 2 : greatest;
  return (IntRange){seen.low < assumed.low ? 0 : assumed.low,
                    seen.high > assumed.high ? high : assumed.high};
}

// Returns the range that is assumed for a loop's input, once that allows for `seen`.
static IntRange allow_for(RangeFinder *f, Value input, IntRange seen) {
  uint32_t index = idmap_get(f->assumed_for, input.id);
  if (!index) {
    PUSH(f->m, f->assumed, seen);
    idmap_set(f->assumed_for, input.id, f->assumed.count);
    return seen;
  }
  IntRange *assumed = &f->assumed.at[index - 1];
  return *assumed = widen(*assumed, seen, range_width(f->m, input));
}

static void give_input(RangeFinder *f, const Region *region, Value input, IntRange given,
                       bool is_repeat) {
  if (region->kind != REGION_BODY) {
    bool is_first = !idmap_get(f->is_reached, region->self.id);
    note_range(f, input, is_first ? given : join(range_here(f, input), given), 0);
  } else if (f->is_hopeful && !is_repeat) {
    note_range(f, input, allow_for(f, input, given), 0);
  } else if (f->is_hopeful) {
    IntRange before = f->assumed.at[idmap_get(f->assumed_for, input.id) - 1],
             after = allow_for(f, input, given);
    f->has_widened |= before.low != after.low || before.high != after.high;
  }
}

static void take_edge(RangeFinder *f, const Region *region, const Value *args, bool is_repeat) {
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value input = region->inputs[i];
    if (range_width(f->m, input) && is_exact(f->m, input))
      give_input(f, region, input, range_here(f, args[i]), is_repeat);
  }
  idmap_set(f->is_reached, region->self.id, true);
}

// ---- The walk ----

static void enter(RangeFinder *f, Region *region) {
  dominance_enter(&f->dominance, region);
  f->is_live = region->kind == REGION_FUNCTION || idmap_get(f->is_reached, region->self.id);
  if (f->is_live && region->input_count) f->visitor.visit(f, NULL, region, f->visitor.context);
}

static void take_edges(RangeFinder *f, const Node *node) {
  if (node_is_jump(node)) {
    const Region *target = jump_target(f->m, node);
    if (node->kind == NODE_JUMP || may_be(f, node->args[0], !jump_is_negated(node)))
      take_edge(f, target, jump_values(node).at, target->kind == REGION_BODY);
    return;
  }
  const Value *args = node->args + (node->kind == NODE_SWITCH);
  FOR_REGIONS (f->m, region, node) {
    bool is_first = SAME(region->self, node->regions);
    if (node->kind == NODE_IF ? may_be(f, node->args[0], is_first)
                              : is_first || node->kind == NODE_SWITCH)
      take_edge(f, region, args, false);
    args += node->kind == NODE_SWITCH ? region->input_count : 0;
  }
}

static void walk(RangeFinder *f, const Region *region) {
  Module *m = f->m;
  FOR_NODES (m, node, region) {
    if (node->kind == NODE_OP) {
      if (f->is_live) visit_op(f, node);
      continue;
    }
    if (f->is_live) take_edges(f, node);
    dominance_step(&f->dominance, node);
    if (node->kind == NODE_JUMP_IF) {
      f->is_live &= may_be(f, node->args[0], jump_is_negated(node));
      assume(f, node->args[0], jump_is_negated(node), 0);
    }
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) {
      enter(f, inner);
      if (node->kind == NODE_IF) assume(f, node->args[0], SAME(inner->self, node->regions), 0);
      walk(f, inner);
    }
    enter(f, node_merge(m, node));
  }
}

void function_find_ranges(Module *m, const Node *function, RangeVisitor visitor) {
  RangeFinder f = {m, visitor, .latest = idmap_take(m), .is_reached = idmap_take(m),
                   .assumed_for = idmap_take(m)};
  bool is_large = region_extent(m, first_region(m, function)).nodes >= LARGE_FUNCTION;
  for (int walks = 0; !walks || f.has_widened; walks++) {
    if (walks) visitor.restart(visitor.context);
    f.is_hopeful = !is_large && walks < MAX_HOPEFUL_WALKS;
    f.has_widened = false;
    f.known.count = 0;
    idmap_clear(f.latest);
    idmap_clear(f.is_reached);
    dominance_begin(&f.dominance, m);
    enter(&f, first_region(m, function));
    walk(&f, first_region(m, function));
    dominance_end(&f.dominance);
  }
  VEC_FREE(f.assumed);
  VEC_FREE(f.known);
  idmap_return(f.assumed_for);
  idmap_return(f.is_reached);
  idmap_return(f.latest);
}
