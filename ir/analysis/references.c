#include "ir/analysis/references.h"

#include "ir/analysis/cache.h"
#include "ir/core/attrs.h"

// `index_of` has the index + 1 of each target that the same source has referred to.
static void note_args(ReferenceGraph *graph, IdMap *index_of, const Node *user) {
  Module *m = graph->m;
  for (uint32_t i = 0; i < user->arg_count && !op_is_debug(user); i++) {
    Value target = user->args[i];
    const Node *def = def_of(m, target);
    if (!node_is_global(def) || (def->kind != NODE_FUNCTION && !spv_is_variable(def->opcode)))
      continue;
    if (!idmap_get(index_of, target.id)) {
      PUSH(m, graph->references, (Reference){.target = target, .user = user});
      idmap_set(index_of, target.id, graph->references.count);
    }
    Reference *reference = &graph->references.at[idmap_get(index_of, target.id) - 1];
    bool is_call = user->opcode == SpvOpFunctionCall && i == 0;
    reference->calls += is_call;
    reference->escapes |= !is_call;
  }
}

static void note_source(ReferenceGraph *graph, IdMap *index_of, const Node *source) {
  const Region *body = first_region(graph->m, source);
  idmap_set(graph->start, source->result.id, graph->references.count);
  note_args(graph, index_of, source);
  if (body)
    FOR_TREE (graph->m, node, body) note_args(graph, index_of, node);
  idmap_set(graph->end, source->result.id, graph->references.count);
  idmap_clear(index_of);
}

static void compute_references(Module *m, const Node *none, void *answer) {
  (void)none;
  ReferenceGraph *graph = answer;
  graph->m = m;
  graph->references.count = 0;
  idmap_renew(m, &graph->start);
  idmap_renew(m, &graph->end);
  IdMap *index_of = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (spv_is_variable(node->opcode)) note_source(graph, index_of, node);
  }
  FOR_FUNCTIONS (m, function) note_source(graph, index_of, function);
  idmap_return(index_of);
}

const ReferenceGraph *module_references(Module *m) {
  static const Analysis references = {ANALYSIS_REFERENCES, sizeof(ReferenceGraph),
                                      compute_references};
  return analysis_ask(m, &references, NULL, m->revisions.code + m->revisions.declarations);
}

References references_of(const ReferenceGraph *graph, Value source) {
  uint32_t start = idmap_get(graph->start, source.id), end = idmap_get(graph->end, source.id);
  return start < end ? (References){graph->references.at + start, end - start} : (References){0};
}

void references_follow(const ReferenceGraph *graph, IdMap *reached) {
  for (uint32_t i = 0; i < reached->keys.count; i++) {
    Value source = {reached->keys.at[i]};
    FOR_EACH (const Reference, reference, references_of(graph, source)) {
      if (!idmap_get(reached, reference->target.id))
        idmap_set(reached, reference->target.id, source.id);
    }
  }
}

void functions_find_escaping(const ReferenceGraph *graph, IdMap *escaping) {
  const Module *m = graph->m;
  const Region *sections[] = {m->header, m->globals, m->functions};
  for (size_t s = 0; s < LENGTH(sections); s++) {
    FOR_NODES (m, node, sections[s]) {
      if (node->kind == NODE_FUNCTION &&
          value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL))
        idmap_set(escaping, node->result.id, true);
      for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
        if (def_of(m, node->args[i])->kind == NODE_FUNCTION)
          idmap_set(escaping, node->args[i].id, true);
      }
    }
  }
  FOR_EACH (const Reference, reference, graph->references) {
    if (reference->escapes) idmap_set(escaping, reference->target.id, true);
  }
}

// ---- The order of functions ----

enum { ON_PATH = 1, ORDERED = 2 };

typedef struct {
  const ReferenceGraph *graph;
  CycleVisitor *on_cycle;
  void *context;
  IdMap *state;        // by function
  IdMap *followed;     // function -> how many of its references the search has followed
  VEC(Reference) path; // the first has no user, and only names where the search began
  ValueVec order;
} CallSearch;

static void search_from(CallSearch *s, Value root) {
  Module *m = s->graph->m;
  PUSH(m, s->path, (Reference){.target = root});
  while (s->path.count) {
    Value function = LAST(s->path).target;
    References references = references_of(s->graph, function);
    uint32_t followed = idmap_get(s->followed, function.id);
    idmap_set(s->state, function.id, followed < references.count ? ON_PATH : ORDERED);
    if (followed == references.count) {
      PUSH(m, s->order, function);
      s->path.count--;
      continue;
    }
    idmap_set(s->followed, function.id, followed + 1);
    const Node *callee = def_of(m, references.at[followed].target);
    uint32_t state = idmap_get(s->state, callee->result.id);
    if (callee->kind != NODE_FUNCTION || function_is_imported(m, callee) || state == ORDERED)
      continue;
    PUSH(m, s->path, references.at[followed]);
    if (state != ON_PATH) continue;
    s->on_cycle(s->graph, (References){s->path.at, s->path.count}, s->context);
    s->path.count--;
  }
}

ValueVec functions_callees_first(const ReferenceGraph *graph, CycleVisitor *on_cycle,
                                 void *context) {
  Module *m = graph->m;
  CallSearch s = {graph, on_cycle, context, idmap_take(m), .followed = idmap_take(m)};
  FOR_FUNCTIONS (m, function) {
    if (!idmap_get(s.state, function->result.id)) search_from(&s, function->result);
  }
  VEC_FREE(s.path);
  idmap_return(s.followed);
  idmap_return(s.state);
  return s.order;
}
