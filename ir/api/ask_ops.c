// The public questions about single ops and types: effects, results on constants, and layouts.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/layout.h"
#include "ir/analysis/speculation.h"
#include "ir/api/accept.h"
#include "ir/api/handles.h"
#include "ir/passes/fold/fold.h"

// ---- Effects ----

_Static_assert(SPVT_SPACE_FUNCTION == 1 << SPACE_FUNCTION &&
                   SPVT_SPACE_PRIVATE == 1 << SPACE_PRIVATE &&
                   SPVT_SPACE_OUTPUT == 1 << SPACE_OUTPUT &&
                   SPVT_SPACE_WORKGROUP == 1 << SPACE_WORKGROUP &&
                   SPVT_SPACE_BUFFERS == 1 << SPACE_BUFFERS &&
                   SPVT_SPACE_PAYLOADS == 1 << SPACE_PAYLOADS,
               "the public spaces are the bits of a MemoryUse");

typedef struct {
  uint32_t properties;
  MemoryUse memory;
} NodeEffects;

static NodeEffects effects_of_op(Module *m, Node *op) {
  static const struct {
    uint32_t own, public_name;
  } names[] = {
      {OP_READS, SPVT_PROPERTY_READS},
      {OP_WRITES, SPVT_PROPERTY_WRITES},
      {OP_CALLS, SPVT_PROPERTY_CALLS},
      {OP_CONVERGENT, SPVT_PROPERTY_CONVERGENT},
      {OP_PARTIAL, SPVT_PROPERTY_PARTIAL},
      {OP_UNIQUE, SPVT_PROPERTY_UNIQUE},
      {OP_DERIVATIVE, SPVT_PROPERTY_DERIVATIVE},
      {OP_BARRIER, SPVT_PROPERTY_BARRIER},
      {OP_BLOCK_LOCAL, SPVT_PROPERTY_BLOCK_LOCAL},
      {OP_MAY_POISON, SPVT_PROPERTY_MAY_POISON},
      {OP_LANEWISE, SPVT_PROPERTY_LANEWISE},
  };
  const SpvEntry *entry = node_entry(op);
  uint32_t own = (entry->properties & ~(uint32_t)OP_ANY_EFFECT) | op->effects;
  NodeEffects effects = {0};
  for (size_t i = 0; i < LENGTH(names); i++)
    effects.properties |= own & names[i].own ? names[i].public_name : 0;
  if (spv_is_commutative(entry)) effects.properties |= SPVT_PROPERTY_COMMUTATIVE;
  if (op_is_debug(op)) effects.properties |= SPVT_PROPERTY_DEBUG;
  if (!op_may(op, OP_READS | OP_WRITES) || node_is_global(op)) return effects;
  node_resolve(m, op);
  effects.memory = op_memory(m, op); // which knows of variables that are declared volatile
  if (effects.memory.writes) effects.properties |= SPVT_PROPERTY_WRITES;
  return effects;
}

static NodeEffects effects_of_tree(Module *m, Node *node) {
  const uint32_t inherited = (SPVT_PROPERTY_BARRIER << 1) - 1;
  if (node->kind == NODE_OP) return effects_of_op(m, node);
  NodeEffects all = {.properties = SPVT_PROPERTY_CONTROL};
  FOR_REGIONS (m, region, node) {
    for (Node *op = node_at(m, region->first); op; op = tree_next_in_draft(m, op, region)) {
      if (op->kind != NODE_OP || op_is_debug(op)) continue;
      NodeEffects one = effects_of_op(m, op);
      all.properties |= one.properties & inherited;
      all.memory.reads |= one.memory.reads;
      all.memory.writes |= one.memory.writes;
    }
  }
  return all;
}

static NodeEffects ask_effects(Module *m, NodeId node, const char *caller) {
  volatile NodeEffects effects = {0};
  GUARD_CALL (m, caller, ONLY_ASKS) {
    finish_annotating(m);
    if (node.id) effects = effects_of_tree(m, need_node(m, node));
  }
  return effects;
}

uint32_t spvt_node_properties(spvt_module *m, spvt_node node) {
  return ask_effects(m, node, __func__).properties;
}

uint32_t spvt_node_reads(spvt_module *m, spvt_node node) {
  return ask_effects(m, node, __func__).memory.reads;
}

uint32_t spvt_node_writes(spvt_module *m, spvt_node node) {
  return ask_effects(m, node, __func__).memory.writes;
}

// A user may erase whatever is unused and has no effect. So types and constants count as having
// one, since spvt_node_erase() refuses them, and so does debug info, which nothing uses.
bool spvt_node_has_effect(spvt_module *m, spvt_node node) {
  const Node *found = find_node(m, node, __func__);
  if (!found->self.id) return false;
  if (found->kind != NODE_OP || op_is_debug(found) || op_is_type_or_constant(found)) return true;
  return ask_effects(m, node, __func__).properties & SPVT_PROPERTY_WRITES;
}

