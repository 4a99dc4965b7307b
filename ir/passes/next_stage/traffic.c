#include "ir/passes/next_stage/traffic.h"

#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/references.h"
#include "ir/analysis/type_questions.h"
#include "ir/core/constants.h"

enum { MAX_PLACED_MEMBERS = TRACKED_LOCATIONS * COMPONENTS, NO_LOCATION = INT32_MAX };

static LocationCount locations_of(const Traffic *t, Value type) {
  return type_locations(t->m, t->location_counts, type);
}

// The depth is small, since only types with an exact count of locations get here.
static Value innermost_element(const Module *m, Value type) {
  while (is_array_type(m, type)) type = without_array(m, type);
  return type;
}

// ---- Placing variables ----

// What the decorations of a variable or a member say.
typedef struct {
  uint32_t location, component, built_in;
  bool is_built_in, is_patch, is_per_view;
} Placing;

static void read_placing(Placing *placing, Words decoration) {
  uint32_t parameter = decoration.count > 1 ? decoration.at[1] : 0;
  switch (decoration.at[0]) {
  case SpvDecorationLocation:
    placing->location = MIN(parameter, (uint32_t)TRACKED_LOCATIONS);
    break;
  case SpvDecorationComponent: placing->component = parameter; break;
  case SpvDecorationPatch: placing->is_patch = true; break;
  case SpvDecorationPerViewNV: placing->is_per_view = true; break;
  case SpvDecorationBuiltIn:
    placing->built_in = parameter;
    placing->is_built_in = true;
    break;
  default: break;
  }
}

// Those of each member of a struct, and last those of the value itself. In temporary memory.
static Placing *read_placings(Module *m, Value value, uint32_t members) {
  Placing *placings = TEMP(m, Placing, members + 1);
  for (uint32_t i = 0; i <= members; i++) placings[i].location = NO_LOCATION;
  FOR_ATTRS (m, attr, value_at(m, value)->attrs) {
    int64_t member;
    Words words;
    if (split_decoration(attr, &member, &words) && member < members)
      read_placing(&placings[member == NO_MEMBER ? members : member], words);
  }
  return placings;
}

static StageSpan place(const Traffic *t, StageSpan span, Placing placing) {
  span.is_patch |= placing.is_patch;
  span.kind = SPAN_UNPLACED;
  if (placing.is_built_in) {
    span.kind = SPAN_BUILT_IN;
    span.number = placing.built_in;
  } else if (placing.location != NO_LOCATION && !placing.is_per_view &&
             locations_of(t, span.type).is_exact &&
             !any_member_has(t->m, innermost_element(t->m, span.type), SpvDecorationLocation)) {
    span.kind = SPAN_LOCATED;
    span.number = placing.location;
    span.component = placing.component;
  }
  return span;
}

// A member without a Location follows the one before it.
static StageSpan place_block(Traffic *t, StageSpan block, uint32_t location) {
  Values types = node_args(def_of(t->m, block.type));
  Placing *placings = read_placings(t->m, block.type, types.count);
  block.kind = SPAN_BLOCK;
  block.number = t->spans.count;
  for (uint32_t i = 0; i < types.count; i++) {
    if (placings[i].location == NO_LOCATION) placings[i].location = location;
    StageSpan member = {block.variable, types.at[i], .is_patch = block.is_patch};
    member = place(t, member, placings[i]);
    PUSH(t->m, t->spans, member);
    location = member.kind == SPAN_LOCATED ? member.number + locations_of(t, member.type).count
                                           : NO_LOCATION;
  }
  temp_free(placings);
  return block;
}

static StageSpan place_variable(Traffic *t, const Node *variable) {
  Module *m = t->m;
  StageSpan span = {variable->result, variable_type(m, variable), .kind = SPAN_UNPLACED};
  if (variable->opcode != SpvOpVariable) return span;
  Placing *placings = read_placings(m, variable->result, 0), placing = *placings;
  temp_free(placings);
  span.is_patch =
      placing.is_patch || any_member_has(m, without_array(m, span.type), SpvDecorationPatch);
  span.is_arrayed = is_array_type(m, span.type) &&
                    variable_is_arrayed(m, variable->result, t->stage, span.is_patch);
  if (span.is_arrayed) span.type = without_array(m, span.type);
  const Node *type = def_of(m, span.type);
  bool is_block = type->opcode == SpvOpTypeStruct && type->arg_count <= MAX_PLACED_MEMBERS &&
                  !placing.is_built_in && !placing.is_per_view;
  return is_block ? place_block(t, span, placing.location) : place(t, span, placing);
}

