#include "ir/passes/number_values/inputs.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/passes/fold/fold.h"

void inputs_begin(Inputs *inputs, Module *m) {
  *inputs = (Inputs){.m = m, .position = idmap_take(m)};
  edges_begin(&inputs->edges, m);
}

void inputs_end(Inputs *inputs) {
  edges_end(&inputs->edges);
  hash_free(&inputs->index);
  idmap_return(inputs->position);
}

static Value incoming(const Module *m, const Edge *edge, uint32_t index) {
  return value_resolve(m, edge_arg(edge, index));
}

// The one value that an input gets beside itself and undef, or NO_VALUE.
static Value only_value(const Inputs *inputs, const Region *region, uint32_t index) {
  Value only = NO_VALUE, undefined = NO_VALUE;
  FOR_EDGES (&inputs->edges, edge, region) {
    Value given = incoming(inputs->m, edge, index);
    if (SAME(given, region->inputs[index]) || SAME(given, only)) continue;
    if (value_is_undef(inputs->m, given))
      undefined = given;
    else if (only.id)
      return NO_VALUE;
    else
      only = given;
  }
  if (only.id && undefined.id && !value_can_stand_for_undef(inputs->m, only)) return NO_VALUE;
  return only.id ? only : undefined;
}

typedef struct {
  const Inputs *inputs;
  const Region *region;
  uint32_t index;
} InputKey;

// An input that gets itself stays what it was, like any other that does so on the same edge.
static Value incoming_or_none(const Module *m, const Edge *edge, const Region *to, uint32_t index) {
  Value given = incoming(m, edge, index);
  return SAME(given, to->inputs[index]) ? NO_VALUE : given;
}

static bool matches_input(const void *context, uint32_t id) {
  const InputKey *key = context;
  const Module *m = key->inputs->m;
  const ValueData *input = value_at(m, key->region->inputs[key->index]);
  const ValueData *other = value_at(m, (Value){id});
  if (!SAME(other->region, input->region) || !SAME(other->type, input->type) ||
      !SAME(other->attrs, input->attrs))
    return false;
  uint32_t other_index = idmap_get(key->inputs->position, id);
  FOR_EDGES (&key->inputs->edges, edge, key->region) {
    if (!SAME(incoming_or_none(m, edge, key->region, key->index),
              incoming_or_none(m, edge, key->region, other_index)))
      return false;
  }
  return true;
}

// An earlier input of the region that gets the same values, or NO_VALUE.
static Value twin_input(Inputs *inputs, const Region *region, uint32_t index) {
  uint64_t hash = region->self.id;
  FOR_EDGES (&inputs->edges, edge, region) {
    Value given = incoming_or_none(inputs->m, edge, region, index);
    hash = hash_bytes(&given, sizeof given, hash);
  }
  uint32_t *twin =
      hash_find(inputs->m, &inputs->index, hash, matches_input, &(InputKey){inputs, region, index});
  if (*twin) return (Value){*twin};
  *twin = region->inputs[index].id;
  idmap_set(inputs->position, *twin, index);
  return NO_VALUE;
}

bool number_inputs(Inputs *inputs, const Dominance *dominance, const Region *region) {
  bool changed = false;
  Module *m = inputs->m;
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value input = region->inputs[i], same = only_value(inputs, region, i);
    bool is_visible;
    if (region->kind == REGION_BODY)
      is_visible = value_is_global(m, same) ||
                   SAME(same, value_resolve(m, region_owner(m, region)->args[i]));
    else
      is_visible = same.id && dominance_sees(dominance, same);
    if (!is_visible) same = region->input_count > 1 ? twin_input(inputs, region, i) : NO_VALUE;
    if (!same.id || !value_can_stand_for(m, same, input)) continue;
    input_replace(m, region, i, same);
    changed = true;
  }
  return changed;
}
