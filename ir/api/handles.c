#include "ir/api/handles.h"

#include "ir/core/attrs.h"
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

static void node_set_gone(Module *m, Node *node, bool is_gone) {
  node->flags = (uint8_t)(is_gone ? node->flags | NODE_GONE : node->flags & ~NODE_GONE);
  if (node_is_control(node)) node_merge(m, node)->is_gone = is_gone;
  FOR_REGIONS (m, region, node) region->is_gone = is_gone;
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
  Region *sections[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(sections); i++) {
    sections[i]->is_gone = false;
    FOR_NODES (m, node, sections[i]) tree_set_gone(m, node, false);
  }
}

static void learn_what_is_gone(Module *m) {
  if (m->editor->knows_what_is_gone) return;
  module_mark_gone(m);
  m->editor->cursor = (EditCursor){0};
  m->editor->knows_what_is_gone = true;
}

bool value_is_gone(const Module *m, Value value) {
  const ValueData *data = value_at(m, value);
  if (data->node.id) return def_of(m, value)->flags & NODE_GONE;
  return !data->region.id || region_at(m, data->region)->is_gone;
}

// ---- Queries ----

typedef struct {
  const char *caller, *what;
  uint32_t id;
  bool once_existed;
} BadHandle;

static void fail_bad_handle(Module *m, void *context) {
  const BadHandle *bad = context;
  fail_call(m, &(Call){.caller = bad->caller},
            bad->once_existed ? "%s %u has been erased" : "this module has no %s %u", bad->what,
            bad->id);
}

static bool is_usable(Module *m, uint32_t id) {
  if (!id || spvt_module_status(m) != SPVT_OK) return false;
  learn_what_is_gone(m);
  return true;
}

const Node *find_any_node(Module *m, NodeId node, const char *caller) {
  static const Node blank;
  if (!is_usable(m, node.id)) return &blank;
  if (node.id < m->nodes.count) return node_at(m, node);
  module_edit(m, fail_bad_handle, &(BadHandle){caller, "node", node.id, false});
  return &blank;
}

const Node *find_node(Module *m, NodeId node, const char *caller) {
  const Node *found = find_any_node(m, node, caller);
  if (!(found->flags & NODE_GONE)) return found;
  module_edit(m, fail_bad_handle, &(BadHandle){caller, "node", node.id, true});
  return find_any_node(m, (NodeId){0}, caller);
}

const Region *find_region(Module *m, RegionId region, const char *caller) {
  static const Region blank;
  if (!is_usable(m, region.id)) return &blank;
  bool exists = region.id < m->regions.count;
  if (exists && !region_at(m, region)->is_gone) return region_at(m, region);
  module_edit(m, fail_bad_handle, &(BadHandle){caller, "region", region.id, exists});
  return &blank;
}

const ValueData *find_value(Module *m, Value value, const char *caller) {
  static const ValueData blank;
  if (!is_usable(m, value.id)) return &blank;
  bool exists = value.id < m->values.count;
  if (exists && !value_is_gone(m, value)) return value_at(m, value);
  module_edit(m, fail_bad_handle, &(BadHandle){caller, "value", value.id, exists});
  return &blank;
}

// ---- Edits ----

typedef struct {
  Edit *edit;
  const Call *call;
  uint32_t result;
} EditJob;

static void edit_job(Module *m, void *context) {
  EditJob *job = context;
  learn_what_is_gone(m);
  job->result = job->edit(m, job->call);
  m->editor->edits += !job->call->keeps_code;
}

uint32_t run_edit(Module *m, Edit *edit, const Call *call) {
  EditJob job = {edit, call, 0};
  return module_edit(m, edit_job, &job) == SPVT_OK ? job.result : 0;
}

void fail_call(Module *m, const Call *call, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = format_list(m, format, args);
  va_end(args);
  report(m, SPVT_ERROR, (Spot){.place = m->editor->cursor.place}, "%s: %s", call->caller, message);
  give_up(m, SPVT_MISUSE);
}

