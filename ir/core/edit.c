#include "ir/core/edit.h"

#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"

static bool declares_constant(const Node *node) {
  return spv_instruction(node->opcode)->flags & SPV_IS_CONSTANT;
}

// Constants, interned types and debug info come and go all the time, and change no fact about the
// module.
static void count_global_edit(Module *m, const Node *node) {
  if (node->kind == NODE_FUNCTION)
    m->revisions.code++, m->revisions.flow++;
  else if (!spv_opcode_is(node->opcode, OP_INTERNED) && !declares_constant(node) &&
           !op_is_debug(node))
    m->revisions.declarations++;
}

static inline void count_edit(Module *m, const Node *node) {
  if (node_is_global(node)) {
    count_global_edit(m, node);
    return;
  }
  m->revisions.code++;
  m->revisions.flow += node->kind != NODE_OP;
}

static void count_flow_edit(Module *m) {
  m->revisions.code++;
  m->revisions.flow++;
}

static void count_value_edit(Module *m, Value value) {
  m->revisions.code++;
  m->revisions.declarations += value_is_global(m, value) && !declares_constant(def_of(m, value));
}

void value_set_type(Module *m, Value value, Value type) {
  value_at(m, value)->type = type;
  count_value_edit(m, value);
}

void value_set_attrs(Module *m, Value value, Attrs attrs) {
  if (SAME(value_at(m, value)->attrs, attrs)) return;
  value_at(m, value)->attrs = attrs;
  count_value_edit(m, value);
}

void value_copy_annotations(Module *m, Value to, Value from) {
  value_at(m, to)->name = value_at(m, from)->name;
  value_set_attrs(m, to, value_at(m, from)->attrs);
}

void node_classify(const Module *m, Node *node) {
  node->ext_set = 0;
  if (node->opcode == SpvOpExtInstImport) node->ext_set = spv_find_set(node_string(node));
  if (spv_is_ext_inst(node->opcode)) node->ext_set = def_of(m, node_arg(node, 0))->ext_set;
  node->effects = node_derive_effects(node);
}

// Few operands are usual, for which a plain loop is faster than memcpy().
static void copy_operands(Node *node, Inst inst) {
  uint32_t *literals = (uint32_t *)(node->args + inst.args.count);
  for (uint32_t i = 0; i < inst.args.count; i++) node->args[i] = inst.args.at[i];
  for (uint32_t i = 0; i < inst.literals.count; i++) literals[i] = inst.literals.at[i];
}

static void check_size(Module *m, Inst inst) {
  if (inst.literals.count > MAX_INSTRUCTION_WORDS)
    fail(m, "an instruction has over %d words, SPIR-V's limit", MAX_INSTRUCTION_WORDS);
}

Node *node_create(Module *m, NodeKind kind, Inst inst) {
  check_size(m, inst);
  Node *node = node_allocate(m, kind, inst.opcode, inst.args.count, inst.literals.count);
  copy_operands(node, inst);
  if (inst.opcode) node_classify(m, node);
  return node;
}

void node_set_inst(Module *m, Node *node, Inst inst) {
  check_size(m, inst);
  node->args = ARENA(m, &m->heap.arena, Value, (size_t)inst.args.count + inst.literals.count);
  node->arg_count = inst.args.count;
  node->literal_count = (uint16_t)inst.literals.count;
  node->opcode = (uint16_t)inst.opcode;
  node->flags &= (uint8_t)~NODE_ROOMY;
  copy_operands(node, inst);
  node_classify(m, node);
  count_edit(m, node);
}

void node_become(Module *m, Node *node, NodeKind kind, Inst inst, const Region *target) {
  count_edit(m, node);
  node->kind = (uint8_t)kind;
  node->target = target ? target->self : (RegionId){0};
  if (kind != NODE_JUMP_IF) node->flags &= (uint8_t)~NODE_NEGATED;
  node_set_inst(m, node, inst);
}

void node_become_scope(Module *m, Node *node, Region *region) {
  node->kind = NODE_SCOPE;
  node->regions = region->self;
  node_set_inst(m, node, (Inst){0});
  region->kind = REGION_ARM;
  region->owner = node->self;
  region->next.id = 0;
  region->input_count = region->label_count = 0;
  region->is_default = false;
}

void node_set_arg(Module *m, Node *node, uint32_t index, Value value) {
  node->args[index] = value;
  if (node_is_global(node)) count_global_edit(m, node);
  m->revisions.code++;
}

void jump_set_target(Module *m, Node *jump, const Region *target) {
  jump->target = target->self;
  count_flow_edit(m);
}

