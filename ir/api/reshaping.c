// The public functions that remove inputs, change types and repair dominance.
#include "ir/analysis/edges.h"
#include "ir/api/accept.h"
#include "ir/api/handles.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"
#include "ir/transform/flow.h"
#include "ir/verify/verify.h"

// Makes a function's type say what its result and parameters do.
static void update_function_type(Module *m, Node *function) {
  ValueVec parts = {0};
  PUSH(m, parts, type_of(m, function->result));
  FOR_EACH (const Value, parameter, region_inputs(first_region(m, function)))
    PUSH(m, parts, type_of(m, *parameter));
  Inst type = {SpvOpTypeFunction, VALUES_OF(parts), NO_WORDS};
  node_set_arg(m, function, 0, global_intern(m, type, NO_VALUE));
  VEC_FREE(parts);
}

// ---- Removing inputs ----

// A draft may lack some of the args.
static void drop_args(Module *m, Node *node, uint32_t first_arg, const Region *region,
                      const IdMap *kept) {
  for (uint32_t i = 0; i < region->input_count && first_arg + i < node->arg_count; i++) {
    if (!idmap_get(kept, region->inputs[i].id)) node_set_arg(m, node, first_arg + i, NO_VALUE);
  }
  node_drop_blank_args(m, node);
}

// All ways into a region start at its node, or within that.
static void drop_from_edges(Module *m, const Region *region, const IdMap *kept) {
  Node *owner = region_owner(m, region);
  Edges edges;
  edges_begin(&edges, m);
  edges_add(&edges, owner);
  FOR_REGIONS (m, root, owner) {
    for (Node *node = node_at(m, root->first); node; node = tree_next_in_draft(m, node, root))
      edges_add(&edges, node);
  }
  FOR_EDGES (&edges, edge, region) drop_args(m, edge->node, edge_arg_index(edge, 0), region, kept);
  edges_end(&edges);
}

static void drop_from_calls(Module *m, const Region *body, const IdMap *kept) {
  Value callee = region_owner(m, body)->result;
  for (Node *node = node_at(m, m->functions->first); node;
       node = tree_next_in_draft(m, node, m->functions)) {
    if (node->opcode == SpvOpFunctionCall && SAME(value_resolve(m, node->args[0]), callee))
      drop_args(m, node, 1, body, kept);
  }
}

static void remove_inputs(Module *m, Region *region, Values going) {
  IdMap *kept = idmap_take(m);
  FOR_EACH (const Value, input, region_inputs(region)) idmap_set(kept, input->id, true);
  FOR_EACH (const Value, input, going) {
    if (!SAME(value_at(m, need_value(m, *input))->region, region->self))
      fail_call(m, "%s is no input of the region", describe_value(m, *input));
    idmap_set(kept, input->id, false);
  }
  bool is_body = region->kind == REGION_FUNCTION;
  (is_body ? drop_from_calls : drop_from_edges)(m, region, kept);
  region_keep_inputs(m, region, kept);
  if (is_body) update_function_type(m, region_owner(m, region));
  FOR_EACH (const Value, input, going) value_at(m, *input)->region.id = 0; // now it is gone
  idmap_return(kept);
}

void spvt_region_remove_inputs(spvt_module *m, spvt_region region, const spvt_value *inputs,
                               size_t count) {
  EDIT (m) {
    Region *found = need_region(m, region);
    if (count) remove_inputs(m, found, need_values(m, inputs, count));
  }
}

// ---- Types ----

static void retype_variable(Module *m, Node *variable, Value pointer) {
  uint32_t storage = type_storage_class(m, pointer);
  if (!type_is_pointer(m, pointer)) fail_call(m, "a variable needs a pointer type");
  if (node_is_global(variable) == (storage == SpvStorageClassFunction))
    fail_call(m, "a variable has the storage class Function just if it is inside a function");
  node_set_inst(m, variable, (Inst){variable->opcode, node_args(variable), WORDS(storage)});
}

static void retype(Module *m, Value value, Value type) {
  Node *def = def_of(m, value);
  if (!type_of(m, value).id || op_is_type_or_constant(def) || (def->flags & NODE_INTERNED))
    fail_call(m, "%s is a type or a constant, or has no type", describe_value(m, value));
  if (spv_is_variable(def->opcode)) retype_variable(m, def, type);
  value_set_type(m, value, type);
  const Region *region = region_at(m, value_at(m, value)->region);
  if (def->kind == NODE_FUNCTION) update_function_type(m, def);
  if (region && region->kind == REGION_FUNCTION) update_function_type(m, region_owner(m, region));
}

void spvt_value_set_type(spvt_module *m, spvt_value value, spvt_value type) {
  EDIT (m) {
    need_value(m, value);
    retype(m, value, need_type(m, type));
  }
}

// ---- Repair ----

static void repair(Module *m, Node *function) {
  if (function_is_imported(m, function)) return;
  need_sound_tree(m, function, true);
  function_accept_uses(m, function);
  function_verify_blocks(m, function);
  m->editor->cursor.region.id = m->editor->cursor.before.id = 0;
  tree_set_gone(m, function, true);
  function_prune(m, function);
  function_repair(m, function, SPVT_FORM_OPEN);
  tree_set_gone(m, function, false);
}

void spvt_function_repair(spvt_module *m, spvt_value function) {
  EDIT (m) repair(m, need_function(m, function));
}