static void need_found(Module *m, const Call *call, uint32_t id, const char *what) {
  if (m->is_broken) give_up(m, m->failure);
  if (!id) fail_call(m, call, "a %s is needed, but the handle is none", what);
}

Node *need_node(Module *m, const Call *call, NodeId node) {
  find_node(m, node, call->caller);
  need_found(m, call, node.id, "node");
  return node_at(m, node);
}

Region *need_region(Module *m, const Call *call, RegionId region) {
  find_region(m, region, call->caller);
  need_found(m, call, region.id, "region");
  return region_at(m, region);
}

Value need_value(Module *m, const Call *call, Value value) {
  find_value(m, value, call->caller);
  need_found(m, call, value.id, "value");
  return value;
}

Value need_operand(Module *m, const Call *call, Value value) {
  return need_value(m, call, value.id < m->values.count ? value_resolve(m, value) : value);
}

Value need_type(Module *m, const Call *call, Value type) {
  if (!type.id) fail_call(m, call, "a type is needed, but the handle is none");
  if (!value_is_type(m, need_value(m, call, type)))
    fail_call(m, call, "%s is not a type", describe_value(m, type));
  return type;
}

Node *need_function(Module *m, const Call *call, Value function) {
  Node *node = def_of(m, need_operand(m, call, function));
  if (node->kind != NODE_FUNCTION)
    fail_call(m, call, "%s is not a function", describe_value(m, function));
  return node;
}

const char *need_text(Module *m, const Call *call) {
  if (!call->text) fail_call(m, call, "the string is null");
  return call->text;
}

Builder need_cursor(Module *m, const Call *call) {
  const EditCursor *cursor = &m->editor->cursor;
  Region *region = region_at(m, cursor->region);
  if (!region || region->is_gone) fail_call(m, call, "the cursor is in no function");
  return (Builder){m, region, node_at(m, cursor->before), cursor->place, cursor->origin};
}

void need_array(Module *m, const Call *call, const void *array, size_t count) {
  if (count && !array) fail_call(m, call, "an array is null, but its count is %zu", count);
  if (count >= MAX_INSTRUCTION_WORDS)
    fail_call(m, call, "%zu operands are more than an instruction can have", count);
}

Values need_args(Module *m, const Call *call, Value first) {
  need_array(m, call, call->args, call->arg_count);
  ValueVec *args = &m->editor->args;
  args->count = 0;
  RESERVE(m, *args, call->arg_count + 1);
  temp_keep(m, args->at);
  if (first.id) args->at[args->count++] = first;
  for (size_t i = 0; i < call->arg_count; i++)
    args->at[args->count++] = need_operand(m, call, call->args[i]);
  return VALUES_OF(*args);
}

Words need_literals(Module *m, const Call *call) {
  need_array(m, call, call->literals, call->literal_count);
  return (Words){call->literals, (uint32_t)call->literal_count};
}

void need_fit(Module *m, const Call *call, Inst inst) {
  const SpvEntry *entry = spv_find_opcode(inst.opcode);
  if (!entry)
    fail_call(m, call, "opcode %u is not in this build's grammar (SPIR-V %s)", inst.opcode,
              spv_grammar_version);
  if (!inst_fits(m, inst))
    fail_call(m, call, "%u args and %u literals do not fit Op%s", inst.args.count,
              inst.literals.count, entry->name);
}

Inst need_inst(Module *m, const Call *call) {
  Inst inst = {call->opcode, need_args(m, call, NO_VALUE), need_literals(m, call)};
  const SpvEntry *entry = spv_find_opcode(inst.opcode);
  if (entry && spv_opcode_is(inst.opcode, OP_STRUCTURAL))
    fail_call(m, call, "the IR has no Op%s nodes, and other functions do their job", entry->name);
  need_fit(m, call, inst);
  if (spv_instruction(inst.opcode)->flags & SPV_HAS_TYPE)
    need_type(m, call, call->type);
  else if (call->type.id)
    fail_call(m, call, "Op%s takes no result type", spvt_opcode_name(inst.opcode));
  return inst;
}