void jump_set_negated(Module *m, Node *jump, bool negated) {
  jump->flags = (uint8_t)(negated ? jump->flags | NODE_NEGATED : jump->flags & ~NODE_NEGATED);
  count_flow_edit(m);
}

void branch_invert(Module *m, Node *branch, Value opposite) {
  branch->args[0] = opposite;
  if (branch->literal_count >= 2) { // the last two are the weights for true and false
    uint32_t *end = (uint32_t *)(branch->args + branch->arg_count) + branch->literal_count;
    uint32_t weight = end[-1];
    end[-1] = end[-2];
    end[-2] = weight;
  }
  if (branch->kind == NODE_JUMP_IF) {
    jump_set_negated(m, branch, !jump_is_negated(branch));
    return;
  }
  Region *then = first_region(m, branch);
  node_remove_region(m, branch, NULL);
  node_add_region(m, branch, first_region(m, branch), then);
}

// Returns storage for one more value. Storage that is `roomy` is full only at a power of two.
static Value *with_room(Module *m, Value *values, uint32_t count, bool roomy) {
  if (roomy && (count & (count - 1))) return values;
  size_t capacity = 2;
  while (capacity <= count) capacity *= 2;
  Value *grown = ARENA(m, &m->heap.arena, Value, capacity);
  copy_array(grown, 0, values, count, sizeof(Value));
  return grown;
}

void node_insert_arg(Module *m, Node *node, uint32_t index, Value value) {
  uint32_t count = node->arg_count + node->literal_count;
  node->args = with_room(m, node->args, count, node->flags & NODE_ROOMY);
  node->flags |= NODE_ROOMY;
  memmove(node->args + index + 1, node->args + index, (count - index) * sizeof(Value));
  node->args[index] = value;
  node->arg_count++;
  count_edit(m, node);
}

void node_truncate_args(Module *m, Node *node, uint32_t count) {
  if (count == node->arg_count) return;
  memmove(node->args + count, node->args + node->arg_count, node->literal_count * sizeof(uint32_t));
  node->arg_count = count;
  count_edit(m, node);
}

void node_drop_blank_args(Module *m, Node *node) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (node->args[i].id) node->args[kept++] = node->args[i];
  }
  node_truncate_args(m, node, kept);
}

static void link_run(Module *m, Region *region, Node *before, Node *first, Node *last) {
  NodeId *back_link = before ? &before->prev : &region->last;
  first->prev = *back_link;
  last->next = before ? before->self : (NodeId){0};
  *(first->prev.id ? &node_at(m, first->prev)->next : &region->first) = first->self;
  *back_link = last->self;
}

// The nodes keep their own links, so that a loop over the region can go on from them.
static void unlink_run(Module *m, Region *region, const Node *first, const Node *last) {
  *(first->prev.id ? &node_at(m, first->prev)->next : &region->first) = last->next;
  *(last->next.id ? &node_at(m, last->next)->prev : &region->last) = first->prev;
}

void node_insert(Module *m, Region *region, Node *before, Node *node) {
  node->parent = region->self;
  link_run(m, region, before, node, node);
  count_edit(m, node);
}

void node_unlink(Module *m, Node *node) {
  unlink_run(m, node_parent(m, node), node, node);
  count_edit(m, node);
}

void node_remove(Module *m, Node *node) {
  node_unlink(m, node);
  node->regions.id = 0;
}

void nodes_move(Module *m, Node *first, const Node *end, Region *to, Node *before) {
  if (first == end) return;
  Region *from = node_parent(m, first);
  Node *last = first;
  for (Node *node = first; node != end; node = node_at(m, node->next)) {
    count_edit(m, node);
    node->parent = to->self;
    last = node;
  }
  unlink_run(m, from, first, last);
  link_run(m, to, before, first, last);
}

Region *region_create(Module *m, RegionKind kind) {
  uint32_t id = pages_add(m, &m->regions, sizeof(Region));
  Region *region = PAGES_AT(Region, m->regions, id);
  region->self.id = id;
  region->kind = (uint8_t)kind;
  return region;
}

void node_add_region(Module *m, Node *node, Region *previous, Region *region) {
  RegionId *link = previous ? &previous->next : &node->regions;
  region->owner = node->self;
  region->next = *link;
  *link = region->self;
  count_flow_edit(m);
}

void node_remove_region(Module *m, Node *node, Region *previous) {
  RegionId *link = previous ? &previous->next : &node->regions;
  *link = region_at(m, *link)->next;
  count_flow_edit(m);
}

