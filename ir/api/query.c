// The public queries. A bad handle is looked up as a blank record, so no query needs a special case
// for it.
#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/operands.h"

#define NODE(handle) find_node(module, handle, __func__)
#define REGION(handle) find_region(module, handle, __func__)
#define VALUE(handle) find_value(module, handle, __func__)

// ---- The module ----

spvt_region spvt_module_header(spvt_module *module) {
  return spvt_module_is_readable(module) ? module->header->self : (RegionId){0};
}

spvt_region spvt_module_globals(spvt_module *module) {
  return spvt_module_is_readable(module) ? module->globals->self : (RegionId){0};
}

spvt_region spvt_module_functions(spvt_module *module) {
  return spvt_module_is_readable(module) ? module->functions->self : (RegionId){0};
}

uint32_t spvt_module_spirv_version(const spvt_module *module) {
  return spvt_module_is_readable(module) ? module->version : 0;
}

uint32_t spvt_value_bound(const spvt_module *module) {
  return spvt_module_is_readable(module) ? module->values.count : 0;
}

uint32_t spvt_node_bound(const spvt_module *module) {
  return spvt_module_is_readable(module) ? module->nodes.count : 0;
}

uint32_t spvt_region_bound(const spvt_module *module) {
  return spvt_module_is_readable(module) ? module->regions.count : 0;
}

// ---- Nodes ----

spvt_kind spvt_node_kind(spvt_module *module, spvt_node node) {
  static const spvt_kind kinds[] = {
      [NODE_OP] = SPVT_KIND_OP,
      [NODE_JUMP_IF] = SPVT_KIND_JUMP_IF,
      [NODE_IF] = SPVT_KIND_IF,
      [NODE_SWITCH] = SPVT_KIND_SWITCH,
      [NODE_LOOP] = SPVT_KIND_LOOP,
      [NODE_SCOPE] = SPVT_KIND_SCOPE,
      [NODE_JUMP] = SPVT_KIND_JUMP,
      [NODE_RETURN] = SPVT_KIND_RETURN,
      [NODE_ABORT] = SPVT_KIND_ABORT,
      [NODE_UNREACHABLE] = SPVT_KIND_UNREACHABLE,
      [NODE_FUNCTION] = SPVT_KIND_FUNCTION,
  };
  const Node *found = NODE(node);
  if (found->kind == NODE_JUMP_IF && (found->flags & NODE_NEGATED)) return SPVT_KIND_JUMP_UNLESS;
  return found->self.id ? kinds[found->kind] : SPVT_KIND_NONE;
}

uint32_t spvt_node_opcode(spvt_module *module, spvt_node node) {
  return NODE(node)->opcode;
}

size_t spvt_node_arg_count(spvt_module *module, spvt_node node) {
  return NODE(node)->arg_count;
}

spvt_value spvt_node_arg(spvt_module *module, spvt_node node, size_t index) {
  const Node *found = NODE(node);
  return index < found->arg_count ? value_resolve(module, found->args[index]) : NO_VALUE;
}

size_t spvt_node_literal_count(spvt_module *module, spvt_node node) {
  return NODE(node)->literal_count;
}

uint32_t spvt_node_literal(spvt_module *module, spvt_node node, size_t index) {
  const Node *found = NODE(node);
  return index < found->literal_count ? node_literals(found).at[index] : 0;
}

const char *spvt_node_string(spvt_module *module, spvt_node node) {
  const Node *found = NODE(node);
  if (!found->opcode) return "";
  OperandReader reader;
  operands_begin(&reader, module, node_inst(found));
  for (Operand operand; operands_next(&reader, &operand);) {
    if (operand.kind->form == SPV_OPERAND_STRING) return (const char *)operand.words.at;
  }
  return "";
}

spvt_value spvt_node_result(spvt_module *module, spvt_node node) {
  return NODE(node)->result;
}

static SourceLine source_line(const Module *m, const Node *node) {
  return node->place.id ? place_source_line(m, node->place) : (SourceLine){"", 0, 0};
}

const char *spvt_node_file(spvt_module *module, spvt_node node) {
  return source_line(module, NODE(node)).file;
}

uint32_t spvt_node_line(spvt_module *module, spvt_node node) {
  return source_line(module, NODE(node)).line;
}

uint32_t spvt_node_column(spvt_module *module, spvt_node node) {
  return source_line(module, NODE(node)).column;
}

