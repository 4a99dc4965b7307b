// split-values: splits a struct or array value into its members, where it is only built to pass
// through region inputs and selects and be taken apart again. Rust's ranges and options look like
// that, and they hide a loop's counter and the flags that steer its branches.
//
// Values that flow into each other form a web (see Strand). A web is split as a whole, if the code
// is not expected to grow by it. Each of its values becomes a construction from the separate
// members. fold and dead-code then remove the constructions and extractions that cancel out.
#include "ir/analysis/edges.h"
#include "ir/analysis/facts.h"
#include "ir/core/builder.h"
#include "ir/core/types.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"

enum { MAX_MEMBERS = 8 };

// A web is a set of values that flow into each other through inputs, selects and inserts, kept as a
// union-find. A strand is the entry for one value. The root strand holds the sums for its web.
typedef struct {
  Value value;
  uint32_t parent;
  uint32_t added, saved; // instructions
  uint32_t joins;        // inputs and selects
} Strand;

typedef struct {
  Module *m;
  Edges edges;
  VEC(Strand) strands; // 0 is none
  IdMap *strand_of;
} ValueSplitter;

static uint32_t member_count(const Module *m, Value value) {
  return type_member_count(m, type_of(m, value));
}

static bool can_split(Module *m, Value value) {
  Value type = type_of(m, value);
  if (opcode_of(m, type) != SpvOpTypeStruct && opcode_of(m, type) != SpvOpTypeArray) return false;
  uint32_t count = member_count(m, value);
  if (!count || count > MAX_MEMBERS ||
      value_is_decorated(m, value, ~(uint32_t)(DECORATION_KNOWN | DECORATION_INFORMS)) ||
      !type_is_computable(m, type))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    Value member = type_member(m, type, i);
    if (type_is_pointer(m, member) || !type_allows_phi(m, member)) return false;
  }
  return true;
}

// The root of a value's web, or null.
static Strand *web_of(ValueSplitter *s, Value value) {
  uint32_t index = idmap_get(s->strand_of, value.id);
  Strand *all = s->strands.at;
  while (index && all[index].parent != index) {
    all[index].parent = all[all[index].parent].parent;
    index = all[index].parent;
  }
  return index ? &all[index] : NULL;
}

static void add_strand(ValueSplitter *s, Value value, bool is_join) {
  if (!s->strands.count) PUSH(s->m, s->strands, (Strand){0});
  Strand strand = {.value = value, .parent = s->strands.count, .joins = is_join, .saved = !is_join};
  if (is_join) strand.added = member_count(s->m, value) - 1;
  idmap_set(s->strand_of, value.id, strand.parent);
  PUSH(s->m, s->strands, strand);
}

static void add_flow(ValueSplitter *s, Value from, Value to) {
  Strand *source = web_of(s, from), *web = web_of(s, to);
  if (source && source != web) {
    source->parent = web->parent;
    web->added += source->added;
    web->saved += source->saved;
    web->joins += source->joins;
  } else if (opcode_of(s->m, from) == SpvOpCompositeConstruct) {
    web->saved++;
  } else if (!source && !is_constant(s->m, from)) {
    web->added += member_count(s->m, to);
  }
}

// Notes a use that needs the value in one piece.
static void add_whole_uses(ValueSplitter *s, Values values) {
  FOR_EACH (const Value, value, values) {
    if (idmap_get(s->strand_of, value->id)) web_of(s, *value)->added++;
  }
}

static void survey_op(ValueSplitter *s, const Node *op) {
  Module *m = s->m;
  bool is_select = op->opcode == SpvOpSelect;
  if ((is_select || (op->opcode == SpvOpCompositeInsert && op->literal_count &&
                     node_literal(op, 0) < member_count(m, op->result))) &&
      can_split(m, op->result)) {
    add_strand(s, op->result, is_select);
    add_whole_uses(s, (Values){op->args, 1});
    for (uint32_t i = 1; i < op->arg_count; i++) add_flow(s, op->args[i], op->result);
  } else if (op->opcode == SpvOpCompositeExtract) {
    Strand *web = web_of(s, op->args[0]);
    if (web) web->saved++;
  } else if (s->strands.count && !op_is_debug(op)) {
    add_whole_uses(s, node_args(op));
  }
}

// A case is left out, since its inputs' first values stand amid those of other cases.
static void add_inputs(ValueSplitter *s, const Region *region) {
  FOR_EACH (const Value, input, region_inputs(region)) {
    if (region->kind != REGION_CASE && can_split(s->m, *input)) add_strand(s, *input, true);
  }
}

