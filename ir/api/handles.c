#include "ir/api/handles.h"

#include "ir/core/attrs.h"
#include "ir/core/globals.h"
#include "ir/core/operands.h"
#include "ir/core/types.h"

// ---- What is gone ----

Node *tree_next_in_draft(const Module *m, const Node *node, const Region *root) {
  for (const Region *region = first_region(m, node);;) {
    for (; region; region = region_at(m, region->next)) {
      if (region->first.id) return node_at(m, region->first);
    }
    if (node->next.id) return node_at(m, node->next);
    const Region *parent = node_parent(m, node);
    if (!parent || parent == root || !parent->owner.id) return NULL;
    node = region_owner(m, parent);
    region = region_at(m, parent->next);
  }
}

static Node *node_around(const Module *m, const Node *inner) {
  return inner->parent.id ? region_owner(m, node_parent(m, inner)) : NULL;
}

bool node_encloses(const Module *m, const Node *outer, const Node *inner) {
  do inner = node_around(m, inner);
  while (inner && inner != outer);
  return inner;
}

Node *node_enclosing(const Module *m, const Node *inner, NodeKind kind) {
  Node *outer = node_around(m, inner);
  while (outer && outer->kind != kind) outer = node_around(m, outer);
  return outer;
}

// A pass may drop an input from a region that stays. So an input that is gone has no region.
static void region_set_gone(Module *m, Region *region, bool is_gone) {
  region->is_gone = is_gone;
  FOR_EACH (const Value, input, region_inputs(region)) value_at(m, *input)->region = region->self;
}

static void node_set_gone(Module *m, Node *node, bool is_gone) {
  node->flags = (uint8_t)(is_gone ? node->flags | NODE_GONE : node->flags & ~NODE_GONE);
  if (node_is_control(node)) region_set_gone(m, node_merge(m, node), is_gone);
  FOR_REGIONS (m, region, node) region_set_gone(m, region, is_gone);
}

void tree_set_gone(Module *m, Node *node, bool is_gone) {
  node_set_gone(m, node, is_gone);
  FOR_REGIONS (m, region, node) {
    for (Node *inner = node_at(m, region->first); inner;
         inner = tree_next_in_draft(m, inner, region))
      node_set_gone(m, inner, is_gone);
  }
}

void module_mark_gone(Module *m) {
  for (NodeId id = {1}; id.id < m->nodes.count; id.id++) node_at(m, id)->flags |= NODE_GONE;
  for (RegionId id = {1}; id.id < m->regions.count; id.id++) region_at(m, id)->is_gone = true;
  for (Value value = {1}; value.id < m->values.count; value.id++) value_at(m, value)->region.id = 0;
  Region *sections[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(sections); i++) {
    sections[i]->is_gone = false;
    FOR_NODES (m, node, sections[i]) tree_set_gone(m, node, false);
  }
}

static void do_nothing(Module *m, void *unused) {
  (void)m, (void)unused;
}

void catch_up(Module *m) {
  Editor *editor = m->editor;
  if (editor->spec_index) module_change(m, do_nothing, NULL); // which finishes specializing
  if (editor->knows_what_is_gone || (m->is_broken && !editor->failed_whole)) return;
  module_mark_gone(m);
  editor->cursor = (EditCursor){0};
  editor->hold = (AnalysisHold){0};
  idmap_clear(&editor->cloned_values);
  idmap_clear(&editor->cloned_regions);
  editor->generation++;
  editor->knows_what_is_gone = true;
}

bool value_is_gone(const Module *m, Value value) {
  const ValueData *data = value_at(m, value);
  if (data->node.id) return def_of(m, value)->flags & NODE_GONE;
  return !data->region.id || region_at(m, data->region)->is_gone;
}

// ---- Queries ----

static void refuse_handle(Module *m, const char *caller, const char *what, uint32_t id,
                          bool once_existed) {
  GUARD_CALL (m, caller, ONLY_ASKS)
    fail_call(m, once_existed ? "%s %u has been erased" : "this module has no %s %u", what, id);
}

static bool is_usable(Module *m, uint32_t id) {
  if (!id || !m) return false;
  catch_up(m);
  return spvt_module_is_readable(m);
}

bool spvt_value_exists(spvt_module *m, spvt_value value) {
  return is_usable(m, value.id) && value.id < m->values.count && !value_is_gone(m, value);
}

bool spvt_node_exists(spvt_module *m, spvt_node node) {
  return is_usable(m, node.id) && node.id < m->nodes.count &&
         !(node_at(m, node)->flags & NODE_GONE);
}

bool spvt_region_exists(spvt_module *m, spvt_region region) {
  return is_usable(m, region.id) && region.id < m->regions.count && !region_at(m, region)->is_gone;
}