void node_set_merge(Module *m, Node *node, Region *merge) {
  merge->owner = node->self;
  node->merge = merge->self;
  count_flow_edit(m);
}

void region_adopt_input(Module *m, Region *region, Value value) {
  region->inputs = with_room(m, region->inputs, region->input_count, region->is_roomy);
  region->is_roomy = true;
  region->inputs[region->input_count++] = value;
  value_at(m, value)->region = region->self;
  value_at(m, value)->node.id = 0;
  count_flow_edit(m);
}

Value region_add_input(Module *m, Region *region, Value type) {
  Value value = value_create(m, type);
  region_adopt_input(m, region, value);
  return value;
}

void region_add_inputs_like(Module *m, Region *region, Values values) {
  FOR_EACH (const Value, value, values) {
    Value input = region_add_input(m, region, type_of(m, *value));
    value_at(m, input)->attrs = attrs_for_phi(m, value_at(m, *value)->attrs);
  }
}

void region_keep_inputs(Module *m, Region *region, const IdMap *kept) {
  uint32_t count = 0;
  for (uint32_t i = 0; kept && i < region->input_count; i++) {
    if (idmap_get(kept, region->inputs[i].id)) region->inputs[count++] = region->inputs[i];
  }
  if (count < region->input_count) count_flow_edit(m);
  region->input_count = count;
}

void region_set_labels(Module *m, Region *region, const uint64_t *labels, uint32_t count,
                       bool is_default) {
  if (count > MAX_INSTRUCTION_WORDS / 2)
    fail(m, "a case has %u labels, more than fit in an OpSwitch", count);
  uint64_t *copy = ARENA(m, &m->heap.arena, uint64_t, count);
  copy_array(copy, 0, labels, count, sizeof *labels);
  region->labels = copy;
  region->label_count = (uint16_t)count;
  region->is_default = is_default;
  count_flow_edit(m);
}

void value_replace(Module *m, Value old, Value replacement) {
  replacement = value_resolve(m, replacement);
  if (SAME(old, replacement)) return;
  value_at(m, old)->replacement = replacement;
  m->has_replacements = true;
  m->revisions.code++;
}

void input_replace(Module *m, const Region *region, uint32_t index, Value replacement) {
  Value old = region->inputs[index];
  Value unused = value_create(m, type_of(m, old));
  value_copy_annotations(m, unused, old);
  value_at(m, unused)->region = region->self;
  region->inputs[index] = unused;
  value_replace(m, old, replacement);
}

void node_replace(Module *m, Node *node, Value replacement) {
  value_replace(m, node->result, replacement);
  node_remove(m, node);
}

// Points the whole chain at its end, so that no chain is followed twice.
Value value_follow_replacements(const Module *m, Value value) {
  Value end = value;
  while (value_at(m, end)->replacement.id) end = value_at(m, end)->replacement;
  while (!SAME(value, end)) {
    ValueData *data = value_at(m, value);
    value = data->replacement;
    data->replacement = end;
  }
  return end;
}

void function_resolve(Module *m, Node *function) {
  if (!m->has_replacements) return;
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) node_resolve(m, node);
  m->has_replacements = false;
}

// `known` remembers the answer for each list, since many entities share one.
static Attrs resolve_attrs(Module *m, IdMap *known, Attrs attrs) {
  if (!attrs.id || idmap_get(known, attrs.id)) return (Attrs){idmap_get(known, attrs.id)};
  WordVec list = {0};
  FOR_ATTRS (m, attr, attrs) {
    uint32_t first_arg = list.count + ATTR_HEAD;
    attrs_add(m, &list, attr);
    for (uint32_t i = 0; i < attr.args.count; i++)
      list.at[first_arg + i] = value_resolve(m, attr.args.at[i]).id;
  }
  Attrs resolved = attrs_intern(m, &list);
  VEC_FREE(list);
  idmap_set(known, attrs.id, resolved.id);
  return resolved;
}

void module_resolve(Module *m) {
  IdMap *known = idmap_take(m);
  for (Value value = {1}; value.id < m->values.count; value.id++) {
    ValueData *data = value_at(m, value);
    data->type = value_resolve(m, data->type);
    data->attrs = resolve_attrs(m, known, data->attrs);
  }
  for (NodeId id = {1}; id.id < m->nodes.count; id.id++) {
    Node *node = node_at(m, id);
    node_resolve(m, node);
    node->place = resolve_attrs(m, known, node->place);
  }
  idmap_return(known);
  m->revisions.declarations++;
  m->has_replacements = false;
}
