// Decides which values are spelled out inline where they are used, and names the others.
//
// An interned type or constant is inline, with two exceptions: where the text would then grow
// faster than the module, and where the parser would then intern it before its operands are
// declared.
#include "ir/core/constants.h"
#include "print/text/printer.h"

enum { MAX_INLINE_WEIGHT = 16, MAX_INLINE_STRING_WORDS = 64, MAX_NAME_WORDS = 64 };

Str shown_name(const Module *m, Value value) {
  Str name = value_at(m, value)->name;
  return name.id && str_words(m, name).count <= MAX_NAME_WORDS ? name : (Str){0};
}

static bool is_annotated(const Module *m, Value value) {
  return value_at(m, value)->name.id || value_at(m, value)->attrs.id;
}

bool is_anonymous(const Module *m, const Node *global) {
  return (global->flags & NODE_INTERNED) && !is_annotated(m, global->result) && !global->place.id;
}

// ---- Uses ----

SetPrefix op_prefix(const Printer *p, Inst inst) {
  if (inst.opcode != SpvOpExtInst) return PREFIX_NONE;
  const Node *set = def_of(p->m, inst.args.at[0]);
  SetPrefix prefix = set_prefix(set);
  bool is_known = prefix != PREFIX_NONE && SAME(p->prefixed_sets[prefix], set->result) &&
                  spv_find_number(&spv_sets[set->ext_set].instructions, inst.literals.at[0]);
  return is_known ? prefix : PREFIX_NONE;
}

static void use_values(Printer *p, Values values, uint8_t how) {
  for (uint32_t i = 0; i < values.count; i++) p->values[values.at[i].id].flags |= how;
}

static void use_attrs(Printer *p, IdMap *seen, Attrs attrs, uint8_t how) {
  if (!attrs.id || idmap_get(seen, attrs.id)) return;
  idmap_set(seen, attrs.id, true);
  FOR_ATTRS (p->m, attr, attrs)
    use_values(p, values_from(attr.args, op_prefix(p, attr) != PREFIX_NONE), how | USED_EARLY);
}

static void use_by_definitions(Printer *p, IdMap *seen, Values values, uint8_t how) {
  for (uint32_t i = 0; i < values.count; i++) {
    const ValueData *data = value_at(p->m, values.at[i]);
    p->values[data->type.id].flags |= how;
    use_attrs(p, seen, data->attrs, how);
  }
}

static void use_by_node(Printer *p, IdMap *seen, const Node *node, uint8_t how) {
  Module *m = p->m;
  use_values(p, values_from(node_args(node), op_prefix(p, node_inst(node)) != PREFIX_NONE),
             node->kind == NODE_FUNCTION ? IS_LIVE : how);
  use_attrs(p, seen, node->place, how);
  use_by_definitions(p, seen, (Values){&node->result, node->result.id != 0}, how);
  FOR_REGIONS (m, region, node) use_by_definitions(p, seen, region_inputs(region), how);
  if (node_is_control(node)) use_by_definitions(p, seen, region_inputs(node_merge(m, node)), how);
}

// Interned values are visited last and backwards, so that liveness spreads in one sweep.
static void find_uses(Printer *p) {
  Module *m = p->m;
  IdMap *seen = idmap_take(m);
  const uint8_t live = USED | IS_LIVE;
  FOR_NODES (m, node, m->header) use_by_node(p, seen, node, live | USED_BY_HEADER | USED_EARLY);
  FOR_NODES (m, node, m->functions) {
    use_by_node(p, seen, node, live);
    FOR_REGIONS (m, body, node) {
      FOR_TREE (m, inner, body) use_by_node(p, seen, inner, live);
    }
  }
  FOR_NODES (m, node, m->globals) {
    if (!is_anonymous(m, node))
      use_by_node(p, seen, node, spv_is_ext_inst(node->opcode) ? live | USED_EARLY : live);
  }
  FOR_NODES_REVERSED (m, node, m->globals) {
    if (is_anonymous(m, node))
      use_by_node(p, seen, node, USED | (p->values[node->result.id].flags & IS_LIVE));
  }
  idmap_return(seen);
}

// ---- Inline values ----