static void add_flows_into(ValueSplitter *s, const Region *region) {
  for (uint32_t i = 0; i < region->input_count; i++) {
    if (!idmap_get(s->strand_of, region->inputs[i].id)) continue;
    FOR_EDGES (&s->edges, edge, region) add_flow(s, edge_arg(edge, i), region->inputs[i]);
  }
}

static void survey(ValueSplitter *s, const Region *region) {
  Module *m = s->m;
  FOR_NODES (m, node, region) {
    if (node->kind == NODE_OP || node->kind == NODE_RETURN)
      survey_op(s, node);
    else if (node->arg_count > (node->kind == NODE_JUMP_IF))
      edges_add(&s->edges, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) {
      add_inputs(s, inner);
      survey(s, inner);
    }
    FOR_REGIONS (m, inner, node) add_flows_into(s, inner);
    add_inputs(s, node_merge(m, node));
    add_flows_into(s, node_merge(m, node));
  }
}

// ---- Splitting ----

static Value build_member(Builder *b, Value whole, Value type, uint32_t index) {
  Value member = build_op(b, SpvOpCompositeExtract, type, VALUES(whole), WORDS(index));
  fold_op(b->m, def_of(b->m, member));
  return value_resolve(b->m, member);
}

// Nothing may come between a repeat and its test.
static Builder builder_for_edge(Module *m, Node *node) {
  Node *test = node->kind == NODE_JUMP ? region_repeat_test(m, node_parent(m, node)) : NULL;
  return builder_before(m, test ? test : node);
}

// The old input stays, unused.
static void split_input(ValueSplitter *s, Region *region, uint32_t index) {
  Module *m = s->m;
  Value whole = region->inputs[index], members[MAX_MEMBERS];
  uint32_t count = member_count(m, whole);
  for (uint32_t i = 0; i < count; i++) {
    Value type = type_member(m, type_of(m, whole), i);
    members[i] = region_add_input(m, region, type);
    FOR_EDGES (&s->edges, edge, region) {
      Builder b = builder_for_edge(m, edge->node);
      Value member = build_member(&b, edge_arg(edge, index), type, i);
      node_add_arg(m, edge->node, member);
    }
  }
  Builder b = builder_at_inputs(m, region);
  input_replace(
      m, region, index,
      build_op(&b, SpvOpCompositeConstruct, type_of(m, whole), (Values){members, count}, NO_WORDS));
}

static Value split_op_member(Builder *b, const Node *op, Value type, uint32_t index) {
  if (op->opcode == SpvOpSelect) {
    Value yes = build_member(b, op->args[1], type, index);
    Value no = build_member(b, op->args[2], type, index);
    return build_op(b, SpvOpSelect, type, VALUES(op->args[0], yes, no), NO_WORDS);
  }
  bool is_written = index == node_literal(op, 0);
  if (is_written && op->literal_count == 1) return op->args[0];
  Value old = build_member(b, op->args[1], type, index);
  if (!is_written) return old;
  return build_op(b, op->opcode, type, VALUES(op->args[0], old), words_from(node_literals(op), 1));
}

static void split_op(Module *m, Node *op) {
  Builder b = builder_before(m, op);
  Value members[MAX_MEMBERS];
  uint32_t count = member_count(m, op->result);
  for (uint32_t i = 0; i < count; i++)
    members[i] = split_op_member(&b, op, type_member(m, type_of(m, op->result), i), i);
  node_set_inst(m, op, (Inst){SpvOpCompositeConstruct, {members, count}, NO_WORDS});
}

static bool should_split(ValueSplitter *s, Value value) {
  const Strand *web = web_of(s, value);
  return web && web->joins && web->added <= web->saved;
}

bool pass_split_values(PassManager *pm, Node *function) {
  Module *m = pm->m;
  ValueSplitter s = {.m = m, .strand_of = idmap_take(m)};
  edges_begin(&s.edges, m);
  survey(&s, first_region(m, function));
  bool changed = false;
  const Region *done = NULL; // the inputs of one region have strands next to each other
  for (uint32_t i = 1; i < s.strands.count; i++) {
    Value value = s.strands.at[i].value;
    Region *region = region_at(m, value_at(m, value)->region);
    if (!should_split(&s, value) || (region && region == done)) continue;
    changed = true;
    if (!region) split_op(m, def_of(m, value));
    for (uint32_t input = 0; region && input < region->input_count; input++) {
      if (should_split(&s, region->inputs[input])) split_input(&s, region, input);
    }
    done = region;
  }
  edges_end(&s.edges);
  idmap_return(s.strand_of);
  VEC_FREE(s.strands);
  return changed;
}