bool spvt_node_can_speculate(spvt_module *m, spvt_node node) {
  volatile bool can = false;
  QUESTION(m) {
    finish_annotating(m);
    const Node *op = node.id ? need_node(m, node) : NULL;
    can = op && !node_is_global(op) && op_can_speculate(m, op) && !op_is(op, OP_BLOCK_LOCAL);
  }
  return can;
}

spvt_value spvt_pointer_root(spvt_module *m, spvt_value pointer) {
  return find_value(m, pointer, __func__)->type.id ? pointer_root(m, pointer) : NO_VALUE;
}

// ---- Evaluating ----

static Value evaluate_op(Module *m, const Node *op, Values given) {
  if (given.count != op->arg_count) fail_call(m, "the node has %u args", op->arg_count);
  Values args = need_operands(m, NO_VALUE, given);
  if (op->kind != NODE_OP || !op->result.id || !op_is_pure(op)) return NO_VALUE;
  if (spv_is_ext_inst(op->opcode) && !SAME(args.at[0], op->args[0]))
    fail_call(m, "the set of an extended instruction cannot change");
  return fold_with_args(m, op, args);
}

spvt_value spvt_node_evaluate(spvt_module *m, spvt_node op, const spvt_value *args, size_t count) {
  volatile Value result = NO_VALUE;
  SavedFloats users_floats;
  reset_floats(&users_floats);
  QUESTION(m) {
    finish_annotating(m);
    const Node *node = need_node(m, op);
    result = evaluate_op(m, node, need_values(m, args, count));
  }
  restore_floats(&users_floats);
  return result;
}

spvt_value spvt_evaluate(spvt_module *m, uint32_t opcode, spvt_value type, const spvt_value *args,
                         size_t arg_count, const uint32_t *literals, size_t literal_count) {
  volatile Value result = NO_VALUE;
  SavedFloats users_floats;
  reset_floats(&users_floats);
  QUESTION(m) {
    finish_annotating(m);
    Inst given = need_arrays(m, opcode, args, arg_count, literals, literal_count);
    result = fold_constant(m, need_code_inst(m, given, type), type);
  }
  restore_floats(&users_floats);
  return result;
}

// ---- Layouts ----

static LayoutRules need_rules(Module *m, spvt_layout layout) {
  switch (layout) {
  case SPVT_LAYOUT_OF_MODULE: return module_layout_rules(m);
  case SPVT_LAYOUT_EXPLICIT: return LAYOUT_EXPLICIT;
  case SPVT_LAYOUT_NATURAL: return LAYOUT_NATURAL;
  default: fail_call(m, "there is no such layout");
  }
}

// layout_member() also answers past the end of an array.
static bool is_past_end(const Module *m, Value composite, uint32_t index) {
  uint32_t count = type_member_count(m, composite);
  return count && index >= count;
}

static bool measure_part(Module *m, LaidType whole, Words path, spvt_measure measure,
                         uint64_t *bytes) {
  Layouts *layouts = module_layouts(m);
  if (layout_footprint(layouts, whole).flags & (FOOTPRINT_UNKNOWN | FOOTPRINT_ABSTRACT))
    return false;
  LaidMember part = {.laid = whole};
  uint64_t offset = 0;
  FOR_EACH (const uint32_t, index, path) {
    if (is_past_end(m, part.laid.type, *index) || !layout_member(layouts, part.laid, *index, &part))
      return false;
    offset += part.offset;
  }
  Footprint footprint = layout_footprint(layouts, part.laid);
  const uint64_t measures[] = {
      [SPVT_MEASURE_OFFSET] = offset,
      [SPVT_MEASURE_SIZE] = footprint.size,
      [SPVT_MEASURE_STRIDE] = footprint.stride,
      [SPVT_MEASURE_ALIGNMENT] = footprint.alignment,
      [SPVT_MEASURE_BASE_ALIGNMENT] = footprint.base_alignment,
      [SPVT_MEASURE_EXTENDED_ALIGNMENT] = footprint.extended_alignment,
  };
  if (bytes) *bytes = measures[measure];
  return true;
}

bool spvt_type_measure(spvt_module *m, spvt_value type, const uint32_t *path, size_t depth,
                       spvt_layout layout, spvt_measure measure, uint64_t *bytes) {
  volatile bool is_known = false;
  QUESTION(m) {
    finish_annotating(m);
    if ((uint32_t)measure > SPVT_MEASURE_EXTENDED_ALIGNMENT)
      fail_call(m, "there is no such measure");
    Words indices = need_words(m, path, depth);
    LaidType whole = {.type = type, .rules = need_rules(m, layout)};
    if (type.id) need_type(m, type);
    is_known = type.id && measure_part(m, whole, indices, measure, bytes);
  }
  return is_known;
}