const Node *find_any_node(Module *m, NodeId node, const char *caller) {
  static const Node blank;
  if (!is_usable(m, node.id)) return &blank;
  if (node.id < m->nodes.count) return node_at(m, node);
  refuse_handle(m, caller, "node", node.id, false);
  return &blank;
}

const Node *find_node(Module *m, NodeId node, const char *caller) {
  const Node *found = find_any_node(m, node, caller);
  if (!(found->flags & NODE_GONE)) return found;
  refuse_handle(m, caller, "node", node.id, true);
  return find_any_node(m, (NodeId){0}, caller);
}

const Region *find_region(Module *m, RegionId region, const char *caller) {
  static const Region blank;
  if (!is_usable(m, region.id)) return &blank;
  bool exists = region.id < m->regions.count;
  if (exists && !region_at(m, region)->is_gone) return region_at(m, region);
  refuse_handle(m, caller, "region", region.id, exists);
  return &blank;
}

const ValueData *find_value(Module *m, Value value, const char *caller) {
  static const ValueData blank;
  if (!is_usable(m, value.id)) return &blank;
  bool exists = value.id < m->values.count;
  if (exists && !value_is_gone(m, value)) return value_at(m, value);
  refuse_handle(m, caller, "value", value.id, exists);
  return &blank;
}

// ---- Edits ----

CallGuard *call_begin(Module *m, CallGuard *call, const char *caller, EditKind kind) {
  if (!m) return NULL;
  catch_up(m);
  if (!spvt_module_is_readable(m) || (m->is_broken && kind != ONLY_ASKS)) return NULL;
  call->earlier_failure = m->failure;
  module_suspend_failure(m);
  call->outer_caller = m->editor->caller;
  m->editor->caller = caller;
  guard_enter(m, &call->guard);
  return call;
}

// A call checks its arguments before it edits. Only one that rebuilds a function can fail halfway,
// and that marks the function as gone meanwhile.
static bool is_whole_after(const Module *m, spvt_status failure) {
  FOR_NODES (m, node, m->functions) {
    if (node->flags & NODE_GONE) return false;
  }
  return failure != SPVT_NO_MEMORY && !m->heap.passed_limit;
}

void call_end(Module *m, const CallGuard *call, EditKind kind) {
  if (m->failure != SPVT_OK) m->editor->failed_whole = is_whole_after(m, m->failure);
  // Leaving the outermost guard would free the analyses, which the next question needs again.
  if (m->failure == SPVT_OK && m->analyses)
    m->heap.on_failure = call->guard.outer;
  else
    module_break(m, guard_leave(m, &call->guard));
  if (!m->is_broken) module_break(m, call->earlier_failure);
  m->editor->caller = call->outer_caller;
  m->editor->edits += kind == CHANGES_CODE;
}

void fail_call(Module *m, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = format_list(m, format, args);
  va_end(args);
  report(m, SPVT_ERROR, (Spot){.place = m->editor->cursor.place}, "%s: %s", m->editor->caller,
         message);
  give_up(m, SPVT_MISUSE);
}

static void need_found(Module *m, uint32_t id, const char *what) {
  if (m->is_broken) give_up(m, m->failure);
  if (!id) fail_call(m, "a %s is needed, but the handle is none", what);
}

Node *need_node(Module *m, NodeId node) {
  find_node(m, node, m->editor->caller);
  need_found(m, node.id, "node");
  return node_at(m, node);
}

Region *need_region(Module *m, RegionId region) {
  find_region(m, region, m->editor->caller);
  need_found(m, region.id, "region");
  return region_at(m, region);
}

Value need_value(Module *m, Value value) {
  find_value(m, value, m->editor->caller);
  need_found(m, value.id, "value");
  return value;
}

Value need_operand(Module *m, Value value) {
  return need_value(m, value.id < m->values.count ? value_resolve(m, value) : value);
}

Value need_type(Module *m, Value type) {
  if (!type.id) fail_call(m, "a type is needed, but the handle is none");
  if (!value_is_type(m, need_value(m, type)))
    fail_call(m, "%s is not a type", describe_value(m, type));
  return type;
}

Node *need_function(Module *m, Value function) {
  Node *node = def_of(m, need_operand(m, function));
  if (node->kind != NODE_FUNCTION)
    fail_call(m, "%s is not a function", describe_value(m, function));
  return node;
}

const char *need_text(Module *m, const char *text) {
  if (!text) fail_call(m, "the string is null");
  return text;
}

Builder need_cursor(Module *m) {
  const EditCursor *cursor = &m->editor->cursor;
  Region *region = region_at(m, cursor->region);
  if (!region || region->is_gone) fail_call(m, "the cursor is in no function");
  return (Builder){m, region, node_at(m, cursor->before), cursor->place, cursor->origin};
}

Builder need_cursor_outside(Module *m, const Node *node, const Region *region) {
  Builder b = need_cursor(m);
  if (node && !node->regions.id) return b;
  for (const Region *at = b.region; at->owner.id; at = node_parent(m, region_owner(m, at))) {
    if (at == region || region_owner(m, at) == node)
      fail_call(m, "the cursor is inside the %s itself", node ? "node" : "region");
  }
  return b;
}

