// The public functions that move the cursor and build at it.
#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/types.h"

// ---- The cursor ----

static void need_code_region(Module *m, const Call *call, const Region *region) {
  if (region->kind == REGION_MODULE) fail_call(m, call, "the cursor can only be inside a function");
  if (region->kind == REGION_MERGE)
    fail_call(m, call, "a merge holds no nodes: build after its node instead");
}

static uint32_t move_beside(Module *m, const Call *call) {
  const Node *node = need_node(m, call, call->node);
  need_code_region(m, call, node_parent(m, node));
  m->editor->cursor =
      (EditCursor){node->parent, call->flag ? node->next : node->self, node->place, node->origin};
  return 0;
}

void spvt_cursor_before(spvt_module *module, spvt_node node) {
  EDIT(module, move_beside, .keeps_code = true, .node = node);
}

void spvt_cursor_after(spvt_module *module, spvt_node node) {
  EDIT(module, move_beside, .keeps_code = true, .node = node, .flag = true);
}

static uint32_t move_to_end(Module *m, const Call *call) {
  need_code_region(m, call, need_region(m, call, call->region));
  m->editor->cursor.region = call->region;
  m->editor->cursor.before.id = 0;
  return 0;
}

void spvt_cursor_at_end(spvt_module *module, spvt_region region) {
  EDIT(module, move_to_end, .keeps_code = true, .region = region);
}

static uint32_t get_region(Module *m, const Call *call) {
  (void)call;
  const Region *region = region_at(m, m->editor->cursor.region);
  return region && !region->is_gone ? region->self.id : 0;
}

spvt_region spvt_cursor_region(spvt_module *module) {
  return (RegionId){EDIT(module, get_region, .keeps_code = true)};
}

static uint32_t set_line(Module *m, const Call *call) {
  Value file = call->value;
  if (file.id && opcode_of(m, need_value(m, call, file)) != SpvOpString)
    fail_call(m, call, "the file is not from spvt_add_string()");
  EditCursor *cursor = &m->editor->cursor;
  Place place = {.parts[PLACE_SCOPE] = place_split(m, cursor->place).parts[PLACE_SCOPE]};
  if (file.id) place.parts[PLACE_LINE] = (Inst){SpvOpLine, {&file, 1}, need_literals(m, call)};
  cursor->place = place_intern(m, &place);
  cursor->origin = 0;
  return 0;
}

void spvt_cursor_set_line(spvt_module *module, spvt_value file, uint32_t line, uint32_t column) {
  EDIT(module, set_line, .keeps_code = true, .value = file, LITERALS(line, column));
}

// ---- Ops ----

static uint32_t add_op(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  Inst inst = need_inst(m, call);
  const SpvEntry *entry = spv_instruction(inst.opcode);
  if ((entry->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT)) || spv_section(inst.opcode) != SECTION_NONE)
    fail_call(m, call, "an Op%s stands outside functions: use spvt_declare()", entry->name);
  if (!(entry->properties & OP_ABORTS))
    return build_op(&b, inst.opcode, call->type, inst.args, inst.literals).id;
  build_node(&b, NODE_ABORT, inst);
  return 0;
}

spvt_value spvt_build_op(spvt_module *module, uint32_t opcode, spvt_value type,
                         const spvt_value *args, size_t arg_count, const uint32_t *literals,
                         size_t literal_count) {
  return (Value){EDIT(module, add_op, INST_FIELDS, .type = type)};
}

spvt_value spvt_build_unary(spvt_module *module, uint32_t opcode, spvt_value type,
                            spvt_value operand) {
  return (Value){EDIT(module, add_op, .opcode = opcode, .type = type, ARGS(operand))};
}

spvt_value spvt_build_binary(spvt_module *module, uint32_t opcode, spvt_value type, spvt_value left,
                             spvt_value right) {
  return (Value){EDIT(module, add_op, .opcode = opcode, .type = type, ARGS(left, right))};
}

static uint32_t add_load(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  Value pointer = need_operand(m, call, call->value);
  Value type = type_pointee(m, type_of(m, pointer));
  if (!type.id) fail_call(m, call, "%s is not a typed pointer", describe_value(m, pointer));
  return build_op(&b, SpvOpLoad, type, VALUES(pointer), NO_WORDS).id;
}

spvt_value spvt_build_load(spvt_module *module, spvt_value pointer) {
  return (Value){EDIT(module, add_load, .value = pointer)};
}

void spvt_build_store(spvt_module *module, spvt_value pointer, spvt_value value) {
  EDIT(module, add_op, .opcode = SpvOpStore, ARGS(pointer, value));
}

static uint32_t add_call(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  Value callee = need_function(m, call, call->value)->result;
  return build_op(&b, SpvOpFunctionCall, type_of(m, callee), need_args(m, call, callee), NO_WORDS)
      .id;
}

spvt_value spvt_build_call(spvt_module *module, spvt_value function, const spvt_value *args,
                           size_t count) {
  return (Value){EDIT(module, add_call, .value = function, .args = args, .arg_count = count)};
}

