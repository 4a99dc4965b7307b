// Walks a function, gives its values shadows (shadows.h), and lets their users take those.
#include "ir/analysis/edges.h"
#include "ir/analysis/ranges.h"
#include "ir/passes/legalize/legalize.h"
#include "ir/passes/legalize/widths/shadows.h"

// ---- Ops ----

static bool has_shadow(const Narrower *n, Value value) {
  return has_odd_width(n->m, value) &&
         (idmap_get(n->shadow_of, value.id) || is_constant(n->m, value));
}

static Value word_for(Narrower *n, Builder *b, Value value, uint32_t extension) {
  return integer_width_of(n->m, value) == 64 ? shadow_of(n, b, value).low
                                             : shadow_exact_word(n, b, value, extension);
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
      whole->opcode == SpvOpBitcast && integer_width_of(m, op->result) == 32 &&
      has_shadow(n, whole->args[0]))
    return build_bitcast(b, type, shadow_of(n, b, whole->args[0]).low);
  if (!extension || !has_shadow(n, first) || !has_shadow(n, op->args[op->arg_count - 1]))
    return NO_VALUE;
  if (op->opcode == SpvOpUConvert || op->opcode == SpvOpSConvert)
    return integer_width_of(m, op->result) == 32
               ? build_bitcast(b, type, word_for(n, b, first, extension))
               : NO_VALUE;
  Value result = build_on_exact_words(n, b, op, type, extension);
  // Signs extend without changing any order or equality.
  if (!result.id && op->arg_count == 2)
    result = build_on_exact_words(n, b, op, type, SIGN_EXTENDED);
  if (result.id || op->arg_count != 2 || !n->has_high_words) return result;
  WordPair left = shadow_words(n, b, first);
  return pair_compare(b, op->opcode, left, shadow_words(n, b, op->args[1]));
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
  if (has_odd_width(m, op->result)) {
    Shadow shadow = shadow_make(n, &b, op);
    if (!shadow.low.id) return;
    shadow.low = build_bitcast(&b, type_word(m), shadow.low);
    shadow_set(n, op->result, shadow);
    return;
  }
  Value replacement = replacement_for(n, &b, op);
  if (!replacement.id) return;
  build_replacement(&b, op->result, replacement);
  node_remove(m, op);
  n->changed = true;
}

static void narrow_selector(Narrower *n, Node *node) {
  Module *m = n->m;
  if (!has_shadow(n, node->args[0])) return;
  FOR_REGIONS (m, arm, node) {
    for (uint32_t i = 0; i < arm->label_count; i++) {
      if (arm->labels[i] > UINT32_MAX) return;
    }
  }
  Builder b = builder_before(m, node);
  Value word = shadow_exact_word(n, &b, node->args[0], ZERO_EXTENDED);
  if (word.id) node_set_arg(m, node, 0, word);
}

// ---- Phis ----

static Value load_in_place_of(Narrower *n, Builder *b, IdMap *variables, Value phi) {
  Value variable = build_variable(n->m, n->function, type_word(n->m));
  idmap_set(variables, phi.id, variable.id);
  return build_load(b, variable);
}

// All ways into a merge have been seen by now, but not those into a loop.
static void shadow_phis(Narrower *n, const Edges *edges, const Region *region) {
  Module *m = n->m;
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value phi = region->inputs[i];
    if (!has_odd_width(m, phi) || !edge_into(edges, region->self)) continue;
    uint32_t extensions = region->kind == REGION_MERGE ? ZERO_EXTENDED | SIGN_EXTENDED : 0;
    FOR_EDGES (edges, edge, region) {
      Value given = edge_arg(edge, i);
      extensions &= has_shadow(n, given) ? shadow_of(n, NULL, given).extensions : 0;
    }
    Builder b = builder_at_inputs(m, region);
    Shadow shadow = {load_in_place_of(n, &b, n->variable_of, phi), NO_VALUE, extensions};
    if (gets_high_word(n, phi) && !extensions)
      shadow.high = load_in_place_of(n, &b, n->high_variable_of, phi);
    shadow_set(n, phi, shadow);
  }
}

static void visit_region(Narrower *n, const Edges *edges, const Region *region) {
  Module *m = n->m;
  FOR_NODES (m, node, region) {
    node_resolve(m, node);
    if (node->kind == NODE_OP) visit_op(n, node);
    if (node->kind == NODE_SWITCH) narrow_selector(n, node);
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
    Value high = {idmap_get(n->high_variable_of, region->inputs[i].id)};
    if (high.id) build_store(&b, high, shadow_words(n, &b, edge_arg(edge, i)).high);
  }
}

// ---- The function ----

static uint32_t extensions_here(const Module *m, const RangeFinder *finder, Value value) {
  uint64_t high = integer_width_of(m, value) == 64 ? range_here(finder, value).high : UINT64_MAX;
  return (high <= UINT32_MAX ? ZERO_EXTENDED : 0U) | (high <= INT32_MAX ? SIGN_EXTENDED : 0U);
}

static void note_ranges(const RangeFinder *finder, Node *op, Region *region, void *context) {
  Narrower *n = context;
  Values values = op ? (Values){&op->result, 1} : region_inputs(region);
  FOR_EACH (const Value, value, values) {
    uint32_t extensions = extensions_here(n->m, finder, *value);
    if (extensions) idmap_set(n->extensions_of, value->id, extensions);
  }
  uint32_t common = op ? extension_for(op->opcode) : 0;
  for (uint32_t i = 0; common && i < op->arg_count; i++)
    common &= extensions_here(n->m, finder, op->args[i]);
  if (common) idmap_set(n->operands_fit, op->result.id, common);
}

static void forget_ranges(void *context) {
  Narrower *n = context;
  idmap_clear(n->extensions_of);
  idmap_clear(n->operands_fit);
}

// Whether a 64-bit integer is loaded, stored or passed, so that the function needs them anyway.
static bool moves_wide_integers(const Module *m, const Node *function) {
  FOR_TREE (m, node, first_region(m, function)) {
    if (node->kind == NODE_OP ? op_is_pure(node) || op_is_debug(node) : node->kind != NODE_RETURN)
      continue;
    bool is_wide = integer_width_of(m, node->result) == 64;
    FOR_EACH (const Value, arg, node_args(node)) is_wide |= integer_width_of(m, *arg) == 64;
    if (is_wide) return true;
  }
  return false;
}

bool function_narrow_integers(Legalizer *l, Node *function) {
  Module *m = l->m;
  Narrower n = {m,
                function,
                .shadow_of = idmap_take(m),
                .variable_of = idmap_take(m),
                .high_variable_of = idmap_take(m),
                .extensions_of = idmap_take(m),
                .operands_fit = idmap_take(m),
                .has_high_words = !moves_wide_integers(m, function)};
  function_find_ranges(m, function, (RangeVisitor){note_ranges, forget_ranges, &n});
  const Edges *edges = function_edges(m, function);
  visit_region(&n, edges, first_region(m, function));
  FOR_EACH (const Edge, edge, edges->all) feed_shadows(&n, edge);
  bool changed = n.changed || n.shadows.count;
  VEC_FREE(n.shadows);
  idmap_return(n.operands_fit);
  idmap_return(n.extensions_of);
  idmap_return(n.high_variable_of);
  idmap_return(n.variable_of);
  idmap_return(n.shadow_of);
  return changed;
}
