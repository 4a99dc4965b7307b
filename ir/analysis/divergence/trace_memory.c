// Follows divergence through the variables that each invocation has for itself.
//
// Building SSA form for them would take a phi for each variable at each join. Instead, a load is
// taken to see these stores:
// - the last store that dominates it;
// - every store between that one and the load, in the order of the text;
// - the stores further on in any loop that has begun since, which reach it through the back edge.
//
// A global variable is simpler still: each load sees every store.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/divergence/tracer.h"
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"

// ---- Pointers ----

static Pointees set_pointees(Tracing *t, Value pointer, Pointees pointees) {
  PUSH(t->m, t->pointees, pointees);
  idmap_set(t->pointees_of, pointer.id, t->pointees.count - 1);
  return pointees;
}

Pointees pointees_begin(Tracing *t, Value root) {
  Module *m = t->m;
  Value type = type_pointee(m, type_of(m, root));
  // Through an untyped pointer, a store may be of any size.
  Pointees pointees = {t->variables.count, type_part_count(m, type), .is_exact = type.id != 0};
  for (uint32_t i = 0; i < pointees.count; i++) {
    Vertex always = vertex_create(t->spread);
    PUSH(m, t->variables, (TracedVariable){always, .is_global = value_is_global(m, root)});
  }
  return set_pointees(t, root, pointees);
}

static bool is_own_global(const Module *m, Value value) {
  const Node *def = def_of(m, value);
  if (!spv_is_variable(def->opcode) || !node_is_global(def)) return false;
  Space space = spv_storage_class(node_literal(def, 0))->space;
  return space == SPACE_PRIVATE || space == SPACE_OUTPUT;
}

Pointees pointees_behind(Tracing *t, Value pointer) {
  if (!idmap_get(t->pointees_of, pointer.id) && is_own_global(t->m, pointer)) {
    pointees_begin(t, pointer);
    if (value_decoration(t->m, pointer, SpvDecorationLinkageAttributes, NULL))
      pointees_escape(t, pointer, def_of(t->m, pointer));
  }
  return t->pointees.at[idmap_get(t->pointees_of, pointer.id)];
}

void pointees_derive(Tracing *t, const Node *op, Value base) {
  Pointees pointees = pointees_behind(t, base);
  uint64_t index = 0;
  if (!pointees.count) return;
  if (pointees.is_exact && pointees.count > 1 && is_access_chain(op) &&
      const_get_int(t->m, node_arg(op, 1), &index) && index < pointees.count)
    pointees = (Pointees){pointees.first + (uint32_t)index, 1, .is_exact = op->arg_count == 2};
  else
    pointees.is_exact &= op->opcode == SpvOpCopyObject;
  set_pointees(t, op->result, pointees);
}

void pointees_escape(Tracing *t, Value pointer, const Node *user) {
  Pointees pointees = pointees_behind(t, pointer);
  for (uint32_t i = 0; i < pointees.count; i++) {
    TracedVariable *variable = &t->variables.at[pointees.first + i];
    variable->escapes = true;
    vertex_raise(t->spread, variable->always, UNIFORMITY_UNKNOWN, user);
  }
}

// ---- One variable ----

static bool dominates_here(const Tracing *t, const TracedStore *store) {
  return store->stretch && dominance_on_path(&t->dominance, store->stretch);
}

// Joins the last stores into one: all from a time on, and before that those which some who get here
// may have missed. Returns that one's value. `before` gets the store before it, or 0.
static Vertex join_last_stores(Tracing *t, TracedVariable *variable, uint32_t time,
                               bool takes_missed, uint32_t *before) {
  uint32_t last = variable->last_store;
  TracedStore joined = {.time = t->stores.at[last].time, .earlier = last};
  while (joined.earlier) {
    TracedStore store = t->stores.at[joined.earlier];
    if (store.time < time && (!takes_missed || dominates_here(t, &store))) break;
    Vertex value = vertex_join(t->spread, store.value, parted_since(t, &store.frame, ENDED_ALL));
    joined.value = vertex_join(t->spread, joined.value, value);
    joined.frame = MAX(joined.frame, store.frame);
    joined.earlier = store.earlier;
  }
  if (joined.earlier != last) t->stores.at[last] = joined;
  if (before) *before = joined.earlier;
  return joined.value;
}