// ---- Parts ----

static StageSpan vague(StageSpan span) {
  span.is_vague = true;
  return span;
}

static StageSpan located_member(const Traffic *t, StageSpan span, uint32_t index) {
  const Module *m = t->m;
  const Node *type = def_of(m, span.type);
  span.type = type_member(m, span.type, index);
  if (type->opcode == SpvOpTypeVector) {
    uint32_t component = span.component + index * (type_width(m, span.type) == 64 ? 2 : 1);
    span.number += component / COMPONENTS;
    span.component = component % COMPONENTS;
  } else if (type->opcode == SpvOpTypeStruct) {
    for (uint32_t i = 0; i < index; i++) span.number += locations_of(t, type->args[i]).count;
  } else {
    span.number += index * locations_of(t, span.type).count;
  }
  return span;
}

StageSpan span_member(const Traffic *t, StageSpan span, uint32_t index) {
  if (span.is_arrayed) {
    span.is_arrayed = false;
    return span;
  }
  if (span.is_vague || index >= MIN(type_member_count(t->m, span.type), MAX_PLACED_MEMBERS))
    return vague(span);
  if (span.kind == SPAN_BLOCK) return t->spans.at[span.number + index];
  return span.kind == SPAN_LOCATED ? located_member(t, span, index) : vague(span);
}

// ---- Sets of slots ----

static void add_locations(const Traffic *t, StageSpan span, SlotSet *set) {
  Value element = innermost_element(t->m, span.type);
  uint32_t count = MIN(locations_of(t, span.type).count, (uint32_t)TRACKED_LOCATIONS);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t location = MIN(span.number + i, (uint32_t)TRACKED_LOCATIONS - 1);
    uint32_t components = components_taken(t->m, element, span.component, i);
    set->components[span.is_patch][location] |=
        (uint8_t)(location == TRACKED_LOCATIONS - 1 ? ALL_COMPONENTS : components);
  }
}

static void add_span(const Traffic *t, StageSpan span, SlotSet *set) {
  switch (span.kind) {
  case SPAN_UNPLACED: set->has_all = true; break;
  case SPAN_LOCATED: add_locations(t, span, set); break;
  case SPAN_BUILT_IN: set->built_ins |= 1U << MIN(span.number, SpvBuiltInCullDistance + 1U); break;
  case SPAN_BLOCK:
    for (uint32_t i = 0; i < def_of(t->m, span.type)->arg_count; i++)
      add_span(t, t->spans.at[span.number + i], set);
    break;
  }
}

bool span_meets(const Traffic *t, StageSpan span, const SlotSet *set) {
  SlotSet own = {0};
  add_span(t, span, &own);
  uint32_t shared = own.built_ins & (set->built_ins | 1U << (SpvBuiltInCullDistance + 1));
  for (int patch = 0; patch < 2; patch++) {
    for (int i = 0; i < TRACKED_LOCATIONS; i++)
      shared |= own.components[patch][i] & set->components[patch][i];
  }
  return shared || own.has_all || set->has_all;
}

void slots_unite(SlotSet *set, const SlotSet *other) {
  for (int patch = 0; patch < 2; patch++) {
    for (int i = 0; i < TRACKED_LOCATIONS; i++)
      set->components[patch][i] |= other->components[patch][i];
  }
  set->built_ins |= other->built_ins;
  set->has_all |= other->has_all;
}

// ---- Following the uses ----

static void track(Traffic *t, Value value, StageSpan span) {
  PUSH(t->m, t->spans, span);
  idmap_set(t->span_index, value.id, t->spans.count);
}

static void note_read(Traffic *t, StageSpan span) {
  add_span(t, span, &t->read);
  idmap_set(t->is_read, span.variable.id, true);
}

static void note_escape(Traffic *t, StageSpan span) {
  note_read(t, span);
  idmap_set(t->is_escaped, span.variable.id, true);
}

static StageSpan follow_chain(const Traffic *t, const Node *chain, StageSpan span) {
  FOR_EACH (const Value, index, values_from(node_args(chain), 1)) {
    uint64_t number = 0;
    if (!const_get_int(t->m, *index, &number)) number = UINT32_MAX;
    span = span_member(t, span, (uint32_t)MIN(number, UINT32_MAX));
  }
  return span;
}