// ---- Control nodes ----

static uint32_t add_if(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  return build_if(&b, need_operand(m, call, call->value))->self.id;
}

spvt_node spvt_build_if(spvt_module *module, spvt_value condition) {
  return (NodeId){EDIT(module, add_if, .value = condition)};
}

static uint32_t add_loop(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  Node *loop = build_loop(&b, need_args(m, call, NO_VALUE));
  FOR_EACH (const Value, arg, node_args(loop))
    region_add_input(m, first_region(m, loop), type_of(m, *arg));
  return loop->self.id;
}

spvt_node spvt_build_loop(spvt_module *module, const spvt_value *initial, size_t count) {
  return (NodeId){EDIT(module, add_loop, .args = initial, .arg_count = count)};
}

static uint32_t add_switch(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  if (!call->wide_number || call->wide_number > MAX_INSTRUCTION_WORDS / 2)
    fail_call(m, call, "a switch has from 1 to %d cases", MAX_INSTRUCTION_WORDS / 2);
  Node *node = build_switch(&b, need_operand(m, call, call->value));
  Region *last = NULL;
  for (uint64_t i = 0; i < call->wide_number; i++) last = switch_add_case(m, node, last);
  return node->self.id;
}

spvt_node spvt_build_switch(spvt_module *module, spvt_value selector, size_t case_count) {
  return (NodeId){EDIT(module, add_switch, .value = selector, .wide_number = case_count)};
}

static uint32_t set_labels(Module *m, const Call *call) {
  Region *region = need_region(m, call, call->region);
  if (region->kind != REGION_CASE) fail_call(m, call, "the region is not a case");
  need_array(m, call, call->labels, call->literal_count);
  region_set_labels(m, region, call->labels, (uint32_t)call->literal_count, call->flag);
  return 0;
}

void spvt_case_set_labels(spvt_module *module, spvt_region region, const uint64_t *labels,
                          size_t count, bool is_default) {
  EDIT(module, set_labels, .region = region, .labels = labels, .literal_count = count,
       .flag = is_default);
}

static uint32_t add_block(Module *m, const Call *call) {
  Node *function = need_function(m, call, call->value);
  Region *block = region_create(m, REGION_BLOCK);
  node_add_region(m, function, first_region(m, function), block);
  return block->self.id;
}

spvt_region spvt_add_block(spvt_module *module, spvt_value function) {
  return (RegionId){EDIT(module, add_block, .value = function)};
}

static Region *need_target(Module *m, const Call *call) {
  Region *region = need_region(m, call, call->region);
  if (region->kind == REGION_MODULE || region->kind == REGION_FUNCTION ||
      region->kind == REGION_ARM)
    fail_call(m, call, "the region is no merge, case, block or region of a loop");
  return region;
}

static uint32_t add_input(Module *m, const Call *call) {
  return region_add_input(m, need_target(m, call), need_type(m, call, call->type)).id;
}

spvt_value spvt_region_add_input(spvt_module *module, spvt_region region, spvt_value type) {
  return (Value){EDIT(module, add_input, .region = region, .type = type)};
}

// ---- Jumps, and nodes with at most one operand ----

static uint32_t add_jump(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  return build_jump(&b, need_target(m, call), need_args(m, call, NO_VALUE))->self.id;
}

spvt_node spvt_build_jump(spvt_module *module, spvt_region target, const spvt_value *values,
                          size_t count) {
  return (NodeId){EDIT(module, add_jump, .region = target, .args = values, .arg_count = count)};
}

static uint32_t add_jump_if(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  Value condition = need_operand(m, call, call->value);
  Region *target = need_target(m, call);
  return build_jump_if(&b, condition, !call->flag, target, need_args(m, call, NO_VALUE))->self.id;
}

spvt_node spvt_build_jump_if(spvt_module *module, spvt_value condition, bool when,
                             spvt_region target, const spvt_value *values, size_t count) {
  return (NodeId){EDIT(module, add_jump_if, .value = condition, .flag = when, .region = target,
                       .args = values, .arg_count = count)};
}

static uint32_t add_plain(Module *m, const Call *call) {
  Builder b = need_cursor(m, call);
  if (call->number == NODE_SCOPE) return build_scope(&b)->self.id;
  if (call->number == NODE_UNREACHABLE) return build_unreachable(&b)->self.id;
  return build_return(&b, call->value.id ? need_operand(m, call, call->value) : NO_VALUE)->self.id;
}

spvt_node spvt_build_scope(spvt_module *module) {
  return (NodeId){EDIT(module, add_plain, .number = NODE_SCOPE)};
}

spvt_node spvt_build_return(spvt_module *module, spvt_value value) {
  return (NodeId){EDIT(module, add_plain, .number = NODE_RETURN, .value = value)};
}

spvt_node spvt_build_unreachable(spvt_module *module) {
  return (NodeId){EDIT(module, add_plain, .number = NODE_UNREACHABLE)};
}
