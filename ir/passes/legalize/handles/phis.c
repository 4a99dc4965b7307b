// Turns phis of pointers and handles into selects.
//
// Phis that feed each other form a web, and whatever else feeds them is a source: an expression
// over variables, with plain values such as indices as its leaves. In place of a phi, control flow
// then carries a flag for each source of its web, and the leaves of each. Behind the join, the
// sources are built again from those, and selected by the flags:
//
//   p = phi(&a[i], &b)   ->   is_a = phi(true, false);  j = phi(i, 0);  p = Select is_a, &a[j], &b
//
// Flags and leaves travel in new variables, which promotion makes into phis.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/edges.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/passes/legalize/handles/descriptors.h"
#include "ir/passes/promote/promote.h"
#include "ir/transform/reshape.h"

enum { MAX_SOURCE_OPS = 2048, MAX_SOURCE_DEPTH = 32, MAX_SOURCES = 256, MAX_SELECT_DEPTH = 10 };

typedef struct {
  Value value;
  uint32_t parent; // in the union-find of webs
  uint32_t first_slot;

  // Of the web, at its root.
  bool must_wait; // some source cannot be built again, at least until another web has gone
  ValueVec sources;
  ValueVec leaves; // of all sources in turn, each source's behind a flag
} RestrictedPhi;

// A value that a phi gets from a jump, or from the loop or switch that it belongs to.
typedef struct {
  uint32_t phi;
  Value value;
  Node *node;
  uint32_t first_leaf, end_leaf; // of a source: its flag and leaves among those of the web
} Feed;

typedef struct {
  Legalizer *l;
  Module *m;
  Node *function;
  VEC(RestrictedPhi) phis;
  VEC(Feed) feeds;
  IdMap *phi_of;      // value -> index + 1
  PairMap flag_of;    // (web, shape of a source) -> its flag + 1
  ValueVec variables; // for each phi, one for each leaf of its web
  ValueVec loaded;    // likewise: what they hold behind the join
} Webs;

// ---- Finding webs ----

static uint32_t phi_index(Webs *w, Value value) {
  if (!idmap_get(w->phi_of, value.id)) {
    PUSH(w->m, w->phis, (RestrictedPhi){.value = value, .parent = w->phis.count});
    idmap_set(w->phi_of, value.id, w->phis.count);
  }
  return idmap_get(w->phi_of, value.id) - 1;
}

static RestrictedPhi *web_of(const Webs *w, uint32_t index) {
  RestrictedPhi *phis = w->phis.at;
  while (phis[index].parent != index) index = phis[index].parent = phis[phis[index].parent].parent;
  return &phis[index];
}

static void add_feeds(Webs *w, const Edge *edge) {
  const Region *region = region_at(w->m, edge->to);
  for (uint32_t i = 0; i < region->input_count; i++) {
    if (!value_is_restricted(w->l, region->inputs[i])) continue;
    uint32_t phi = phi_index(w, region->inputs[i]);
    PUSH(w->m, w->feeds, (Feed){phi, edge_arg(edge, i), edge->node, 0, 0});
  }
}

static void select_to_phi(Webs *w, Node *select) {
  const Node *branch =
      op_become_if(w->m, select, select->args[0], select->args[1], select->args[2]);
  FOR_REGIONS (w->m, arm, branch)
    add_feeds(w, &(Edge){.node = region_terminator(w->m, arm), .to = branch->merge});
}

// A long chain of selects has far more paths than sources, so it is treated as phis too.
static void find_phis(Webs *w) {
  Module *m = w->m;
  IdMap *depth_of = idmap_take(m);
  NodeVec deep = {0};
  const Region *body = first_region(m, w->function);
  const Edges *edges = function_edges(m, w->function);
  FOR_EACH (const Edge, edge, edges->all) add_feeds(w, edge);
  FOR_TREE (m, node, body) {
    if (!op_selects_restricted(w->l, node)) continue;
    uint32_t depth =
        1 + MAX(idmap_get(depth_of, node->args[1].id), idmap_get(depth_of, node->args[2].id));
    idmap_set(depth_of, node->result.id, depth);
    if (depth > MAX_SELECT_DEPTH) PUSH(m, deep, node);
  }
  FOR_EACH (Node *, select, deep) select_to_phi(w, *select);
  VEC_FREE(deep);
  idmap_return(depth_of);
}