bool has_inline_spelling(const Printer *p, const Node *global) {
  const Module *m = p->m;
  Value type = type_of(m, global->result);
  uint64_t bits = 0;
  switch (global->opcode) {
  case SpvOpTypeInt:
  case SpvOpTypeFloat: return number_type_of(m, global->result).kind;
  case SpvOpConstant: return number_of_constant(m, global, &bits);
  case SpvOpConstantTrue:
  case SpvOpConstantFalse: return opcode_of(m, type) == SpvOpTypeBool;
  case SpvOpConstantComposite:
    return !number_type_of(m, type).kind && opcode_of(m, type) != SpvOpTypeBool;
  case SpvOpTypeVector:
  case SpvOpTypeMatrix:
  case SpvOpConstantNull:
  case SpvOpUndef: return true;
  default: return type_keyword(global->opcode);
  }
}

static void plan_global(Printer *p, const Node *global) {
  ValuePlan *plan = &p->values[global->result.id];
  if (!is_anonymous(p->m, global) || !has_inline_spelling(p, global)) return;
  uint32_t weight = global->opcode != SpvOpConstant; // its type is a mere suffix
  for (uint32_t i = 0; i <= global->arg_count; i++) {
    Value part = i < global->arg_count ? global->args[i] : type_of(p->m, global->result);
    if (!part.id) continue;
    const ValuePlan *inner = &p->values[part.id];
    bool is_spelled = (inner->flags & IS_INLINE) && inner->weight;
    weight += is_spelled ? inner->weight : 1;
    plan->flags |= is_spelled ? inner->flags & NAMES_GLOBALS : NAMES_GLOBALS;
  }
  bool is_premature = (plan->flags & USED_EARLY) && (plan->flags & NAMES_GLOBALS);
  if ((plan->flags & USED) && (weight > MAX_INLINE_WEIGHT || is_premature)) return;
  plan->flags |= IS_INLINE;
  plan->weight = (uint8_t)MIN(weight, (uint32_t)MAX_INLINE_WEIGHT);
}

// Behind the header, a short text stands for the first OpString that has it.
static void plan_header(Printer *p) {
  Module *m = p->m;
  IdMap *seen = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    SetPrefix prefix = set_prefix(node);
    if (prefix != PREFIX_NONE && !p->prefixed_sets[prefix].id)
      p->prefixed_sets[prefix] = node->result;
    if (node->opcode != SpvOpString || node->literal_count > MAX_INLINE_STRING_WORDS) continue;
    const char *text = node_string(node);
    Str str = str_intern(m, text, strlen(text));
    if (!idmap_get(seen, str.id) && !is_annotated(m, node->result) && !strchr(text, '\n'))
      p->values[node->result.id].flags |= IS_INLINE;
    idmap_set(seen, str.id, true);
  }
  idmap_return(seen);
}

// ---- Names ----

bool shows_result(const Printer *p, const Node *op) {
  const Module *m = p->m;
  uint8_t flags = p->values[op->result.id].flags;
  if (!op->result.id || shown_name(m, op->result).id) return op->result.id;
  if (flags & IS_INLINE) return op->opcode == SpvOpString && (flags & USED_BY_HEADER);
  if ((flags & USED) || op->kind == NODE_FUNCTION || spv_is_variable(op->opcode)) return true;
  if (SAME(op->parent, m->header->self) || is_anonymous(m, op)) return false;
  // A constant is spelled as its type and its value, which cannot start a line.
  return (spv_instruction(op->opcode)->flags & SPV_IS_CONSTANT) ||
         opcode_of(m, type_of(m, op->result)) != SpvOpTypeVoid;
}

uint32_t value_tag(Printer *p, Value value) {
  uint32_t *tag = &p->out.tags[value.id];
  if (*tag) return *tag;
  Namespace *space = value_is_global(p->m, value) ? &p->globals : &p->locals;
  Str name = shown_name(p->m, value);
  *tag = name.id ? idmap_get(space->name_counts, name.id) + 1 : ++space->unnamed_count;
  if (name.id) idmap_set(space->name_counts, name.id, *tag);
  return *tag;
}

// Globals are numbered as they are declared, though some are mentioned earlier.
static void tag_globals(Printer *p, const Region *region) {
  FOR_NODES (p->m, node, region) {
    if (shows_result(p, node)) value_tag(p, node->result);
  }
}

void plan_values(Printer *p) {
  Module *m = p->m;
  p->values = TEMP(m, ValuePlan, m->values.count);
  plan_header(p);
  find_uses(p);
  FOR_NODES (m, global, m->globals) plan_global(p, global);
  tag_globals(p, m->header);
  tag_globals(p, m->globals);
  tag_globals(p, m->functions);
}