static bool is_written(const Node *user, uint32_t arg) {
  return arg == 0 && (user->opcode == SpvOpStore || user->opcode == SpvOpCopyMemory);
}

static void use_pointer(Traffic *t, const Node *user, uint32_t arg, StageSpan span) {
  if (arg == 0 && is_access_chain(user))
    track(t, user->result, follow_chain(t, user, span));
  else if (user->opcode == SpvOpLoad && access_is_plain(t->m, user))
    track(t, user->result, span);
  else if (user->opcode == SpvOpCopyMemory && arg == 1)
    note_read(t, span);
  else if (!is_written(user, arg))
    note_escape(t, span);
}

// A load reads only those parts that are then used.
static void use_value(Traffic *t, const Node *user, uint32_t arg, StageSpan span) {
  if (user->opcode == SpvOpCompositeExtract) {
    FOR_EACH (const uint32_t, index, node_literals(user)) span = span_member(t, span, *index);
    track(t, user->result, span);
  } else if (user->opcode == SpvOpVectorShuffle &&
             type_member_count(t->m, type_of(t->m, user->args[0]))) {
    uint32_t first = arg ? type_member_count(t->m, type_of(t->m, user->args[0])) : 0;
    uint32_t count = lane_count(t->m, type_of(t->m, user->args[arg]));
    FOR_EACH (const uint32_t, lane, node_literals(user)) {
      if (!count || *lane - first < count) note_read(t, span_member(t, span, *lane - first));
    }
  } else {
    note_read(t, span);
  }
}

static void follow_uses(Traffic *t, Node *function) {
  Module *m = t->m;
  FOR_TREE (m, node, first_region(m, function)) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      Value arg = node->args[i];
      if (!idmap_get(t->span_index, arg.id)) continue;
      StageSpan span = span_of(t, arg);
      if (spv_is_variable(opcode_of(m, arg)) || is_access_chain(def_of(m, arg))) {
        PUSH(m, t->accesses, (StageAccess){node, function, span.variable, is_written(node, i)});
        use_pointer(t, node, i, span);
      } else {
        use_value(t, node, i, span);
      }
    }
  }
}

static void add_variable(Traffic *t, const Node *variable) {
  StageSpan span = place_variable(t, variable);
  PUSH(t->m, t->variables, variable->result);
  track(t, variable->result, span);
  add_span(t, span, &t->declared);
  if (value_decoration(t->m, variable->result, SpvDecorationPassthroughNV, NULL) ||
      any_member_has(t->m, span.type, SpvDecorationPassthroughNV) ||
      has_trait(t->m, variable->result, TRAIT_UNKNOWN | TRAIT_VOLATILE))
    note_escape(t, span);
}

IdMap *reached_by_stages(Module *m, uint32_t stages) {
  IdMap *reached = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpEntryPoint) continue;
    uint32_t stage = stage_of_model(node_literal(node, 0));
    if (!(stages & (stage ? stage : STAGE_ALL + 1))) continue;
    FOR_EACH (const Value, arg, node_args(node)) idmap_set(reached, arg->id, arg->id);
  }
  references_follow(module_references(m), reached);
  return reached;
}

Traffic traffic_survey(Module *m, uint32_t stage, uint32_t storage_class) {
  Traffic t = {m,
               stage,
               .is_read = idmap_take(m),
               .is_escaped = idmap_take(m),
               .span_index = idmap_take(m),
               .location_counts = idmap_take(m)};
  IdMap *reached = reached_by_stages(m, stage);
  FOR_NODES (m, node, m->globals) {
    if (!spv_is_variable(node->opcode) || !idmap_get(reached, node->result.id)) continue;
    if (node_literal(node, 0) == storage_class) add_variable(&t, node);
    Value initializer = variable_initializer(node);
    if (t.spans.count && idmap_get(t.span_index, initializer.id))
      note_escape(&t, span_of(&t, initializer));
  }
  FOR_FUNCTIONS (m, function) {
    if (t.spans.count && idmap_get(reached, function->result.id)) follow_uses(&t, function);
  }
  idmap_return(reached);
  return t;
}

void traffic_free(Traffic *t) {
  IdMap *maps[] = {t->location_counts, t->span_index, t->is_escaped, t->is_read};
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(maps[i]);
  VEC_FREE(t->variables);
  VEC_FREE(t->accesses);
  VEC_FREE(t->spans);
}