// A select or copy may lie on a cycle of phis, so it joins their web.
static void join_webs(Webs *w) {
  Module *m = w->m;
  for (uint32_t i = 0; i < w->feeds.count; i++) {
    Value value = w->feeds.at[i].value;
    Value original = value;
    for (int step = 0; step < MAX_SOURCE_DEPTH && opcode_of(m, original) == SpvOpCopyObject; step++)
      original = def_of(m, original)->args[0];
    Node *def = def_of(m, original);
    if (op_selects_restricted(w->l, def)) select_to_phi(w, def);
    if (!idmap_get(w->phi_of, original.id)) continue;
    w->feeds.at[i].value = original;
    web_of(w, phi_index(w, original))->parent = web_of(w, w->feeds.at[i].phi)->parent;
  }
}

// ---- Sources ----

static bool is_seen_everywhere(const Webs *w, Value value) {
  return value_is_global(w->m, value) || spv_is_variable(opcode_of(w->m, value)) ||
         SAME(value_at(w->m, value)->region, w->function->regions);
}

typedef struct {
  WordVec shape; // equal for sources that compute the same
  ValueVec leaves;
  uint32_t ops;
} Survey;

// Returns whether the value can be built again.
static bool survey_source(Webs *w, Survey *survey, Value value, uint32_t depth) {
  Module *m = w->m;
  if (is_seen_everywhere(w, value) || !value_is_restricted(w->l, value)) {
    if (!is_seen_everywhere(w, value)) PUSH(m, survey->leaves, value);
    PUSH(m, survey->shape, value.id);
    return is_seen_everywhere(w, value) || type_allows_phi(m, type_of(m, value));
  }
  const Node *op = def_of(m, value);
  if (!op_can_run_again(m, op) || depth == MAX_SOURCE_DEPTH || ++survey->ops > MAX_SOURCE_OPS)
    return false;
  const uint32_t head[] = {0,
                           op->opcode,
                           type_of(m, value).id,
                           value_at(m, value)->attrs.id,
                           op->arg_count,
                           op->literal_count};
  APPEND(m, survey->shape, head, LENGTH(head));
  APPEND(m, survey->shape, node_literals(op).at, op->literal_count);
  FOR_EACH (const Value, arg, node_args(op)) {
    if (!survey_source(w, survey, *arg, depth + 1)) return false;
  }
  return true;
}

static bool is_source(const Webs *w, Value value) {
  return !idmap_get(w->phi_of, value.id) && !value_is_unusable(w->m, value);
}

static void add_source(Webs *w, Feed *feed) {
  Module *m = w->m;
  RestrictedPhi *web = web_of(w, feed->phi);
  Survey survey = {0};
  web->must_wait = web->must_wait || !survey_source(w, &survey, feed->value, 0);
  if (!web->must_wait) {
    uint32_t *flag = pairmap_at(m, &w->flag_of, web->value.id, attrs_intern(m, &survey.shape).id);
    if (!*flag) {
      PUSH(m, web->sources, feed->value);
      PUSH(m, web->leaves, const_bool(m, true));
      *flag = web->leaves.count;
      APPEND(m, web->leaves, survey.leaves.at, survey.leaves.count);
      web->must_wait = web->sources.count > MAX_SOURCES;
    }
    feed->first_leaf = *flag - 1;
    feed->end_leaf = *flag + survey.leaves.count;
  }
  VEC_FREE(survey.shape);
  VEC_FREE(survey.leaves);
}

// Takes the leaves from `loaded`, at `*next` and on, in the order of survey_source().
static Value rebuild(Webs *w, Builder *b, Value value, uint32_t *next) {
  if (is_seen_everywhere(w, value)) return value;
  if (!value_is_restricted(w->l, value)) return w->loaded.at[(*next)++];
  const Node *op = def_of(w->m, value);
  Node *copy = build_copy(b, op);
  for (uint32_t i = 0; i < copy->arg_count; i++)
    node_set_arg(w->m, copy, i, rebuild(w, b, op->args[i], next));
  nodes_move(w->m, copy, node_at(w->m, copy->next), b->region, b->before);
  return copy->result;
}

// ---- Rewriting ----

static Builder builder_at_join(Module *m, Value input) {
  return builder_at_inputs(m, region_at(m, value_at(m, input)->region));
}