spvt_region spvt_node_parent(spvt_module *module, spvt_node node) {
  return NODE(node)->parent;
}

spvt_region spvt_node_first_region(spvt_module *module, spvt_node node) {
  return NODE(node)->regions;
}

spvt_value spvt_node_function(spvt_module *module, spvt_node node) {
  const Node *function = node_enclosing(module, NODE(node), NODE_FUNCTION);
  return function ? function->result : NO_VALUE;
}

spvt_node spvt_node_loop(spvt_module *module, spvt_node node) {
  const Node *loop = node_enclosing(module, NODE(node), NODE_LOOP);
  return loop ? loop->self : (NodeId){0};
}

bool spvt_node_contains(spvt_module *module, spvt_node outer, spvt_node inner) {
  const Node *around = NODE(outer);
  return node_encloses(module, around, NODE(inner));
}

spvt_region spvt_node_merge(spvt_module *module, spvt_node node) {
  const Node *found = NODE(node);
  return node_is_control(found) ? found->merge : (RegionId){0};
}

spvt_region spvt_node_target(spvt_module *module, spvt_node jump) {
  const Node *found = NODE(jump);
  return node_is_jump(found) ? found->target : (RegionId){0};
}

// An erased node keeps its links, which may lead to others that were erased after it.
static bool is_gone(const Node *node) {
  return node && (node->flags & NODE_GONE);
}

spvt_node spvt_node_next(spvt_module *module, spvt_node node) {
  node = find_any_node(module, node, __func__)->next;
  while (node.id && is_gone(node_at(module, node))) node = node_at(module, node)->next;
  return node;
}

spvt_node spvt_node_previous(spvt_module *module, spvt_node node) {
  node = find_any_node(module, node, __func__)->prev;
  while (node.id && is_gone(node_at(module, node))) node = node_at(module, node)->prev;
  return node;
}

spvt_node spvt_node_walk(spvt_module *module, spvt_node node, spvt_region root) {
  const Region *within = REGION(root);
  const Node *next = find_any_node(module, node, __func__);
  if (!next->self.id) return next->self;
  do next = tree_next_in_draft(module, next, within);
  while (is_gone(next));
  return next ? next->self : (NodeId){0};
}

// ---- Regions ----

spvt_node spvt_region_owner(spvt_module *module, spvt_region region) {
  return REGION(region)->owner;
}

spvt_region spvt_region_next(spvt_module *module, spvt_region region) {
  return REGION(region)->next;
}

spvt_node spvt_region_first(spvt_module *module, spvt_region region) {
  return REGION(region)->first;
}

spvt_node spvt_region_last(spvt_module *module, spvt_region region) {
  return REGION(region)->last;
}

size_t spvt_region_input_count(spvt_module *module, spvt_region region) {
  return REGION(region)->input_count;
}

spvt_value spvt_region_input(spvt_module *module, spvt_region region, size_t index) {
  const Region *found = REGION(region);
  return index < found->input_count ? found->inputs[index] : NO_VALUE;
}

size_t spvt_case_label_count(spvt_module *module, spvt_region region) {
  return REGION(region)->label_count;
}

uint64_t spvt_case_label(spvt_module *module, spvt_region region, size_t index) {
  const Region *found = REGION(region);
  return index < found->label_count ? found->labels[index] : 0;
}

bool spvt_case_is_default(spvt_module *module, spvt_region region) {
  return REGION(region)->is_default;
}

spvt_region spvt_function_body(spvt_module *module, spvt_value function) {
  const Node *node = NODE(VALUE(function)->node);
  return node->kind == NODE_FUNCTION ? node->regions : (RegionId){0};
}

// ---- Values ----

spvt_node spvt_value_node(spvt_module *module, spvt_value value) {
  return VALUE(value)->node;
}

spvt_region spvt_value_region(spvt_module *module, spvt_value value) {
  return VALUE(value)->region;
}

spvt_value spvt_value_type(spvt_module *module, spvt_value value) {
  return VALUE(value)->type;
}

const char *spvt_value_name(spvt_module *module, spvt_value value) {
  return str_text(module, VALUE(value)->name);
}

bool spvt_value_constant(spvt_module *module, spvt_value value, uint64_t *bits) {
  if (!VALUE(value)->node.id) return false;
  bool truth = false;
  uint64_t number = 0;
  if (const_get_bool(module, value, &truth))
    number = truth;
  else if (!const_get_scalar(module, value, &number))
    return false;
  if (bits) *bits = number;
  return true;
}