Region *need_target(Module *m, RegionId target) {
  Region *region = need_region(m, target);
  if (region->kind == REGION_MODULE || region->kind == REGION_FUNCTION ||
      region->kind == REGION_ARM)
    fail_call(m, "the region is no merge, case, block or region of a loop");
  return region;
}

Region *need_code_region(Module *m, RegionId region) {
  Region *found = need_region(m, region);
  if (found->kind == REGION_MODULE) fail_call(m, "the region is not inside a function");
  if (found->kind == REGION_MERGE)
    fail_call(m, "a merge holds no nodes: build after its node instead");
  return found;
}

// A shared value may stand for others that the user never meant. There is only one u32, though.
ValueData *need_own_value(Module *m, Value value) {
  Node *def = def_of(m, need_value(m, value));
  if ((def->flags & NODE_INTERNED) && !opcode_is_declared_once(def->opcode))
    fail_call(m, "%s is shared: spvt_declare() makes one that takes names and decorations",
              describe_value(m, value));
  if (def->self.id) global_stop_sharing(def);
  return value_at(m, value);
}

static void check_tree(Module *m, Node *node, bool is_complete, uint32_t depth) {
  node_resolve(m, node);
  FOR_REGIONS (m, region, node) {
    const Node *last = region_terminator(m, region);
    if (depth > MAX_NESTING) fail_call(m, "control flow is nested over %d deep", MAX_NESTING);
    if (is_complete && node->kind == NODE_FUNCTION && region->next.id)
      fail_call(m, "the function has blocks, and needs spvt_structurize()");
    if (is_complete && (last ? !node_is_terminator(last) : node->kind != NODE_FUNCTION))
      fail_call(m, "a region of the function ends without a terminator");
    FOR_NODES (m, inner, region) check_tree(m, inner, is_complete, depth + 1);
  }
}

void need_sound_tree(Module *m, Node *node, bool is_complete) {
  check_tree(m, node, is_complete, 0);
}

void need_array(Module *m, const void *array, size_t count) {
  if (count && !array) fail_call(m, "an array is null, but its count is %zu", count);
  if (count >= MAX_INSTRUCTION_WORDS)
    fail_call(m, "%zu operands are more than an instruction can have", count);
}

Values need_values(Module *m, const Value *values, size_t count) {
  need_array(m, values, count);
  return (Values){values, (uint32_t)count};
}

Words need_words(Module *m, const uint32_t *words, size_t count) {
  need_array(m, words, count);
  return (Words){words, (uint32_t)count};
}

Inst need_arrays(Module *m, uint32_t opcode, const Value *args, size_t arg_count,
                 const uint32_t *literals, size_t literal_count) {
  Values values = need_values(m, args, arg_count);
  return (Inst){opcode, values, need_words(m, literals, literal_count)};
}

Values need_operands(Module *m, Value first, Values given) {
  ValueVec *args = &m->editor->args;
  args->count = 0;
  RESERVE(m, *args, given.count + 1);
  temp_keep(m, args->at);
  if (first.id) args->at[args->count++] = first;
  FOR_EACH (const Value, arg, given) args->at[args->count++] = need_operand(m, *arg);
  return VALUES_OF(*args);
}

void need_fit(Module *m, Inst inst) {
  const SpvEntry *entry = spv_find_opcode(inst.opcode);
  if (!entry)
    fail_call(m, "opcode %u is not in this build's grammar (SPIR-V %s)", inst.opcode,
              spv_grammar_version);
  if (!inst_fits(m, inst))
    fail_call(m, "%u args and %u literals do not fit Op%s", inst.args.count, inst.literals.count,
              entry->name);
}

Inst need_inst(Module *m, Inst given, Value type) {
  Inst inst = {given.opcode, need_operands(m, NO_VALUE, given.args), given.literals};
  const SpvEntry *entry = spv_find_opcode(inst.opcode);
  if (entry && spv_opcode_is(inst.opcode, OP_STRUCTURAL))
    fail_call(m, "the IR has no Op%s nodes, and other functions do their job", entry->name);
  need_fit(m, inst);
  if (spv_instruction(inst.opcode)->flags & SPV_HAS_TYPE)
    need_type(m, type);
  else if (type.id)
    fail_call(m, "Op%s takes no result type", spvt_opcode_name(inst.opcode));
  return inst;
}

Inst need_code_inst(Module *m, Inst given, Value type) {
  Inst inst = need_inst(m, given, type);
  const SpvEntry *entry = spv_instruction(inst.opcode);
  if ((entry->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT)) || spv_section(inst.opcode) != SECTION_NONE)
    fail_call(m, "an Op%s stands outside functions: use spvt_declare()", entry->name);
  return inst;
}