static void replace_phi(Webs *w, RestrictedPhi *phi, const RestrictedPhi *web) {
  Module *m = w->m;
  Builder b = builder_at_join(m, phi->value);
  check_growth(w->l, b.before);
  phi->first_slot = w->variables.count;
  FOR_EACH (const Value, leaf, web->leaves) {
    Value variable = build_variable(m, w->function, type_of(m, *leaf));
    value_set_attrs(m, variable, attrs_for_phi(m, value_at(m, *leaf)->attrs));
    PUSH(m, w->variables, variable);
    PUSH(m, w->loaded, build_load(&b, variable));
  }
  Value type = type_of(m, phi->value), chosen = const_undef(m, type);
  uint32_t next = phi->first_slot;
  for (uint32_t i = 0; next < w->loaded.count; i++) {
    Value flag = w->loaded.at[next++];
    Value source = rebuild(w, &b, web->sources.at[i], &next);
    chosen = i ? build_op(&b, SpvOpSelect, type, VALUES(flag, source, chosen), NO_WORDS) : source;
  }
  value_replace(m, phi->value, chosen);
}

static Value zero_of(Module *m, Value type) {
  if (opcode_of(m, type) == SpvOpTypeBool) return const_bool(m, false);
  return opcode_of(m, type) == SpvOpTypeInt && type_width(m, type) <= 64 ? const_scalar(m, type, 0)
                                                                         : const_null(m, type);
}

// The sources that are not chosen are built too, so their leaves are zero rather than undefined.
static void store_feed(Webs *w, const Feed *feed, const RestrictedPhi *web) {
  Module *m = w->m;
  check_growth(w->l, feed->node);
  Builder b = builder_before(m, feed->node);
  uint32_t from = idmap_get(w->phi_of, feed->value.id);
  for (uint32_t i = 0; i < web->leaves.count; i++) {
    bool is_own = feed->first_leaf <= i && i < feed->end_leaf;
    Value value = from     ? w->loaded.at[w->phis.at[from - 1].first_slot + i]
                  : is_own ? web->leaves.at[i]
                           : zero_of(m, type_of(m, web->leaves.at[i]));
    build_store(&b, w->variables.at[w->phis.at[feed->phi].first_slot + i], value);
  }
}

// The members of an aggregate may change one by one, on a cycle of phis. So each phi goes back
// into a variable, which the next round splits.
static bool demote_aggregates(Webs *w) {
  Module *m = w->m;
  IdMap *variable_of = idmap_take(m);
  FOR_EACH (const Feed, feed, w->feeds) {
    Value phi = w->phis.at[feed->phi].value;
    if (!type_is_taken_apart(w->l, type_of(m, phi))) continue;
    web_of(w, feed->phi)->must_wait = true;
    if (!idmap_get(variable_of, phi.id)) {
      Value variable = build_variable(m, w->function, type_of(m, phi));
      Builder join = builder_at_join(m, phi);
      idmap_set(variable_of, phi.id, variable.id);
      value_replace(m, phi, build_load(&join, variable));
    }
    Builder b = builder_before(m, feed->node);
    build_store(&b, (Value){idmap_get(variable_of, phi.id)}, feed->value);
  }
  bool changed = variable_of->keys.count;
  idmap_return(variable_of);
  return changed;
}

static bool rewrite_webs(Webs *w) {
  bool changed = demote_aggregates(w);
  for (uint32_t i = 0; i < w->phis.count; i++) {
    if (web_of(w, i)->must_wait) continue;
    replace_phi(w, &w->phis.at[i], web_of(w, i));
    changed = true;
  }
  FOR_EACH (Feed, feed, w->feeds) {
    if (!web_of(w, feed->phi)->must_wait) store_feed(w, feed, web_of(w, feed->phi));
  }
  function_resolve(w->m, w->function);
  promote_variables(w->m, w->function, VALUES_OF(w->variables), false);
  function_resolve(w->m, w->function);
  return changed;
}

bool function_select_for_phis(Legalizer *l, Node *function) {
  Module *m = l->m;
  Webs w = {l, m, function, .phi_of = idmap_take(m)};
  function_hoist_variables(m, function);
  find_phis(&w);
  join_webs(&w);
  FOR_EACH (Feed, feed, w.feeds) {
    if (is_source(&w, feed->value)) add_source(&w, feed);
  }
  bool changed = w.phis.count && rewrite_webs(&w);
  FOR_EACH (RestrictedPhi, phi, w.phis) {
    VEC_FREE(phi->sources);
    VEC_FREE(phi->leaves);
  }
  VEC_FREE(w.phis);
  VEC_FREE(w.feeds);
  VEC_FREE(w.variables);
  VEC_FREE(w.loaded);
  pairmap_free(&w.flag_of);
  idmap_return(w.phi_of);
  return changed;
}