// What comes around the outermost loop that has begun since a time.
static Vertex carried_since(Tracing *t, uint32_t variable, uint32_t time) {
  uint32_t low = 0;
  for (uint32_t high = t->loops.count; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (t->loops.at[middle].frame < time)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == t->loops.count) return 0;
  OpenLoop *loop = &t->loops.at[low];
  uint32_t *vertex = pairmap_at(t->m, &t->carried, loop->frame, variable);
  if (!*vertex) {
    *vertex = vertex_create(t->spread);
    PUSH(t->m, loop->carried, (CarriedContent){variable, *vertex});
  }
  return *vertex;
}

static Vertex variable_read(Tracing *t, uint32_t variable) {
  TracedVariable *data = &t->variables.at[variable];
  if (data->is_global) return data->always;
  uint32_t dominating = 0;
  Vertex content = join_last_stores(t, data, UINT32_MAX, true, &dominating);
  TracedStore store = dominating ? t->stores.at[dominating] : (TracedStore){.value = data->initial};
  const Vertex parts[] = {store.value, store.value ? parted_since(t, &store.frame, ENDED_LOOPS) : 0,
                          carried_since(t, variable, store.time), data->always};
  for (size_t i = 0; i < LENGTH(parts); i++) content = vertex_join(t->spread, content, parts[i]);
  return content;
}

static void variable_write(Tracing *t, uint32_t variable, Vertex value, bool is_whole) {
  TracedVariable *data = &t->variables.at[variable];
  if (data->is_global) {
    const Vertex parts[] = {value, t->control, current_function(t)->entry};
    for (size_t i = 0; i < LENGTH(parts); i++)
      vertex_connect(t->spread, parts[i], data->always, ARC_TO_GLOBAL, NULL);
    return;
  }
  uint32_t stretch = is_whole ? t->dominance.current : 0;
  PUSH(t->m, t->stores, (TracedStore){value, t->frame, t->frames.count, stretch, data->last_store});
  data->last_store = t->stores.count - 1;
}

Vertex variable_stored(Tracing *t, uint32_t variable) {
  return join_last_stores(t, &t->variables.at[variable], 0, false, NULL);
}

void variables_repeat(Tracing *t) {
  OpenLoop *loop = &LAST(t->loops);
  FOR_EACH (const CarriedContent, carried, loop->carried) {
    TracedVariable *variable = &t->variables.at[carried->variable];
    Vertex stored = join_last_stores(t, variable, loop->frame + 1, false, NULL);
    vertex_connect(t->spread, stored, carried->vertex, ARC_LOCAL, NULL);
  }
  VEC_FREE(loop->carried);
}

// ---- Reading and writing ----

// Shared memory may change from one iteration to the next, so it has a vertex even where it is
// uniform.
PartVertices memory_read(Tracing *t, const Node *op, Value pointer) {
  Module *m = t->m;
  Pointees pointees = pointees_behind(t, pointer);
  PartVertices content = {.count = pointees.count};
  for (uint32_t i = 0; i < pointees.count; i++)
    content.at[i] = variable_read(t, pointees.first + i);
  if (pointees.count) return parts_fit(t, content, pointees.is_exact ? pointees.count : 1);

  Value type = type_of(m, pointer);
  bool is_input = type_storage_class(m, type) == SpvStorageClassInput;
  content.count = is_input ? type_part_count(m, type_pointee(m, type)) : 1;
  for (uint32_t i = 0; i < content.count; i++) {
    UniformityLevel level = memory_level(t, pointer, content.count > 1 ? i : ALL_MEMBERS);
    content.at[i] = vertex_source(t->spread, level, op);
  }
  return content;
}

void memory_write(Tracing *t, Value pointer, PartVertices value, bool replaces) {
  Pointees pointees = pointees_behind(t, pointer);
  if (pointees.count) value = parts_fit(t, value, pointees.is_exact ? pointees.count : 1);
  for (uint32_t i = 0; i < pointees.count; i++)
    variable_write(t, pointees.first + i, part_at(&value, i), replaces && pointees.is_exact);
}
