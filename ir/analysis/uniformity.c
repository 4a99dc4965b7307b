#include "ir/analysis/uniformity.h"

#include "ir/analysis/divergence/tracer.h"
#include "ir/analysis/references.h"
#include "ir/core/attrs.h"

// The call that closes a cycle comes before its callee is traced, and counts as an unknown op.
static void note_recursion(const ReferenceGraph *graph, References path,
                           void *has_unknown_callers) {
  (void)graph;
  idmap_set(has_unknown_callers, LAST(path).target.id, true);
}

static void trace_functions(Tracing *t) {
  Module *m = t->m;
  const ReferenceGraph *graph = module_references(m);
  IdMap *has_unknown_callers = idmap_take(m);
  FOR_EACH (const Reference, reference, graph->references) {
    if (reference->escapes) idmap_set(has_unknown_callers, reference->target.id, true);
    if (node_is_global(reference->user)) pointees_escape(t, reference->target, reference->user);
  }
  ValueVec order = functions_callees_first(graph, note_recursion, has_unknown_callers);
  FOR_EACH (const Value, function, order) {
    bool is_exported = value_decoration(m, *function, SpvDecorationLinkageAttributes, NULL);
    trace_function(t, def_of(m, *function),
                   is_exported || idmap_get(has_unknown_callers, function->id));
  }
  VEC_FREE(order);
  idmap_return(has_unknown_callers);
}

static void trace_module(Module *m, Uniformity *out) {
  Tracing t = {m, out, &out->spread, .single_lanes = find_single_lanes(m)};
  IdMap **maps[] = {&t.function_of, &t.frame_of, &t.frame_until, &t.parts_of, &t.pointees_of};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  PUSH(m, t.variables, (TracedVariable){0});
  PUSH(m, t.stores, (TracedStore){0});
  PUSH(m, t.pointees, (Pointees){0});
  PUSH(m, t.parameters, (TracedParameter){0});
  trace_functions(&t);
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(*maps[i]);
  VEC_FREE(t.parameters);
  VEC_FREE(t.frames);
  VEC_FREE(t.loops);
  VEC_FREE(t.variables);
  VEC_FREE(t.stores);
  VEC_FREE(t.pointees);
  VEC_FREE(t.parts);
  pairmap_free(&t.flat_members);
}

Uniformity *uniformity_analyze(Module *m) {
  Uniformity *uniformity = TEMP(m, Uniformity, 1);
  spread_begin(&uniformity->spread, m);
  uniformity->place_of = idmap_take(m);
  uniformity->vertex_of = idmap_take(m);
  PUSH(m, uniformity->functions, (TracedFunction){0});
  PUSH(m, uniformity->places, (TracedNode){0});
  trace_module(m, uniformity);
  spread_divergence(&uniformity->spread);
  return uniformity;
}

void uniformity_free(Uniformity *uniformity) {
  spread_end(&uniformity->spread);
  VEC_FREE(uniformity->functions);
  VEC_FREE(uniformity->places);
  idmap_return(uniformity->place_of);
  idmap_return(uniformity->vertex_of);
  pairmap_free(&uniformity->late_uses);
  temp_free(uniformity);
}

// ---- Questions ----

Divergence value_divergence(const Uniformity *uniformity, Value value) {
  return vertex_divergence(&uniformity->spread, idmap_get(uniformity->vertex_of, value.id));
}

Divergence arg_divergence(const Uniformity *uniformity, const Node *user, uint32_t index) {
  Value value = node_arg(user, index);
  Vertex late = pairmap_get(&uniformity->late_uses, user->self.id, value.id);
  return late ? vertex_divergence(&uniformity->spread, late) : value_divergence(uniformity, value);
}

static TracedNode place_of(const Uniformity *uniformity, const Node *node) {
  return uniformity->places.at[idmap_get(uniformity->place_of, node->self.id)];
}

Divergence control_divergence(const Uniformity *uniformity, const Node *node) {
  TracedNode place = place_of(uniformity, node);
  Vertex entry = uniformity->functions.at[place.function].entry;
  Divergence within = vertex_divergence(&uniformity->spread, place.control);
  Divergence at_calls = vertex_divergence(&uniformity->spread, entry);
  return at_calls.level > within.level ? at_calls : within;
}

const Node *uniformity_function_of(const Uniformity *uniformity, const Node *node) {
  return uniformity->functions.at[place_of(uniformity, node).function].node;
}
